//! A character's frame, by its role on this machine.

use super::{judging, mesh, movement::CharacterMovement, prediction, proxy, stepping};
use crate::{
    gameplay::PawnId,
    net::Role,
    world::{Collider, Component, ThisComponent, World},
};

impl Component for CharacterMovement {
    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        let (pawn, world) = (PawnId(this.actor()), &mut *this.world);
        stepping::follow_outside_moves(world, pawn);
        update_channels(world, pawn);
        match (world.role(pawn), world.remote_role(pawn)) {
            (Role::AutonomousProxy, _) => prediction::tick(world, pawn, seconds),
            (Role::SimulatedProxy, _) => proxy::tick(world, pawn, seconds),
            (Role::Authority, Role::AutonomousProxy) => judging::tick(world, pawn, seconds),
            (Role::Authority, _) => stepping::tick(world, pawn, seconds),
        }
        if world.has_authority(pawn) {
            proxy::publish(world, pawn);
            let height = pawn.movement(world).map_or(0.0, |own| own.motion.position.y);
            if world.is_alive(pawn) && world.world_settings().is_some_and(|settings| height < settings.kill_y) {
                pawn.fell_out_of_world(world);
            }
        }
        mesh::update(world, pawn, seconds);
    }
}

fn update_channels(world: &mut World, pawn: PawnId) {
    let Some(own) = pawn.movement_mut(world).filter(|own| own.channels != own.written_channels) else { return };
    own.written_channels = own.channels;
    if let (Some(collider), channels) = (own.collider, own.channels) {
        _ = world.component_mut::<Collider>(collider).map(|collider| collider.channels = channels);
    }
}
