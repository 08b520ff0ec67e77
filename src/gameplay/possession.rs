//! Who controls which pawn.

use super::{BaseController, BasePawn, CharacterMovement, ControllerId, PawnId, Player, controller::note_viewer};
use crate::{
    net::Replication,
    world::{Object, World},
};

impl ControllerId {
    /// Takes a pawn, after each has let go of its old partner, and becomes its owner. Returns whether it did: only the
    /// server can, and only while both are alive.
    pub fn possess(self, world: &mut World, pawn: PawnId) -> bool {
        let may = |world: &World| {
            world.is_alive(self) && world.is_alive(pawn) && world.has_authority(self) && world.has_authority(pawn)
        };
        if !may(world) || self.pawn(world) == Some(pawn) {
            return may(world);
        }
        world.log_hook(self.0, "possess");
        release(world, self);
        pawn.controller(world).into_iter().for_each(|other| release(world, other));
        // The hooks of those two may have had plans of their own.
        if !may(world) || self.pawn(world).is_some() || pawn.controller(world).is_some() {
            return false;
        }
        let state = self.player_state(world).unwrap_or_default();
        self.edit(world, |own| own.pawn = pawn);
        pawn.edit(world, |own| own.player_state = state);
        _ = world.set_owner(pawn.0, Some(self.0));
        link(world, self, pawn, true);
        self.on_possess(world, pawn);
        pawn.possessed_by(world, self);
        pawn.on_player_state_changed(world);
        true
    }

    /// Lets go of its pawn. Only the server can.
    pub fn unpossess(self, world: &mut World) {
        if world.has_authority(self) {
            release(world, self);
        }
    }
}

pub(super) fn release(world: &mut World, controller: ControllerId) {
    let Some(pawn) = controller.edit(world, |own| std::mem::take(&mut own.pawn)) else { return };
    let Ok(at) = world.position(pawn) else { return };
    _ = world.set_translation(controller, at);
    link(world, controller, pawn, false);
    if world.has_authority(pawn) {
        pawn.edit(world, |own| own.player_state = Default::default());
        _ = world.set_owner(pawn.0, None);
        controller.on_unpossess(world, pawn);
        pawn.unpossessed(world);
    }
}

/// What both the server and the owning client do when the two come together, or part.
fn link(world: &mut World, controller: ControllerId, pawn: PawnId, is_linked: bool) {
    let is_remote = matches!(controller.player(world), Some(Player::Remote(_)));
    pawn.edit(world, |own| own.set_controller(if is_linked { controller } else { ControllerId::default() }));
    world.part_mut::<Replication>(pawn.0).into_iter().for_each(|net| net.is_autonomous = is_linked && is_remote);
    world.part_mut::<CharacterMovement>(pawn.0).into_iter().for_each(CharacterMovement::reset_prediction);
    let before = [Some(controller.into()), world.part_id::<BaseController>(controller.0).map(Object::from)];
    let parts = [world.part_id::<BasePawn>(pawn.0), world.part_id::<CharacterMovement>(pawn.0)];
    for after in parts.into_iter().flatten().map(Object::from).chain([pawn.into()]) {
        for before in before.into_iter().flatten() {
            _ = if is_linked {
                world.add_tick_prerequisite(after, before)
            } else {
                world.remove_tick_prerequisite(after, before)
            };
        }
    }
    if let Some(spectator) = controller.spectator_pawn(world).filter(|_| is_linked) {
        world.destroy(spectator.0);
    }
    note_viewer(world, controller);
}

pub(super) fn on_rep_pawn(world: &mut World, controller: ControllerId) {
    let pawns = world.actors().filter_map(|actor| PawnId::of(world, actor));
    let old = pawns.filter(|&pawn| pawn.controller(world) == Some(controller) && !world.has_authority(pawn));
    old.collect::<Vec<_>>().into_iter().for_each(|old| link(world, controller, old, false));
    controller.pawn(world).into_iter().for_each(|pawn| link(world, controller, pawn, true));
}
