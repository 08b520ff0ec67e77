//! The game session, which approves logins.

use super::{ControllerId, Login, NetworkManager, SessionId, Url};
use crate::{
    class::Classes,
    world::{Actor, ActorId, Component, ThisActor, World},
};

/// Approves logins, and fronts online services. It exists on the server alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BaseSession {
    /// With spectators. The URL's `MaxPlayers` replaces it.
    pub max_players: usize,
    hooks: &'static SessionHooks,
}

actor_role!(GameSession, SessionId, BaseSession, SessionHooks, game_session, as_session, "`GameSession`");
hooks! {
    /// A game session's hooks.
    GameSession: Actor, ThisActor, SessionId, BaseSession, SessionHooks;
    /// Reads `MaxPlayers`.
    pub fn init_options(url: &Url) = init_options;
    /// Refuses when the server is full.
    pub fn approve_login(request: &Login) -> Result<(), String> = approve_login;
    /// Gives a new player's state its unique id.
    pub fn register_player(player: ControllerId, unique_id: Option<u64>) = register_player;
    /// A player has joined.
    pub fn post_login(player: ControllerId);
    /// A player is leaving.
    pub fn notify_logout(player: ControllerId);
}

impl Component for BaseSession {
    const HAS_HOOKS: bool = false;
}

fn init_options(world: &mut World, session: SessionId, url: &Url) {
    match url.option("MaxPlayers").map(str::parse) {
        Some(Ok(most)) => _ = session.edit(world, |own| own.max_players = most),
        Some(Err(_)) => world.print_warning("MaxPlayers is not a whole number, and is ignored"),
        None => {}
    }
}

fn approve_login(world: &mut World, session: SessionId, _: &Login) -> Result<(), String> {
    let players = world.controllers().into_iter().filter(|one| one.player(world).is_some()).count();
    match session.get(world).map(|own| own.max_players).filter(|&most| players >= most) {
        Some(most) => Err(format!("the server is full: its limit of players is {most}")),
        None => Ok(()),
    }
}

fn register_player(world: &mut World, _: SessionId, player: ControllerId, unique_id: Option<u64>) {
    player.player_state(world).map(|state| state.edit(world, |own| own.unique_id = unique_id));
}

pub(super) fn register(classes: &mut Classes) {
    let session = BaseSession { max_players: 16, hooks: SessionHooks::of::<()>() };
    classes.variant("GameSession", "Actor").component(session, Default::default());
    classes.variant("NetworkManager", "Actor").component(NetworkManager::default(), Default::default());
}
