//! The pawn classes: their defaults, what they replicate, and what happens as one ends play.

use std::rc::Rc;

use glam::Vec3;

use super::{
    PawnId,
    pawn::{BasePawn, PawnHooks},
    possession, special_move,
    special_move::SpecialMove,
};
use crate::{
    class::{ClassBuilder, ClassError, Classes},
    net::Condition,
    world::{ActorId, Hook, World},
};

impl BasePawn {
    pub(super) fn register(classes: &mut Classes) {
        let (controller, player_state, moves) = Default::default();
        let pawn = Self {
            eye_height: 0.0,
            free_speed: 0.0,
            controller,
            player_state,
            input: Vec3::ZERO,
            moves,
            hooks: PawnHooks::of::<()>(),
        };
        classes
            .variant("Pawn", "Actor")
            .component(pawn, Default::default())
            .replicates(|net| (net.has_movement, net.priority) = (true, 3.0))
            .replicated("player_state", |own: &mut Self| &mut own.player_state)
            .raw_on_rep("player_state", |world, actor| PawnId(actor).on_player_state_changed(world))
            .replicated_when(Condition::SkipOwner, "special_move", |own: &mut Self| &mut own.moves.published)
            .raw_on_rep("special_move", |world, actor| special_move::on_rep(world, PawnId(actor)))
            .base_hooks(base_hooks);
        classes
            .variant("SpectatorPawn", "Pawn")
            .replicates(|net| net.is_on = false)
            .defaults(|own: &mut Self| own.free_speed = 10.0);
    }
}

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let pawn = PawnId(actor);
    if matches!(hook, Hook::EndPlay(_) | Hook::Destroyed) {
        special_move::abandon(world, pawn);
        let controller =
            pawn.controller(world).filter(|controller| controller.get(world).is_some_and(|own| own.pawn == pawn));
        controller.into_iter().for_each(|controller| possession::release(world, controller));
    }
}

impl<A> ClassBuilder<'_, A> {
    /// Gives a class of pawn a special move, or replaces the one of that name that it inherits.
    pub fn special_move(self, name: &'static str, special_move: impl SpecialMove) -> Self {
        self.agreed_name(name).edit(move |class| {
            let listed = Rc::make_mut(&mut class.part_mut::<BasePawn>()?.moves.listed);
            listed.retain(|(inherited, _)| *inherited != name);
            listed.push((name, Rc::new(special_move)));
            let is_too_many = listed.len() > 255;
            if is_too_many {
                Err(ClassError::Invalid { class: class.name, why: "it has more than 255 special moves".into() })
            } else {
                Ok(())
            }
        })
    }
}
