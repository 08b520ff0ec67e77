//! One step of a character through the world's colliders. It changes nothing but its own state, and runs no hook.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::{
    CharacterMovement, MovementMode,
    motion::{Drive, Motion, Step, level, turn_between},
};
use crate::{
    asset::Transform,
    world::{Impact, Query, Shape, World},
};

/// A sweep stops this far short of what it meets, and is then put this much farther off, so that sliding along a
/// surface does not meet it again. The capsule hovers above the floor for the same reason. All are in metres.
pub(super) const SKIN: f32 = 0.01;
const NUDGE: f32 = 0.002;
/// In m/s.
const FASTEST_FALL: f32 = 55.0;
const FLOATING_SPEED: f32 = 0.6;

pub(super) struct Mover<'a> {
    pub world: &'a World,
    pub settings: &'a CharacterMovement,
    pub query: Query,
    pub motion: Motion,
    pub hits: SmallVec<[Impact; 2]>,
    pub landed_on: Option<Impact>,
}

impl Mover<'_> {
    pub fn step(&mut self, step: &Step) {
        let (seconds, own) = (step.seconds, self.settings);
        if self.motion.mode == MovementMode::None || seconds <= 0.0 {
            return;
        }
        self.turn(step);
        self.crouch(step.crouches && matches!(self.motion.mode, MovementMode::Walking | MovementMode::Falling));
        let (forced, is_free) = match step.drive {
            Drive::Input => (None, false),
            Drive::RootMotion(moved, is_free) => {
                (Some(Quat::from_rotation_y(self.motion.yaw) * moved / seconds), is_free)
            }
            Drive::Velocity(velocity) => (Some(velocity), self.motion.mode == MovementMode::Custom),
        };
        if let Some(velocity) = forced.filter(|_| is_free) {
            self.motion.velocity = velocity;
            self.slide(seconds, false);
            if self.motion.mode == MovementMode::Walking {
                self.motion.mode = MovementMode::Falling;
            }
            return;
        }
        if step.jumps && forced.is_none() {
            self.jump();
        }
        let (velocity, input) = (self.motion.velocity, step.input * step.speed_scale);
        let approach = |from: Vec3, to: Vec3, rate: f32| forced.unwrap_or(from.move_towards(to, rate * seconds));
        let rate = if input == Vec3::ZERO { own.braking } else { own.acceleration };
        match self.motion.mode {
            MovementMode::Walking => {
                let speed = if self.motion.is_crouched { own.crouch_speed } else { own.walk_speed };
                self.motion.velocity = level(approach(level(velocity), level(input) * speed, rate));
                self.walk(seconds);
            }
            MovementMode::Falling => {
                let rate = if input == Vec3::ZERO { 0.0 } else { rate * own.air_control };
                // Half of gravity's pull before the step and half after gives the true arc at any frame rate.
                let pull = |speed: f32| (speed - self.world.gravity() * seconds / 2.0).max(-FASTEST_FALL);
                self.motion.velocity =
                    approach(level(velocity), level(input) * own.walk_speed, rate).with_y(pull(velocity.y));
                self.slide(seconds, true);
                if self.motion.mode == MovementMode::Falling {
                    self.motion.velocity.y =
                        (self.motion.velocity.y - self.world.gravity() * seconds / 2.0).max(-FASTEST_FALL);
                }
            }
            MovementMode::Swimming => {
                let wanted = input * own.swim_speed + Vec3::Y * if input.y < -0.3 { 0.0 } else { FLOATING_SPEED };
                self.motion.velocity = approach(velocity, wanted, rate / 2.0);
                if self.motion.velocity.y > 0.0 && !self.is_in_water(self.motion.velocity.y * seconds + 0.1) {
                    self.motion.velocity.y = 0.0;
                }
                self.slide(seconds, false);
            }
            MovementMode::Flying => {
                self.motion.velocity = approach(velocity, input * own.fly_speed, rate);
                self.slide(seconds, false);
            }
            MovementMode::None | MovementMode::Custom => {}
        }
        self.enter_or_leave_water();
    }

    /// Root motion starts out in the direction that is wanted then, and holds it.
    fn turn(&mut self, step: &Step) {
        let has_root_motion = matches!(step.drive, Drive::RootMotion(..));
        let most = match (std::mem::replace(&mut self.motion.has_root_motion, has_root_motion), has_root_motion) {
            (_, false) => self.settings.turn_rate.abs() * step.seconds,
            (false, true) => PI,
            (true, true) => 0.0,
        };
        if let Some(facing) = step.facing {
            self.motion.yaw =
                turn_between(0.0, self.motion.yaw + turn_between(self.motion.yaw, facing).min(most).max(-most));
        }
    }

    fn crouch(&mut self, crouches: bool) {
        let (standing, centre) = &self.settings.shapes[0];
        let has_room = || {
            self.world
                .contacts(standing, Transform::from_translation(self.motion.position + *centre), 0.0, self.query)
                .is_empty()
        };
        self.motion.is_crouched = crouches || (self.motion.is_crouched && !has_room());
    }

    fn jump(&mut self) {
        let speed = match self.motion.mode {
            MovementMode::Walking if !self.motion.is_crouched && self.motion.floor_normal != Vec3::ZERO => {
                self.settings.jump_speed
            }
            // Enough to lift the feet onto a bank.
            MovementMode::Swimming if !self.is_in_water(0.4) => self.settings.jump_speed * 1.25,
            _ => return,
        };
        (self.motion.velocity.y, self.motion.mode) = (speed, MovementMode::Falling);
    }

    fn is_in_water(&self, lift: f32) -> bool {
        self.world.is_water_at(self.motion.position + self.settings.shapes[0].1 + Vec3::Y * lift)
    }

    fn enter_or_leave_water(&mut self) {
        match self.motion.mode {
            MovementMode::Walking | MovementMode::Falling if self.motion.velocity.y <= 0.0 && self.is_in_water(0.0) => {
                (self.motion.mode, self.motion.ride) = (MovementMode::Swimming, None);
            }
            MovementMode::Swimming if !self.is_in_water(0.0) => self.motion.mode = MovementMode::Falling,
            _ => {}
        }
    }

    fn capsule(&self) -> (&Shape, Transform) {
        let (shape, centre) = &self.settings.shapes[usize::from(self.motion.is_crouched)];
        (shape, Transform::from_translation(self.motion.position + *centre))
    }

    /// What it would meet. It first steps out of whatever it is in.
    pub fn probe(&mut self, way: Vec3) -> Option<Impact> {
        let mut tries = 3;
        loop {
            let (shape, at) = self.capsule();
            let hit = self.world.sweep(shape, at, way, SKIN, self.query)?;
            let contacts = if hit.distance > 0.0 || tries == 0 {
                SmallVec::new()
            } else {
                self.world.contacts(shape, at, SKIN + NUDGE, self.query)
            };
            if contacts.is_empty() {
                return Some(hit);
            }
            // Each is given only what the others have left to do.
            let way_out = contacts.iter().fold(Vec3::ZERO, |out, one| {
                out + one.normal * (SKIN + 2.0 * NUDGE - one.distance - out.dot(one.normal)).max(0.0)
            });
            self.motion.position += if way_out.is_finite() { way_out } else { Vec3::ZERO };
            tries -= 1;
        }
    }

    /// Goes as far as it can. Returns what stopped it, and the share of the way that is left.
    pub fn advance(&mut self, way: Vec3) -> Option<(Impact, f32)> {
        let hit = self.probe(way);
        let share = hit.map_or(1.0, |hit| (hit.distance / way.length()).min(1.0));
        self.motion.position +=
            way * share + hit.filter(|hit| hit.distance > 0.0).map_or(Vec3::ZERO, |hit| hit.normal * NUDGE);
        hit.map(|hit| (hit, 1.0 - share))
    }

    /// Through air or water, along whatever is in the way.
    fn slide(&mut self, mut seconds: f32, lands: bool) {
        for _ in 0..4 {
            let Some((hit, left)) = self.advance(self.motion.velocity * seconds) else { return };
            let (velocity, mut normal) = (self.motion.velocity, hit.normal);
            self.hits.push(hit);
            seconds *= left;
            if lands && normal.y > 0.5 && (velocity.y <= 0.0 || self.is_walkable(normal)) && self.land(hit) {
                return;
            }
            // Pushing against a slope that is too steep must not climb it.
            if lands && normal.y > 0.0 && (velocity - normal * velocity.dot(normal)).y > velocity.y.max(0.0) {
                normal = level(normal).normalize_or(normal);
            }
            self.motion.velocity -= normal * velocity.dot(normal).min(0.0);
        }
    }
}
