use super::{GameStateId, MatchState, PlayerStateId};
use crate::{
    class::Classes,
    level::{LevelState, Levels},
    world::{Actor, ActorId, Component, Hook, ThisActor, World},
};

/// What every machine knows of the game.
#[derive(Clone, Debug)]
pub struct BaseGameState {
    pub(super) has_begun_play: bool,
    /// At a player's request.
    pub(super) is_paused: bool,
    pub(super) match_state: Option<MatchState>,
    /// How far the server wants each sublevel.
    levels: Vec<LevelState>,
    hooks: &'static GameStateHooks,
}

actor_role!(GameState, GameStateId, BaseGameState, GameStateHooks, game_state, as_game_state, "`GameState`");
hooks! {
    /// A game state's hooks. They run on the server and on clients, which may skip a state of the match.
    GameState: Actor, ThisActor, GameStateId, BaseGameState, GameStateHooks;
    /// A player state has joined its list.
    pub(super) fn add_player_state(state: PlayerStateId);
    /// One has left it.
    pub(super) fn remove_player_state(state: PlayerStateId);
    /// The match is waiting to start.
    pub(super) fn handle_match_is_waiting_to_start();
    /// It has started.
    pub(super) fn handle_match_has_started();
    /// It is over.
    pub(super) fn handle_match_has_ended();
    /// It was given up.
    pub(super) fn handle_match_aborted();
    /// The server is about to travel.
    pub(super) fn handle_leaving_map();
}

impl Component for BaseGameState {
    const HAS_HOOKS: bool = false;
}

impl BaseGameState {
    /// Whether play has begun on the server.
    pub fn has_begun_play(&self) -> bool {
        self.has_begun_play
    }

    /// Where the match is; `None` under a base mode.
    pub fn match_state(&self) -> Option<MatchState> {
        self.match_state
    }

    pub(super) fn register(classes: &mut Classes) {
        let state = Self {
            has_begun_play: false,
            is_paused: false,
            match_state: None,
            levels: Vec::new(),
            hooks: GameStateHooks::of::<()>(),
        };
        classes
            .variant("GameState", "Actor")
            .component(state, Default::default())
            .replicates(|net| (net.is_always_relevant, net.priority) = (true, 10.0))
            .replicated("has_begun_play", |own: &mut Self| &mut own.has_begun_play)
            .replicated("match_state", |own: &mut Self| &mut own.match_state)
            .raw_on_rep("match_state", |world, actor| GameStateId(actor).announce_match_state(world))
            .replicated("is_paused", |own: &mut Self| &mut own.is_paused)
            .raw_on_rep("is_paused", |world, actor| {
                // A recording has no pauses, since it runs on game time.
                let is_live = world.net_stats(None).is_some();
                world.set_paused(is_live && GameStateId(actor).get(world).is_some_and(|own| own.is_paused));
            })
            .replicated("levels", |own: &mut Self| &mut own.levels)
            .raw_on_rep("levels", |world, actor| {
                let levels = GameStateId(actor).get(world).map(|own| own.levels.clone()).unwrap_or_default();
                world.resource_mut::<Levels>().set_wanted(&levels);
            })
            .base_hooks(|world, actor, hook| {
                if matches!(hook, Hook::PostActorCreated) {
                    world.game().game_state = GameStateId(actor);
                }
            });
    }
}

impl GameStateId {
    /// The state of each player and bot, in the order in which this machine came to know them.
    pub fn player_states(self, world: &World) -> Vec<PlayerStateId> {
        self.alive(world).map(|_| world.player_states()).unwrap_or_default()
    }

    pub(super) fn announce_match_state(self, world: &mut World) {
        match self.get(world).and_then(|own| own.match_state) {
            None | Some(MatchState::EnteringMap) => {}
            Some(MatchState::WaitingToStart) => self.handle_match_is_waiting_to_start(world),
            Some(MatchState::InProgress) => self.handle_match_has_started(world),
            Some(MatchState::WaitingPostMatch) => self.handle_match_has_ended(world),
            Some(MatchState::LeavingMap) => self.handle_leaving_map(world),
            Some(MatchState::Aborted) => self.handle_match_aborted(world),
        }
    }

    /// On the server.
    pub(crate) fn note_levels(self, world: &mut World) {
        let Some(mut levels) = self.edit(world, |own| std::mem::take(&mut own.levels)) else { return };
        levels.clear();
        levels.extend(world.resource_mut::<Levels>().wanted());
        self.edit(world, |own| own.levels = levels);
    }
}
