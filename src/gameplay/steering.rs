//! Walking straight to a point. There is no search for a path.

use glam::Vec3;

use super::{CharacterMovement, ControllerId, MovementMode};
use crate::world::World;

/// A pawn that has come no nearer for this many seconds is stuck.
const PATIENCE: f32 = 1.0;

/// Less than this, in metres, is no nearer.
const PROGRESS: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    point: Vec3,
    radius: f32,
    nearest: f32,
    stuck_for: f32,
}

impl ControllerId {
    /// Steers its pawn straight for a point, until that is within a radius or the pawn is stuck. One that walks minds
    /// only the distance over the ground.
    pub fn move_to(self, world: &mut World, point: Vec3, radius: f32) {
        self.edit(world, |own| own.goal = Some(Goal { point, radius, nearest: f32::INFINITY, stuck_for: 0.0 }));
    }

    /// Gives that up.
    pub fn stop_moving(self, world: &mut World) {
        self.edit(world, |own| own.goal = None);
    }

    /// Where it is steering to.
    pub fn goal(self, world: &World) -> Option<Vec3> {
        Some(self.get(world)?.goal?.point)
    }
}

pub(super) fn steer(world: &mut World, controller: ControllerId, seconds: f32) {
    let (Some(mut goal), Some(pawn)) = (controller.get(world).and_then(|own| own.goal), controller.pawn(world)) else {
        return;
    };
    let mode = world.part::<CharacterMovement>(pawn.0).map(CharacterMovement::mode);
    let mut way = goal.point - world.position(pawn).unwrap_or(goal.point);
    if matches!(mode, Some(MovementMode::Walking | MovementMode::Falling)) {
        way.y = 0.0;
    }
    let distance = way.length();
    goal.stuck_for += seconds;
    if distance < goal.nearest - PROGRESS {
        (goal.nearest, goal.stuck_for) = (distance, 0.0);
    }
    let goes_on = distance > goal.radius && goal.stuck_for < PATIENCE;
    controller.edit(world, |own| own.goal = goes_on.then_some(goal));
    match goes_on {
        true => pawn.add_movement_input(world, way / distance),
        false => controller.on_move_completed(world, distance <= goal.radius),
    }
}
