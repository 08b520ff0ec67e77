//! A step's way into the world: what goes into it, and the transform and hooks that come of it.

use glam::{EulerRot, Quat, Vec3};
use smallvec::SmallVec;

use super::{
    MovementMode, extension, hold,
    motion::{Drive, LONGEST_STEP, Motion, Ride, Step, level},
    mover::Mover,
    place::pose_of,
};
use crate::{
    asset::Transform,
    gameplay::{PawnId, special_move},
    world::{Collider, Impact, World},
};

/// Takes in where the game has put the character, or else goes along with its floor.
pub(super) fn follow_outside_moves(world: &mut World, pawn: PawnId) {
    let (Ok(mut at), Some(own)) = (world.transform(pawn), pawn.movement(world)) else { return };
    // Characters move in world space, as colliders do.
    at.translation = (world.origin(pawn).unwrap_or_default() + at.translation.as_dvec3()).as_vec3();
    let (mut motion, yaw_of) = (own.motion, |rotation: Quat| rotation.to_euler(EulerRot::YXZ).0);
    if own.written.is_none_or(|(_, rotation)| rotation != at.rotation) {
        motion.yaw = yaw_of(at.rotation);
    }
    if own.written.is_none_or(|(position, _)| position != at.translation) {
        (motion.position, motion.ride, motion.floor_rise) = (at.translation, None, 0.0);
    } else if let Some(ride) = motion.ride {
        motion.ride = pose_of(world, ride.floor).map(|pose| Ride { pose, ..ride });
        if let Some(Ride { pose, .. }) = motion.ride.filter(|now| now.pose != ride.pose) {
            let turn = pose.rotation * ride.pose.rotation.inverse();
            motion.position = pose.translation + turn * (motion.position - ride.pose.translation);
            motion.yaw += yaw_of(turn);
        }
    } else if own.written == Some((at.translation, at.rotation)) {
        return;
    }
    write(world, pawn, motion);
}

/// Makes a motion the character's own.
pub(super) fn write(world: &mut World, pawn: PawnId, motion: Motion) {
    let origin = world.origin(pawn).unwrap_or_default();
    let translation = (motion.position.as_dvec3() - origin).as_vec3();
    let Some(own) = pawn.movement_mut(world).filter(|_| (motion.position + motion.velocity * motion.yaw).is_finite())
    else {
        return;
    };
    let old = std::mem::replace(&mut own.motion, motion);
    // Rounded as it will be when it is read back.
    let placed = ((origin + translation.as_dvec3()).as_vec3(), Quat::from_rotation_y(motion.yaw));
    let has_moved = own.written.replace(placed) != Some(placed);
    if let Some(collider) = own.collider.filter(|_| old.is_crouched != motion.is_crouched) {
        let (shape, centre) = own.shapes[usize::from(motion.is_crouched)].clone();
        _ = world.component_mut::<Collider>(collider).map(|collider| collider.shape = shape);
        _ = world.set_translation(collider, centre);
    }
    if let Some(at) = world.transform(pawn).ok().filter(|_| has_moved) {
        _ = world.set_transform(pawn, Transform { translation, rotation: placed.1, ..at });
    }
}

/// Takes what its controller has asked of it.
pub(super) fn take_intent(world: &mut World, pawn: PawnId, seconds: f32) -> Step {
    let input = pawn.consume_movement_input(world);
    let gaze = pawn.controller(world).and_then(|controller| Some(controller.get(world)?.yaw));
    let Some(own) = pawn.movement_mut(world) else { return Step::default() };
    let heading = (level(input).length_squared() > 1e-4).then(|| (-input.x).atan2(-input.z));
    let facing = if own.faces_control_rotation { gaze } else { heading };
    Step {
        seconds,
        input,
        facing,
        jumps: std::mem::take(&mut own.wants_jump),
        crouches: own.wants_crouch,
        ..Step::default()
    }
}

/// What is left of an intent once the special move and the mode have had their say. The server asks this itself.
pub(super) fn constrain(world: &mut World, pawn: PawnId, mut step: Step) -> Step {
    let hold = hold::hold(world, pawn, step.seconds);
    if hold.locks_input {
        (step.input, step.jumps, step.facing) = (Vec3::ZERO, false, step.facing.filter(|_| hold.root_motion.is_some()));
        step.crouches = pawn.movement(world).is_some_and(|own| own.motion.is_crouched);
    }
    step.crouches |= hold.crouches;
    step.drive = match hold.root_motion {
        Some((moved, is_free)) => Drive::RootMotion(moved, is_free),
        None if pawn.movement(world).is_some_and(|own| own.mode() == MovementMode::Custom) => {
            Drive::Velocity(pawn.custom_velocity(world, step.input, step.seconds))
        }
        None => Drive::Input,
    };
    step
}

/// The motion after a step, what it hit, and what it landed on.
pub(super) fn simulate(
    world: &mut World,
    pawn: PawnId,
    motion: Motion,
    step: &Step,
) -> (Motion, SmallVec<[Impact; 2]>, Option<Impact>) {
    world.sync_colliders();
    let Some(settings) = pawn.movement(world) else { return (motion, SmallVec::new(), None) };
    let mut mover =
        Mover { world, settings, query: settings.query(pawn), motion, hits: SmallVec::new(), landed_on: None };
    mover.step(step);
    // Another character is no floor to ride on.
    mover.motion.ride.take_if(|ride| PawnId::of(world, ride.actor).is_some());
    (mover.motion, mover.hits, mover.landed_on)
}

/// Makes a step for good, with its hooks.
pub(super) fn perform(world: &mut World, pawn: PawnId, step: &Step, inputs: &[u8]) {
    let Some((old, collider, force)) = pawn.movement(world).map(|own| (own.motion, own.collider, own.push_force))
    else {
        return;
    };
    let (start, step) = extension::apply(world, pawn, (old, *step), inputs, false);
    let (new, hits, landed_on) = simulate(world, pawn, start, &step);
    write(world, pawn, new);
    let rides = [old, new].map(|motion| motion.ride.map(|ride| ride.actor));
    if let Some(own) = world.part_id::<super::CharacterMovement>(pawn.actor()).filter(|_| rides[0] != rides[1]) {
        // Otherwise it would be seen a frame behind its floor.
        rides[0].map(|floor| world.remove_tick_prerequisite(own, floor));
        rides[1].map(|floor| world.add_tick_prerequisite(own, floor));
    }
    for hit in hits {
        collider.into_iter().for_each(|collider| world.report_hit(collider, hit));
        // It fails for all that is not simulated.
        _ = world.add_impulse(hit.component, -level(hit.normal) * force * step.seconds);
    }
    landed_on.into_iter().for_each(|floor| pawn.landed(world, floor));
    if new.mode != old.mode {
        pawn.on_movement_mode_changed(world, old.mode);
    }
}

/// For a character that this machine both controls and decides.
pub(super) fn tick(world: &mut World, pawn: PawnId, seconds: f32) {
    let steps = (seconds / LONGEST_STEP).ceil().clamp(1.0, 10.0);
    let mut intent = take_intent(world, pawn, (seconds / steps).min(LONGEST_STEP));
    for _ in 0..steps as u32 {
        let (step, inputs) = (constrain(world, pawn, intent), extension::inputs(world, pawn));
        perform(world, pawn, &step, &inputs);
        special_move::advance(world, pawn, step.seconds);
        intent.jumps = false;
    }
}
