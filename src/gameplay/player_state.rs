use std::any::Any;

use super::{Game, PlayerStateId};
use crate::{
    class::Classes,
    world::{Actor, ActorId, Component, Hook, ThisActor, World},
};

/// In characters.
const LONGEST_NAME: usize = 32;

/// What every machine knows of one player or bot. Its controller owns it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BasePlayerState {
    /// Plain text.
    pub name: String,
    /// Counts the players of one run of the server, from 1.
    pub player_id: u32,
    /// Its id with an online service. It stays on the server.
    pub unique_id: Option<u64>,
    /// Whether it only watches.
    pub spectator_only: bool,
    /// Whether its controller is an AI's.
    pub is_bot: bool,
    /// In the current match.
    pub score: i32,
    /// A remote player's round trip in milliseconds, as the server measures it.
    pub ping: u16,
    /// Of a remote player. It stays on the server.
    pub(super) address: Option<std::net::IpAddr>,
    hooks: &'static PlayerStateHooks,
}

actor_role!(
    PlayerState,
    PlayerStateId,
    BasePlayerState,
    PlayerStateHooks,
    player_state,
    as_player_state,
    "`PlayerState`"
);
hooks! {
    /// A player state's hooks.
    PlayerState: Actor, ThisActor, PlayerStateId, BasePlayerState, PlayerStateHooks;
    /// Drops what belongs to one match: the score.
    pub fn reset() = reset;
    /// A new one is taking its place after a seamless travel. It calls `copy_properties`.
    pub fn seamless_travel_to(new: PlayerStateId) = seamless_travel_to;
    /// Copies the base's fields. A game adds those of its own that are to last.
    pub fn copy_properties(to: PlayerStateId) = copy_properties;
    /// Its player is leaving. The server keeps the score, and whatever this returns, in case the player comes back.
    pub(super) fn save_for_rejoin() -> Option<Box<dyn Any>>;
    /// Its player has come back, and has the score again. This runs before `post_login`, if anything was saved.
    pub(super) fn restore_after_rejoin(saved: Box<dyn Any>);
}

impl Component for BasePlayerState {
    const HAS_HOOKS: bool = false;
}

impl BasePlayerState {
    /// A name that a player has sent, without what would break a line or turn text around; `None` if nothing is left.
    pub fn clean_name(sent: &str) -> Result<Option<String>, String> {
        let is_text = |one: &char| {
            !one.is_control()
                && !matches!(one, '\u{200e}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        match sent.chars().filter(is_text).collect::<String>().trim() {
            long if long.chars().count() > LONGEST_NAME => {
                Err(format!("a name may have at most {LONGEST_NAME} characters"))
            }
            name => Ok((!name.is_empty()).then(|| name.into())),
        }
    }

    pub(super) fn register(classes: &mut Classes) {
        let hooks = PlayerStateHooks::of::<()>();
        let state = Self {
            name: String::new(),
            player_id: 0,
            unique_id: None,
            spectator_only: false,
            is_bot: false,
            score: 0,
            ping: 0,
            address: None,
            hooks,
        };
        classes
            .variant("PlayerState", "Actor")
            .component(state, Default::default())
            .replicates(|net| net.is_always_relevant = true)
            .replicated("name", |own: &mut Self| &mut own.name)
            .replicated("player_id", |own: &mut Self| &mut own.player_id)
            .replicated("spectator_only", |own: &mut Self| &mut own.spectator_only)
            .replicated("is_bot", |own: &mut Self| &mut own.is_bot)
            .replicated("score", |own: &mut Self| &mut own.score)
            .replicated("ping", |own: &mut Self| &mut own.ping)
            .base_hooks(base_hooks);
    }
}

impl World {
    /// On the server, once a second.
    pub(crate) fn update_pings(&mut self, seconds: f32) {
        let since = &mut self.game().since_pings;
        *since += seconds;
        if *since < 1.0 {
            return;
        }
        *since = 0.0;
        for state in self.player_states() {
            let stats = self.owning_connection(state).and_then(|connection| self.net_stats(Some(connection)));
            let ping = stats.map_or(0, |stats| (stats.round_trip * 1e3) as u16);
            // Each change goes to every client, so jitter is left out.
            state.edit(self, |own| own.ping = if own.ping.abs_diff(ping) > 4.max(ping / 16) { ping } else { own.ping });
        }
    }

    pub(super) fn player_states(&self) -> Vec<PlayerStateId> {
        self.resource::<Game>().iter().flat_map(|game| &game.player_states).filter_map(|one| one.alive(self)).collect()
    }
}

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let state = PlayerStateId(actor);
    match hook {
        Hook::PostInitializeComponents => {
            world.game().player_states = world.player_states();
            world.game().player_states.push(state);
            world.game_state().into_iter().for_each(|game_state| game_state.add_player_state(world, state));
        }
        Hook::Destroyed => {
            world.game_state().into_iter().for_each(|game_state| game_state.remove_player_state(world, state))
        }
        _ => {}
    }
}

fn reset(world: &mut World, state: PlayerStateId) {
    state.edit(world, |own| own.score = 0);
}

fn seamless_travel_to(world: &mut World, old: PlayerStateId, new: PlayerStateId) {
    old.copy_properties(world, new);
}

fn copy_properties(world: &mut World, from: PlayerStateId, to: PlayerStateId) {
    if let Some(from) = from.get(world).cloned() {
        to.edit(world, |own| *own = BasePlayerState { hooks: own.hooks, ..from });
    }
}
