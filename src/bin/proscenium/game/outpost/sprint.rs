//! A sprint that costs stamina, predicted with the trooper's moves.

use proscenium::{
    gameplay::{MoveStep, MovementExtension, PawnId},
    glam::{Quat, Vec3},
    world::World,
};
use serde::{Deserialize, Serialize};

/// Full stamina lasts this many seconds, and comes back in as many.
const SECONDS: f32 = 4.0;
const SPEED_SCALE: f32 = 1.6;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sprint {
    /// From 0 to 1.
    pub stamina: f32,
    /// Once it has run out, it must come back by a third before the next sprint.
    pub is_winded: bool,
}

impl Default for Sprint {
    fn default() -> Self {
        Self { stamina: 1.0, is_winded: false }
    }
}

impl MovementExtension for Sprint {
    /// Whether the key is held.
    type Input = bool;

    fn step(&mut self, is_held: &mut bool, step: &mut MoveStep, _: &mut World, _: PawnId) {
        let is_ahead = step.direction.dot(Quat::from_rotation_y(step.yaw) * Vec3::NEG_Z) > 0.5;
        let sprints = *is_held && is_ahead && !self.is_winded;
        self.stamina = (self.stamina + step.seconds / SECONDS * if sprints { -1.0 } else { 1.0 }).clamp(0.0, 1.0);
        self.is_winded = self.stamina == 0.0 || (self.is_winded && self.stamina < 0.33);
        step.speed_scale = if sprints { SPEED_SCALE } else { 1.0 };
    }
}
