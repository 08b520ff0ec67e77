//! A pawn with a capsule and a mesh, that walks, jumps, falls, swims and flies. Its place is that of its feet.
//!
//! One function, `Mover::step`, makes every move: on the owner, on the server, and again on the owner after a correction.

mod boarding;
mod hold;
mod judging;
mod mesh;
mod messages;
mod motion;
mod movement;
mod mover;
mod net_state;
mod place;
mod prediction;
mod proxy;
mod stepping;
mod tick;
mod walking;

pub use mesh::CharacterMesh;
pub use motion::MovementMode;
pub use movement::CharacterMovement;
pub(super) use prediction::flush_moves;

use super::PawnId;
use crate::{
    asset::Transform,
    class::{ClassBuilder, Classes},
    net::Condition,
    world::{ActorId, Channels, Collider, Hook, World},
};

pub(super) fn register(classes: &mut Classes) -> ClassBuilder<'_, ()> {
    type Own = CharacterMovement;
    let class = classes
        .variant("Character", "Pawn")
        .component(Own::new(), Transform::IDENTITY)
        .component(CharacterMesh::new(), Transform::IDENTITY)
        .property("walk_speed", |own: &mut Own| &mut own.walk_speed)
        .property("jump_speed", |own: &mut Own| &mut own.jump_speed)
        .replicates(|net| net.has_movement = false)
        .replicated_when(Condition::SkipOwner, "motion", |own: &mut Own| &mut own.replicated)
        .raw_on_rep("motion", |world, actor| proxy::on_rep(world, PawnId(actor)))
        .change(|class| class.footprint = |defaults| defaults.get::<Own>().map(|own| own.capsule(false)))
        .base_hooks(base_hooks);
    prediction::add_rpcs(class)
}

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let pawn = PawnId(actor);
    match hook {
        Hook::CreateComponents => {
            let Some((shape, centre)) = pawn.movement(world).map(|own| own.capsule(false)) else { return };
            let capsule = Collider::solid(shape).with_channels(Channels::PAWN);
            let capsule = world.add_component(actor, capsule, Transform::from_translation(centre)).ok();
            pawn.movement_mut(world).into_iter().for_each(|own| own.form(capsule));
            mesh::add_model(world, pawn);
        }
        Hook::PostInitializeComponents if world.has_authority(actor) => {
            stepping::follow_outside_moves(world, pawn);
            proxy::publish(world, pawn);
        }
        _ => {}
    }
}
