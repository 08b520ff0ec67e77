//! The owning client: it moves at once, keeps each move until the server has answered, and replays after a correction.

use std::{collections::VecDeque, f32::consts::PI};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    MovementMode, judging, mesh,
    mover::{Drive, Motion, Step, turn_between},
    stepping::{self, LONGEST_STEP, Place},
};
use crate::{
    class::ClassBuilder,
    gameplay::{PawnId, special_move},
    net::Rpc,
    world::World,
};

/// A client's clock counts in these, so that both sides step by the very same number.
pub(super) const TICKS_A_SECOND: f32 = 10_000.0;

/// Frames shorter than this are saved up for one move.
const SHORTEST_STEP: f32 = 0.007;

/// Each message has all the moves that are not answered, so a lost one costs nothing; but no more than these.
const MOST_MOVES: usize = 96;

/// A move as it is sent. No value of it is out of range.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Move {
    pub ticks: u16,
    input: [i8; 3],
    facing: Option<i16>,
    jumps: bool,
    crouches: bool,
    /// How many special moves the owner had asked for by then.
    pub requests: u8,
}

fn packed_angle(angle: f32) -> i16 {
    (turn_between(0.0, angle) / PI * 8191.0).round() as i16
}

pub(super) fn unpacked_angle(angle: i16) -> f32 {
    f32::from(angle) / 8191.0 * PI
}

impl Move {
    pub fn step(&self) -> Step {
        Step {
            seconds: (f32::from(self.ticks) / TICKS_A_SECOND).min(LONGEST_STEP),
            input: (Vec3::from(self.input.map(f32::from)) / 127.0).clamp_length_max(1.0),
            facing: self.facing.map(unpacked_angle),
            jumps: self.jumps,
            crouches: self.crouches,
            drive: Drive::Input,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Moves {
    /// The client's clock at the end of the last.
    pub stamp: u64,
    pub moves: Vec<Move>,
    /// Where that left it.
    pub place: Place,
    pub mode: MovementMode,
    pub gaze: [i16; 2],
}

/// The server's answer to the moves up to a stamp: with a state, the client was wrong.
pub(super) type Verdict = (u64, Option<(Place, Motion)>);

const fn server_move(name: &'static str) -> Rpc<Moves> {
    Rpc::server(name).validated(|sent| sent.moves.len() <= MOST_MOVES)
}

const SERVER_MOVE: Rpc<Moves> = server_move("server_move").unreliable();
const SERVER_MOVE_RELIABLY: Rpc<Moves> = server_move("server_move_reliably");
pub(super) const CLIENT_VERDICT: Rpc<Verdict> = Rpc::client("client_verdict").unreliable();

pub(super) fn add_rpcs(class: ClassBuilder<'_, ()>) {
    class
        .raw_rpc(SERVER_MOVE, |world, actor, moves| judging::receive(world, PawnId(actor), &moves))
        .raw_rpc(SERVER_MOVE_RELIABLY, |world, actor, moves| judging::receive(world, PawnId(actor), &moves))
        .raw_rpc(CLIENT_VERDICT, |world, actor, verdict| receive(world, PawnId(actor), verdict));
}

#[derive(Clone, Debug, Default)]
pub(super) struct Prediction {
    /// Each with its stamp, and the step that it came to.
    saved: VecDeque<(u64, Move, Step)>,
    stamp: u64,
    answered: u64,
    unspent_seconds: f32,
    pub corrections: u32,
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
        let sent = Move { ticks, input, facing, jumps: std::mem::take(&mut jumps), crouches, requests };
        let step = stepping::constrain(world, pawn, sent.step());
        let Some(Prediction { saved, stamp, .. }) = pawn.movement_mut(world).map(|own| &mut own.prediction) else {
            return;
        };
        *stamp += u64::from(ticks);
        saved.push_back((*stamp, sent, step));
        saved.drain(..saved.len().saturating_sub(MOST_MOVES));
        stepping::perform(world, pawn, &step);
        special_move::advance(world, pawn, step.seconds);
    }
    send(world, pawn, SERVER_MOVE);
}

pub(in crate::gameplay) fn flush_moves(world: &mut World, pawn: PawnId) {
    send(world, pawn, SERVER_MOVE_RELIABLY);
}

fn send(world: &mut World, pawn: PawnId, rpc: Rpc<Moves>) {
    let Some(own) = pawn.movement(world).filter(|own| !own.prediction.saved.is_empty()) else { return };
    let gaze = pawn
        .controller(world)
        .and_then(|controller| controller.get(world))
        .map_or([0.0; 2], |own| [own.yaw, own.pitch]);
    let moves = Moves {
        stamp: own.prediction.stamp,
        moves: own.prediction.saved.iter().map(|(_, sent, _)| *sent).collect(),
        place: Place::of(world, &own.motion),
        mode: own.mode(),
        gaze: gaze.map(packed_angle),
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
    let Some((place, motion)) = correction else { return };
    own.prediction.corrections += 1;
    let (old, steps) = (own.motion, own.prediction.saved.iter().map(|(.., step)| *step).collect::<Vec<_>>());
    let Some((position, ride)) = place.resolve(world) else { return };
    let new = steps
        .iter()
        .fold(Motion { position, ride, ..motion }, |motion, step| stepping::simulate(world, pawn, motion, step).0);
    stepping::write(world, pawn, new);
    mesh::smooth_over(world, pawn, &old, &new);
    if new.mode != old.mode {
        pawn.on_movement_mode_changed(world, old.mode);
    }
}
