use super::{
    ControllerId, GameStateId, Login, MatchState, ModeId, SessionId, Url, login, matches, pause, seamless, starts,
};
use crate::{
    class::{ClassError, Classes, SpawnClass},
    world::{Actor, ActorId, Component, Hook, ThisActor, ThisComponent, World},
};

/// The rules of a game. It exists on the server alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BaseMode {
    /// It derives from `GameSession`.
    pub session_class: &'static str,
    /// It derives from `GameState`.
    pub game_state_class: &'static str,
    /// It derives from `NetworkManager`.
    pub network_manager_class: &'static str,
    /// It derives from `PlayerController`.
    pub controller_class: &'static str,
    /// It derives from `PlayerState`.
    pub player_state_class: &'static str,
    /// It derives from `Hud`.
    pub hud_class: Option<&'static str>,
    /// It derives from `Pawn`.
    pub pawn_class: Option<&'static str>,
    /// It derives from `SpectatorPawn`.
    pub spectator_class: &'static str,
    /// Whether a server's travel keeps connections, and carries controllers and player states along.
    pub use_seamless_travel: bool,
    /// Whether new players get no pawn until the game restarts them.
    pub start_players_as_spectators: bool,
    /// Whether a match waits for the game to start it.
    pub delayed_start: bool,
    /// A remote player who comes back to the same match within this many seconds has its score again. It is 300 in a
    /// match mode, and else 0.
    pub rejoin_seconds: f32,
    /// `None` in a base mode.
    pub(super) match_state: Option<MatchState>,
    pub(super) session: SessionId,
    pub(super) network_manager: ActorId,
    hooks: &'static ModeHooks,
}

actor_role!(GameMode, ModeId, BaseMode, ModeHooks, mode, as_mode, "`BaseMode`, or for a match, `MatchMode`");
hooks! {
    /// A mode's hooks, with what each does by default. Those of a match do nothing in a base mode.
    GameMode: Actor, ThisActor, ModeId, BaseMode, ModeHooks;

    /// Before any actor initializes. It spawns the game session.
    pub fn init_game(url: &Url) = init_game;
    /// The game state and the network manager have been spawned.
    pub fn init_game_state();
    /// Begins play for all actors; in a match mode, by waiting for the match to start.
    pub fn start_play() = matches::start_play;

    /// May refuse a remote player, with the reason, before it loads the map. It asks the game session.
    pub fn pre_login(request: &Login) -> Result<(), String> = login::pre_login;
    /// Spawns a player's controller, finds its start spot, and registers it with the game session.
    pub fn login(request: &Login) -> Result<ControllerId, String> = login::login;
    /// The player has its controller, and can be sent remote calls. It is not called after a seamless travel.
    pub fn post_login(player: ControllerId) = login::post_login;
    /// What a controller needs after both a login and a seamless travel: its HUD.
    pub fn generic_player_initialization(controller: ControllerId) = login::generic_player_initialization;
    /// Has a player's machine make a new HUD of the mode's class.
    pub fn initialize_hud_for_player(player: ControllerId) = login::initialize_hud_for_player;
    /// Whether a player may only watch: whether it is `spectator_only`.
    pub fn must_spectate(player: ControllerId) -> bool = login::must_spectate;
    /// A player's controller is being destroyed. Its pawn and player state still exist.
    pub fn logout(player: ControllerId) = login::logout;

    /// Restarts a player who has logged in or arrived, if it may play.
    pub fn handle_starting_new_player(player: ControllerId) = starts::handle_starting_new_player;
    /// Asks the controller; and a match must be in progress.
    pub fn player_can_restart(player: ControllerId) -> bool = starts::player_can_restart;
    /// Finds a start, and restarts a controller there.
    pub fn restart_player(controller: ControllerId) = starts::restart_player;
    /// The first of: a player start with the tag, unless that is empty; the start spot; a chosen start; the origin.
    pub fn find_player_start(controller: ControllerId, tag: &str) -> Option<ActorId> = starts::find_player_start;
    /// Whether the controller's start spot is set and alive.
    pub fn should_spawn_at_start_spot(controller: ControllerId) -> bool = starts::should_spawn_at_start_spot;
    /// A random start where the pawn fits, or else one with room nearby. It prefers those that nobody else holds.
    pub fn choose_player_start(controller: ControllerId) -> Option<ActorId> = starts::choose_player_start;
    /// Spawns a pawn at the start, unless the controller has one, and possesses it.
    pub fn restart_player_at_player_start(controller: ControllerId, start: ActorId) = starts::restart_player_at_player_start;
    /// The mode's `pawn_class`.
    pub fn pawn_class_for(controller: ControllerId) -> Option<&'static str> = starts::pawn_class_for;
    /// There was no pawn class, or the spawn failed.
    pub fn failed_to_restart_player(controller: ControllerId);

    /// Whether a player is there, and `delayed_start` is off. It is asked all the time while a match waits.
    pub fn ready_to_start_match() -> bool = matches::ready_to_start_match;
    /// Never. It is asked each tick of a match in progress.
    pub fn ready_to_end_match() -> bool;
    /// Starts a match that is waiting.
    pub fn start_match() = matches::start_match;
    /// Ends one that is in progress.
    pub fn end_match() = matches::end_match;
    /// Gives up one that is waiting or in progress.
    pub fn abort_match() = matches::abort_match;
    /// Plays the map again from the start, by a server travel to it with the same options.
    pub fn restart_game() = matches::restart_game;
    /// Whether a player may pause or resume: only while nobody plays at another machine.
    pub fn allow_pausing(player: ControllerId) -> bool = pause::allow_pausing;
    /// Begins play, unless the match is to start at once.
    pub(super) fn handle_match_is_waiting_to_start() = matches::handle_match_is_waiting_to_start;
    /// Restarts each player that has no pawn, and then begins play if that has not happened.
    pub(super) fn handle_match_has_started() = matches::handle_match_has_started;
    /// The match is over.
    pub(super) fn handle_match_has_ended();
    /// It was given up.
    pub(super) fn handle_match_aborted();
    /// The server is about to travel.
    pub(super) fn handle_leaving_map();

    /// Adds the actors to carry into the next map, beside controllers and player states. It is asked for each leg.
    pub fn get_seamless_travel_actor_list(to_transition: bool, actors: &mut Vec<ActorId>);
    /// The new map's actors are initialized. It handles each carried controller whose machine has arrived too.
    pub fn post_seamless_travel() = seamless::post_seamless_travel;
    /// Keeps or swaps a carried controller, and starts it. It returns the one that the player has now.
    pub fn handle_seamless_travel_player(controller: ControllerId) -> Option<ControllerId> = seamless::handle_seamless_travel_player;
    /// The class that a carried player controller is to have: the mode's `controller_class`.
    pub fn travel_controller_class(player: ControllerId) -> Option<&'static str> = seamless::travel_controller_class;
    /// Binds a player to its new controller, and sees the old one off.
    pub fn swap_player_controllers(old: ControllerId, new: ControllerId) = seamless::swap_player_controllers;
    /// Finds a new start spot, and calls the controller's `post_seamless_travel`.
    pub fn init_seamless_travel_player(controller: ControllerId) = seamless::init_seamless_travel_player;
}

impl Component for BaseMode {
    fn tick(this: &mut ThisComponent<'_, Self>, _: f32) {
        let mode = ModeId(this.actor());
        matches::poll(this.world, mode);
    }
}

impl BaseMode {
    pub(super) fn register(classes: &mut Classes) {
        let mode = Self {
            session_class: "GameSession",
            game_state_class: "GameState",
            network_manager_class: "NetworkManager",
            controller_class: "PlayerController",
            player_state_class: "PlayerState",
            hud_class: Some("Hud"),
            pawn_class: Some("Character"),
            spectator_class: "SpectatorPawn",
            use_seamless_travel: false,
            start_players_as_spectators: false,
            delayed_start: false,
            rejoin_seconds: 0.0,
            match_state: None,
            session: SessionId::default(),
            network_manager: ActorId::NONE,
            hooks: ModeHooks::of::<()>(),
        };
        classes.variant("BaseMode", "Actor").component(mode, Default::default()).base_hooks(base_hooks);
        classes.variant("MatchMode", "BaseMode").defaults(|mode: &mut Self| {
            (mode.match_state, mode.rejoin_seconds) = (Some(MatchState::EnteringMap), 300.0)
        });
    }
}

impl ModeId {
    /// Its game session, from `init_game` on.
    pub fn session(self, world: &World) -> Option<SessionId> {
        self.get(world)?.session.alive(world)
    }

    /// Where its match is; `None` in a base mode.
    pub fn match_state(self, world: &World) -> Option<MatchState> {
        self.get(world)?.match_state
    }

    /// It, and what goes with it to a transition map.
    pub(crate) fn with_helpers(self, world: &World) -> impl Iterator<Item = ActorId> + use<> {
        let helpers = self.get(world).map(|own| [own.session.0, own.network_manager]);
        [self.0].into_iter().chain(helpers.into_iter().flatten()).chain(world.game_state().map(GameStateId::actor))
    }

    /// With a warning, if one of its classes cannot be spawned.
    fn spawn_helper(self, world: &mut World, kind: &str, class: fn(&BaseMode) -> &'static str) -> ActorId {
        let Some(class) = self.get(world).map(class) else { return ActorId::NONE };
        let spawned = world.spawn_of_kind(kind, class, |spawn| spawn).or_else(|error| {
            world.print_warning(format_args!("a plain {kind} is used: {error}"));
            world.spawn_class(SpawnClass::new(kind))
        });
        spawned.unwrap_or(ActorId::NONE)
    }
}

impl World {
    /// Spawns a class that must derive from `kind`.
    pub(crate) fn spawn_of_kind<'a>(
        &mut self,
        kind: &str,
        class: &'a str,
        set: impl FnOnce(SpawnClass<'a>) -> SpawnClass<'a>,
    ) -> Result<ActorId, ClassError> {
        let name = self.class_of_kind(class, kind)?.name;
        let actor = self.spawn_class(set(SpawnClass::new(class)))?;
        self.is_alive(actor).then_some(actor).ok_or(ClassError::Vanished(name))
    }
}

fn init_game(world: &mut World, mode: ModeId, url: &Url) {
    let session = SessionId(mode.spawn_helper(world, "GameSession", |own| own.session_class));
    mode.edit(world, |own| own.session = session);
    session.init_options(world, url);
}

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let mode = ModeId(actor);
    match hook {
        Hook::PostActorCreated => world.game().mode = mode,
        Hook::PreInitializeComponents => {
            let state = GameStateId(mode.spawn_helper(world, "GameState", |own| own.game_state_class));
            let match_state = mode.match_state(world);
            state.edit(world, |own| own.match_state = match_state);
            let manager = mode.spawn_helper(world, "NetworkManager", |own| own.network_manager_class);
            mode.edit(world, |own| own.network_manager = manager);
            mode.init_game_state(world);
        }
        _ => {}
    }
}
