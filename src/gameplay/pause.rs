//! A pause that a player asks for, and the server's clients share.

use super::{ControllerId, ModeId, Player};
use crate::{net::Rpc, world::World};

pub(super) const SERVER_PAUSE: Rpc<bool> = Rpc::server("server_pause");

impl ControllerId {
    /// Asks the mode to pause the game on every machine, or to go on. A pause also ends when a remote player joins or leaves.
    pub fn request_pause(self, world: &mut World, is_paused: bool) {
        _ = world.call_rpc(self, SERVER_PAUSE, is_paused);
    }
}

pub(super) fn handle_request(world: &mut World, player: ControllerId, is_paused: bool) {
    match world.mode().is_some_and(|mode| mode.allow_pausing(world, player)) {
        true if !is_paused => lift(world),
        true if !world.is_paused() => {
            world.game_state().map(|state| state.edit(world, |own| own.is_paused = true));
            world.set_paused(true);
        }
        _ => {}
    }
}

/// Ends a pause that a player asked for, and none that the game has made by itself.
pub(super) fn lift(world: &mut World) {
    if world.game_state().and_then(|state| state.edit(world, |own| std::mem::take(&mut own.is_paused))) == Some(true) {
        world.set_paused(false);
    }
}

pub(super) fn allow_pausing(world: &mut World, _: ModeId, player: ControllerId) -> bool {
    let is_local = |one: ControllerId| matches!(one.player(world), Some(Player::Local(_)));
    let mut others = world.controllers().into_iter().filter(|&one| one != player && one.player(world).is_some());
    others.all(|other| is_local(player) && is_local(other))
}
