//! The server's side of a remote player's character. It takes a client's input, and never its word for where it is.

use super::{
    boarding::{BOARDING_SECONDS, Boarding},
    extension,
    messages::{CLIENT_VERDICT, Correction, Moves, Verdict, is_crowded, unpacked_angle},
    motion::{Motion, Ride},
    place::Place,
    stepping,
};
use crate::{
    asset::Transform,
    gameplay::{NetworkManager, PawnId, special_move},
    net::RoundedVec3,
    world::World,
};

/// Two honest clocks differ by far less.
const CLOCK_SLACK: f32 = 1.005;

/// Verdicts are sent at most this often, in seconds.
const VERDICT_INTERVAL: f32 = 0.03;
/// In a crowded game, those that correct nothing can wait.
const CROWDED_INTERVAL: f32 = 0.13;
/// A client that is farther off than this, in metres, is corrected at once, even while it boards a moving floor.
const MOST_DOUBT: f32 = 1.0;

pub(super) fn tick(world: &mut World, pawn: PawnId, seconds: f32) {
    let (limits, is_crowded) = (NetworkManager::of(world), is_crowded(world));
    let boarding = pawn.movement(world).filter(|own| own.judge.boarding.is_under_way());
    let boarding = boarding.map(|own| own.judge.boarding.advanced(world, own.motion.position, seconds));
    let Some(judge) = pawn.movement_mut(world).map(|own| &mut own.judge) else { return };
    let allowance = judge.allowance.unwrap_or(limits.catch_up_seconds) + seconds * CLOCK_SLACK;
    judge.allowance = Some(allowance.min(limits.catch_up_seconds + seconds));
    (judge.idle_for, judge.since_verdict) = (judge.idle_for + seconds, judge.since_verdict + seconds);
    judge.boarding = boarding.unwrap_or_default();
    let is_idle = judge.idle_for > limits.idle_seconds;
    let interval =
        |verdict: &Verdict| if is_crowded && verdict.1.is_none() { CROWDED_INTERVAL } else { VERDICT_INTERVAL };
    if let Some(verdict) = judge.verdict.take_if(|verdict| judge.since_verdict >= interval(verdict)) {
        (judge.since_verdict, judge.corrections) = (0.0, judge.corrections + u32::from(verdict.1.is_some()));
        _ = world.call_rpc(pawn, CLIENT_VERDICT, verdict);
    }
    // A client that says nothing does not hang in the air.
    if is_idle {
        stepping::tick(world, pawn, seconds);
    }
}

pub(super) fn receive(world: &mut World, pawn: PawnId, sent: &Moves) {
    if world.is_paused() || !world.has_begun_play() {
        return;
    }
    stepping::follow_outside_moves(world, pawn);
    let limits = NetworkManager::of(world);
    let mut stamp = sent.stamp.saturating_sub(sent.moves.iter().map(|one| u64::from(one.ticks)).sum());
    let mut seconds = 0.0;
    for one in &sent.moves {
        stamp = stamp.saturating_add(one.ticks.into());
        let handled = pawn.get(world).map_or(0, |own| own.moves.requests);
        let Some(own) = pawn.movement_mut(world) else { return };
        if stamp <= own.judge.stamp {
            continue;
        }
        // A special move that came before it is still on its way, and it will be sent again.
        if one.requests.wrapping_sub(handled).cast_signed() > 0 {
            return;
        }
        let (step, ride) = (one.step(), own.motion.ride);
        let allowance = own.judge.allowance.get_or_insert(limits.catch_up_seconds);
        // Even the shortest move costs some, or a flood of them would never be idle, and never fall.
        let cost = step.seconds.max(0.005);
        let is_affordable = *allowance >= cost;
        *allowance -= if is_affordable { cost } else { 0.0 };
        (own.judge.stamp, seconds) = (stamp, seconds + cost);
        if is_affordable {
            // Time that it has moved through is time that it was not idle.
            own.judge.idle_for = (own.judge.idle_for.min(limits.idle_seconds) - 2.0 * step.seconds).max(0.0);
            let step = stepping::constrain(world, pawn, step);
            stepping::perform(world, pawn, &step, &one.inputs);
            special_move::advance(world, pawn, step.seconds);
        }
        let floor_of = |ride: Option<Ride>| ride.map(|ride| ride.actor);
        if let Some(own) = pawn.movement_mut(world).filter(|own| floor_of(own.motion.ride) != floor_of(ride)) {
            own.judge.boarding = Boarding::between([ride, own.motion.ride]);
        }
    }
    if seconds > 0.0 {
        let [yaw, pitch] = sent.gaze.map(unpacked_angle);
        pawn.controller(world).map(|controller| controller.edit(world, |own| (own.yaw, own.pitch) = (yaw, pitch)));
        judge(world, pawn, sent, seconds, limits.position_tolerance);
    }
}

fn judge(world: &mut World, pawn: PawnId, sent: &Moves, seconds: f32, tolerance: f32) {
    let Some((motion, boarding, in_doubt)) =
        pawn.movement(world).map(|own| (own.motion, own.judge.boarding, own.judge.in_doubt))
    else {
        return;
    };
    let (place, claimed) = (Place::of(world, &motion), sent.place.resolve(world).map(|(position, _)| position));
    let (error, is_same_base) =
        (claimed.map_or(f32::INFINITY, |claimed| claimed.distance(motion.position)), place.base == sent.place.base);
    let is_right = is_same_base && error <= tolerance && sent.mode == motion.mode;
    let is_near = !is_right && error <= MOST_DOUBT;
    let waits = is_near && if is_same_base { boarding.is_under_way() } else { in_doubt < BOARDING_SECONDS };
    let adopted = claimed.filter(|_| waits && is_same_base && sent.mode == motion.mode).filter(|&to| {
        let round_trip = world.net_stats(world.owning_connection(pawn)).map_or(0.0, |stats| stats.round_trip);
        boarding.explains(to - motion.position, round_trip, tolerance) && is_clear(world, pawn, &motion, to)
    });
    let extensions = extension::states(world, pawn);
    let is_wrong = !waits && (!is_right || extension::checksum(&extensions) != sent.checksum);
    if is_wrong {
        extension::set_states(world, pawn, &extensions);
    }
    // A correction starts both sides from the same numbers: those that fit on the wire.
    let rounded = Place { at: RoundedVec3((place.at.0 * 1000.0).round() / 1000.0), ..place };
    if let Some(position) = adopted.or(rounded.resolve(world).filter(|_| is_wrong).map(|(position, _)| position)) {
        stepping::write(world, pawn, Motion { position, ..motion });
    }
    let Some(judge) = pawn.movement_mut(world).map(|own| &mut own.judge) else { return };
    judge.in_doubt = if is_same_base { 0.0 } else { in_doubt + seconds };
    judge.boarding = if adopted.is_some() { Boarding::default() } else { boarding };
    judge.verdict = Some((judge.stamp, is_wrong.then_some(Correction { place: rounded, motion, extensions })));
}

fn is_clear(world: &World, pawn: PawnId, motion: &Motion, to: glam::Vec3) -> bool {
    let Some(own) = pawn.movement(world) else { return false };
    let (shape, centre) = &own.shapes[usize::from(motion.is_crouched)];
    let from = Transform::from_translation(motion.position + *centre);
    world.sweep(shape, from, to - motion.position, 0.0, own.query(pawn)).is_none()
}
