//! A character on the clients that do not own it: it snaps to each update, and goes on from there by itself.

use glam::Vec3;

use super::{
    mesh,
    messages::Replicated,
    motion::{Drive, LONGEST_STEP, Motion, Step},
    place::Place,
    stepping,
};
use crate::{
    gameplay::{PawnId, special_move},
    net::{Role, Rounded, RoundedVec3},
    world::World,
};

/// It stops after this many seconds without news.
const COASTING_SECONDS: f32 = 0.4;

pub(super) fn publish(world: &mut World, pawn: PawnId) {
    let Some(motion @ Motion { velocity, yaw, mode, is_crouched, .. }) = pawn.movement(world).map(|own| own.motion)
    else {
        return;
    };
    let aims = pawn.movement(world).is_some_and(|own| own.faces_control_rotation);
    let replicated = Replicated {
        pitch: Rounded(if aims { pawn.gaze_pitch(world) } else { 0.0 }),
        place: Place::of(world, &motion),
        velocity: RoundedVec3(velocity),
        yaw: Rounded(yaw),
        mode,
        is_crouched,
    };
    pawn.movement_mut(world).into_iter().for_each(|own| own.replicated = replicated);
}

pub(super) fn on_rep(world: &mut World, pawn: PawnId) {
    stepping::follow_outside_moves(world, pawn);
    let is_simulated = world.role(pawn) == Role::SimulatedProxy;
    let Some(own) = pawn.movement_mut(world).filter(|_| is_simulated) else { return };
    let (old, Replicated { place, velocity, yaw, mode, is_crouched, .. }) = (own.motion, own.replicated);
    own.coasting = if velocity.0 == Vec3::ZERO { 0.0 } else { COASTING_SECONDS };
    let Some((position, ride)) = place.resolve(world) else { return };
    let new = Motion { position, ride, velocity: velocity.0, yaw: yaw.0, mode, is_crouched, ..Motion::default() };
    stepping::write(world, pawn, new);
    mesh::smooth_over(world, pawn, &old, &new);
    if mode != old.mode {
        pawn.on_movement_mode_changed(world, old.mode);
    }
}

pub(super) fn tick(world: &mut World, pawn: PawnId, seconds: f32) {
    if let Some(own) = pawn.movement_mut(world).filter(|own| own.coasting > 0.0) {
        own.coasting -= seconds;
        let (old, seconds) = (own.motion, seconds.min(2.0 * LONGEST_STEP));
        let step = Step { seconds, crouches: old.is_crouched, drive: Drive::Velocity(old.velocity), ..Step::default() };
        let (new, ..) = stepping::simulate(world, pawn, old, &step);
        // Only the server says when it lands or falls.
        stepping::write(world, pawn, Motion { mode: old.mode, ride: old.ride, ..new });
    }
    special_move::advance(world, pawn, seconds);
}
