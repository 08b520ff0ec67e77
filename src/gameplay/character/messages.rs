//! What a character's owner, its server and other clients send each other.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    MovementMode,
    motion::{LONGEST_STEP, Motion, Step, turn_between},
    place::Place,
};
use crate::{
    net::{Rounded, RoundedVec3, Rpc},
    world::World,
};

/// A client's clock counts in these, so that both sides step by the very same number.
pub(super) const TICKS_A_SECOND: f32 = 10_000.0;

/// Each message has all the moves that are not answered, so a lost one costs nothing; but no more than these.
pub(super) const MOST_MOVES: usize = 96;

/// A move as it is sent. No value of it is out of range.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Move {
    pub ticks: u16,
    pub input: [i8; 3],
    pub facing: Option<i16>,
    pub jumps: bool,
    pub crouches: bool,
    /// How many special moves the owner had asked for by then.
    pub requests: u8,
    /// The inputs of the extensions.
    pub inputs: Vec<u8>,
}

pub(super) fn packed_angle(angle: f32) -> i16 {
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
            ..Step::default()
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
    /// Of the extensions' states.
    pub checksum: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Correction {
    pub place: Place,
    pub motion: Motion,
    pub extensions: Vec<u8>,
}

/// The server's answer to the moves up to a stamp: with a state, the client was wrong.
pub(super) type Verdict = (u64, Option<Correction>);

const fn server_move(name: &'static str) -> Rpc<Moves> {
    Rpc::server(name).validated(|sent| sent.moves.len() <= MOST_MOVES)
}

pub(super) const SERVER_MOVE: Rpc<Moves> = server_move("server_move").unreliable();

pub(super) const SERVER_MOVE_RELIABLY: Rpc<Moves> = server_move("server_move_reliably");

pub(super) const CLIENT_VERDICT: Rpc<Verdict> = Rpc::client("client_verdict").unreliable();

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Replicated {
    pub place: Place,
    pub velocity: RoundedVec3<10>,
    pub yaw: Rounded<20>,
    /// Of the gaze, if the character turns with that.
    pub pitch: Rounded<40>,
    pub mode: MovementMode,
    pub is_crouched: bool,
}

/// Whether there are so many players that their messages cost the server more than their moves do.
pub(super) fn is_crowded(world: &mut World) -> bool {
    world.game().player_states.len() > 32
}
