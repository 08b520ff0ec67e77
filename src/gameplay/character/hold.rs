//! What a running special move does to a character.

use glam::Vec3;

use crate::{
    gameplay::{CharacterMesh, PawnId},
    world::World,
};

/// What the running move does to a character's next step.
#[derive(Clone, Copy, Default)]
pub(super) struct Hold {
    pub locks_input: bool,
    pub crouches: bool,
    /// In the pawn's space, and whether it takes the place of gravity too.
    pub root_motion: Option<(Vec3, bool)>,
}

pub(super) fn hold(world: &World, pawn: PawnId, seconds: f32) -> Hold {
    let Some((special_move, time)) = pawn.running_move(world) else { return Hold::default() };
    let mesh = world.part::<CharacterMesh>(pawn.0).map(|mesh| mesh.transform).unwrap_or_default();
    let root_motion = special_move.montage().and_then(|montage| {
        Some((mesh.rotation * (mesh.scale * montage.root_motion(time, time + seconds)?), montage.leaves_the_ground()))
    });
    Hold { locks_input: special_move.locks_input(), crouches: special_move.crouches(), root_motion }
}
