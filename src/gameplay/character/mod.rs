//! A pawn with a capsule and a mesh, that walks, jumps, falls, swims and flies. Its place is that of its feet.
//!
//! One function, `Mover::step`, makes every move: on the owner, on the server, and again on the owner after a correction.

mod boarding;
mod extension;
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

pub use extension::{MoveStep, MovementExtension};
pub use mesh::CharacterMesh;
pub use motion::MovementMode;
pub use movement::CharacterMovement;
pub(super) use prediction::flush_moves;

use super::PawnId;
use crate::{
    asset::Transform,
    class::{ClassBuilder, ClassError, Classes},
    net::Condition,
    world::{ActorId, Collider, Hook, World, short_name},
};
use extension::{Extended, Extension};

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

impl<A> ClassBuilder<'_, A> {
    /// Gives a class of character an extension that starts as `state`. Clients other than the owner get it as the
    /// replicated property `name`. A class has at most one of each type.
    pub fn movement_extension<T: MovementExtension>(self, name: &'static str, state: T) -> Self {
        let class = self.edit(|class| {
            if class.defaults.get::<Extended<T>>().is_some() {
                let why = format!("it already has the movement extension {}", short_name::<T>());
                return Err(ClassError::Invalid { class: class.name, why });
            }
            class.part_mut::<CharacterMovement>()?.extensions.push(Extension::of::<T>());
            class.defaults.add(Extended { state, input: Default::default() }, Transform::IDENTITY);
            Ok(())
        });
        class.replicated_when(Condition::SkipOwner, name, |own: &mut Extended<T>| &mut own.state)
    }
}

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let pawn = PawnId(actor);
    match hook {
        Hook::CreateComponents => {
            let Some(((shape, centre), channels)) = pawn.movement(world).map(|own| (own.capsule(false), own.channels))
            else {
                return;
            };
            let capsule = Collider::solid(shape).with_channels(channels);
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
