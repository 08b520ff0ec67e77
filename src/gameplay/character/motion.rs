//! A character's state of motion, and the input of one step.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    asset::Transform,
    world::{ActorId, Object},
};

/// How a character moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MovementMode {
    /// Not at all.
    None,
    /// On a floor. A character starts so, and falls if there is none.
    #[default]
    Walking,
    /// Through the air.
    Falling,
    /// With the middle of its capsule in water.
    Swimming,
    /// Without gravity.
    Flying,
    /// At the velocity that [`Pawn::custom_velocity`](crate::gameplay::Pawn::custom_velocity) gives.
    Custom,
}

pub(super) const HOVER: f32 = 0.02;

/// A moving floor, and where it was when the character last went along with it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ride {
    pub floor: Object,
    pub actor: ActorId,
    pub pose: Transform,
}

/// All that one step hands on to the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Motion {
    #[serde(skip)]
    pub position: Vec3,
    #[serde(with = "as_array")]
    pub velocity: Vec3,
    pub yaw: f32,
    pub mode: MovementMode,
    pub is_crouched: bool,
    pub has_root_motion: bool,
    /// Zero until it has found one.
    #[serde(with = "as_array")]
    pub floor_normal: Vec3,
    /// How far above its feet it touches the floor, as it does on the edge of a step.
    pub floor_rise: f32,
    /// It lasts through a jump.
    #[serde(skip)]
    pub ride: Option<Ride>,
}

mod as_array {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(vector: &glam::Vec3, serializer: S) -> Result<S::Ok, S::Error> {
        vector.to_array().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<glam::Vec3, D::Error> {
        <[f32; 3]>::deserialize(deserializer).map(Into::into)
    }
}

/// What takes the place of input.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Drive {
    #[default]
    Input,
    /// A distance in the character's own space, and whether it takes the place of gravity too.
    RootMotion(Vec3, bool),
    Velocity(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub seconds: f32,
    pub input: Vec3,
    /// The yaw to turn to.
    pub facing: Option<f32>,
    pub jumps: bool,
    pub crouches: bool,
    pub speed_scale: f32,
    pub drive: Drive,
}

impl Default for Step {
    fn default() -> Self {
        Self {
            seconds: 0.0,
            input: Vec3::ZERO,
            facing: None,
            jumps: false,
            crouches: false,
            speed_scale: 1.0,
            drive: Drive::Input,
        }
    }
}

pub(super) fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// From -π to π.
pub(super) fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// A frame is moved in steps of at most this many seconds.
pub(super) const LONGEST_STEP: f32 = 0.05;
