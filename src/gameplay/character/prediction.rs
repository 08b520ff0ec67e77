//! The owning client: it moves at once, keeps each move until the server has answered, and replays after a correction.

use super::{
    extension, judging, mesh,
    messages::{
        CLIENT_VERDICT, Correction, MOST_MOVES, Move, Moves, SERVER_MOVE, SERVER_MOVE_RELIABLY, TICKS_A_SECOND,
        Verdict, is_crowded, packed_angle,
    },
    motion::{LONGEST_STEP, Motion, Step},
    net_state::Prediction,
    place::Place,
    stepping,
};
use crate::{
    class::ClassBuilder,
    gameplay::{PawnId, special_move},
    net::{Net, Rpc},
    world::World,
};

/// Frames shorter than this are saved up for one move.
const SHORTEST_STEP: f32 = 0.007;
/// In a crowded game, moves are sent together, about 30 times a second.
const CROWDED_INTERVAL: f32 = 0.028;

pub(super) fn add_rpcs(class: ClassBuilder<'_, ()>) -> ClassBuilder<'_, ()> {
    class
        .raw_rpc(SERVER_MOVE, |world, actor, moves| judging::receive(world, PawnId(actor), &moves))
        .raw_rpc(SERVER_MOVE_RELIABLY, |world, actor, moves| judging::receive(world, PawnId(actor), &moves))
        .raw_rpc(CLIENT_VERDICT, |world, actor, verdict| receive(world, PawnId(actor), verdict))
}

pub(super) fn tick(world: &mut World, pawn: PawnId, seconds: f32) {
    // Until its controller has heard of it too, the count of moves would start again.
    let (is_linked, Some(own)) = (pawn.controller(world).is_some(), pawn.movement_mut(world)) else { return };
    let seconds = (own.prediction.unspent_seconds + seconds).min(10.0 * LONGEST_STEP);
    if seconds < SHORTEST_STEP || !is_linked {
        own.prediction.unspent_seconds = if is_linked { seconds } else { 0.0 };
        pawn.consume_movement_input(world);
        return;
    }
    let steps = (seconds / LONGEST_STEP).ceil();
    let ticks = (seconds / steps * TICKS_A_SECOND) as u16;
    own.prediction.unspent_seconds = seconds - steps * f32::from(ticks) / TICKS_A_SECOND;
    let Step { input, facing, mut jumps, crouches, .. } = stepping::take_intent(world, pawn, seconds);
    let (input, facing) = (input.to_array().map(|part| (part * 127.0).round() as i8), facing.map(packed_angle));
    for _ in 0..steps as u32 {
        let requests = pawn.get(world).map_or(0, |own| own.moves.requests);
        let inputs = extension::inputs(world, pawn);
        let sent = Move {
            ticks,
            input,
            facing,
            jumps: std::mem::take(&mut jumps),
            crouches,
            requests,
            inputs: inputs.clone(),
        };
        let step = stepping::constrain(world, pawn, sent.step());
        let Some(Prediction { saved, stamp, .. }) = pawn.movement_mut(world).map(|own| &mut own.prediction) else {
            return;
        };
        *stamp += u64::from(ticks);
        saved.push_back((*stamp, sent, step));
        saved.drain(..saved.len().saturating_sub(MOST_MOVES));
        stepping::perform(world, pawn, &step, &inputs);
        special_move::advance(world, pawn, step.seconds);
    }
    if is_time_to_send(world, pawn) {
        send(world, pawn, SERVER_MOVE);
    }
}

fn is_time_to_send(world: &mut World, pawn: PawnId) -> bool {
    let is_crowded = is_crowded(world);
    world.resource_mut::<Net>().client.iter_mut().for_each(|client| client.is_quiet = is_crowded);
    let Some(Prediction { stamp, sent_stamp, .. }) = pawn.movement_mut(world).map(|own| &mut own.prediction) else {
        return false;
    };
    let is_due = !is_crowded || (*stamp - *sent_stamp) as f32 >= CROWDED_INTERVAL * TICKS_A_SECOND;
    *sent_stamp = if is_due { *stamp } else { *sent_stamp };
    is_due
}

pub(in crate::gameplay) fn flush_moves(world: &mut World, pawn: PawnId) {
    send(world, pawn, SERVER_MOVE_RELIABLY);
}

fn send(world: &mut World, pawn: PawnId, rpc: Rpc<Moves>) {
    let checksum = extension::checksum(&extension::states(world, pawn));
    let Some(own) = pawn.movement(world).filter(|own| !own.prediction.saved.is_empty()) else { return };
    let gaze = pawn
        .controller(world)
        .and_then(|controller| controller.get(world))
        .map_or([0.0; 2], |own| [own.yaw, own.pitch]);
    let moves = Moves {
        stamp: own.prediction.stamp,
        moves: own.prediction.saved.iter().map(|(_, sent, _)| sent.clone()).collect(),
        place: Place::of(world, &own.motion),
        mode: own.mode(),
        gaze: gaze.map(packed_angle),
        checksum,
    };
    _ = world.call_rpc(pawn, rpc, moves);
}

fn receive(world: &mut World, pawn: PawnId, (stamp, correction): Verdict) {
    // The floor has moved since the last tick.
    stepping::follow_outside_moves(world, pawn);
    let Some(own) =
        pawn.movement_mut(world).filter(|own| (own.prediction.answered + 1..=own.prediction.stamp).contains(&stamp))
    else {
        return;
    };
    own.prediction.answered = stamp;
    own.prediction.saved.retain(|(saved, ..)| *saved > stamp);
    let Some(Correction { place, motion, extensions }) = correction else { return };
    own.prediction.corrections += 1;
    let (old, saved) = (own.motion, own.prediction.saved.clone());
    let Some((position, ride)) = place.resolve(world) else { return };
    extension::set_states(world, pawn, &extensions);
    let new = saved.iter().fold(Motion { position, ride, ..motion }, |motion, (_, sent, step)| {
        let (motion, step) = extension::apply(world, pawn, (motion, *step), &sent.inputs, true);
        stepping::simulate(world, pawn, motion, &step).0
    });
    stepping::write(world, pawn, new);
    mesh::smooth_over(world, pawn, &old, &new);
    if new.mode != old.mode {
        pawn.on_movement_mode_changed(world, old.mode);
    }
}
