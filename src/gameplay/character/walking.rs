//! Floors, walls, steps and slopes.

use glam::Vec3;

use super::{
    MovementMode,
    motion::{HOVER, Ride, level},
    mover::{Mover, SKIN},
};
use crate::{gameplay::PawnId, world::Impact};

/// A floor is not snapped to over less than this, in metres, so that one who stands still is quite still.
const SETTLED: f32 = 0.003;

/// A step is tried with at least this much of a move forward: with less, the capsule would only graze its edge.
const LEAST_STRIDE: f32 = 0.03;

struct Floor {
    /// With the normal of the surface, where the capsule rests on an edge.
    impact: Impact,
    /// How far the character must go down to stand on it.
    drop: f32,
}

impl Mover<'_> {
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.settings.slope.cos() - 2e-3
    }

    pub fn walk(&mut self, seconds: f32) {
        let (start, mut rest) = (self.motion.position, self.motion.velocity * seconds);
        let (mut ground, mut wall) = (self.motion.floor_normal.normalize_or(Vec3::Y), None);
        let stood_at = start.y + self.motion.floor_rise;
        for _ in 0..4 {
            let Some((hit, left)) = self.advance(rest - Vec3::Y * ground.dot(rest) / ground.y) else { break };
            rest *= left;
            if self.is_walkable(hit.normal) {
                ground = hit.normal;
                continue;
            }
            // The side of another character has no top to step on, and in a crowd trying would cost the most.
            let is_beside_pawn = hit.normal.y < 0.1
                && PawnId::of(self.world, hit.actor).is_some_and(|other| other.movement(self.world).is_some());
            if !is_beside_pawn && self.step_up(rest, stood_at) {
                break;
            }
            self.hits.push(hit);
            let out = level(hit.normal).normalize_or(-rest.normalize_or_zero());
            let along = |vector: Vec3| vector - out * vector.dot(out).min(0.0);
            (rest, self.motion.velocity) = (along(rest), along(self.motion.velocity));
            if wall.replace(out).is_some_and(|first: Vec3| rest.dot(first) < -1e-5) {
                self.motion.velocity = Vec3::ZERO;
                break;
            }
        }
        // The point of contact may go down a slope and a step at once.
        let lowest = stood_at - self.settings.step_height - level(self.motion.position - start).length() - 0.02;
        match self.find_floor(self.settings.step_height).filter(|floor| floor.impact.point.y >= lowest) {
            Some(floor) => self.stand_on(&floor),
            None => (self.motion.mode, self.motion.floor_normal) = (MovementMode::Falling, Vec3::ZERO),
        }
    }

    /// Up, forward and down. Returns whether that led onto a floor within the height of a step.
    fn step_up(&mut self, way: Vec3, stood_at: f32) -> bool {
        let (before, height) = (self.motion, self.settings.step_height);
        self.advance(Vec3::Y * height);
        let raised = self.motion.position;
        self.advance(way.clamp_length_min(LEAST_STRIDE));
        let has_advanced = (self.motion.position - raised).dot(way) > 0.5 * LEAST_STRIDE * way.length();
        let floor = if has_advanced { self.find_floor(raised.y - before.position.y + HOVER) } else { None };
        match floor.filter(|floor| {
            floor.impact.point.y <= stood_at + height + SETTLED && floor.impact.point.y > before.position.y + SETTLED
        }) {
            Some(floor) => self.stand_on(&floor),
            None => {
                self.motion = before;
                return false;
            }
        }
        true
    }

    /// Returns whether what it fell on is a floor.
    pub fn land(&mut self, hit: Impact) -> bool {
        let Some(floor) = self.find_floor(2.0 * HOVER) else { return false };
        self.stand_on(&floor);
        (self.motion.mode, self.motion.velocity.y, self.landed_on) = (MovementMode::Walking, 0.0, Some(hit));
        true
    }

    fn find_floor(&mut self, depth: f32) -> Option<Floor> {
        let hit = self.probe(Vec3::NEG_Y * (depth + HOVER))?;
        let drop = hit.distance - (HOVER - SKIN);
        if self.is_walkable(hit.normal) {
            return Some(Floor { impact: hit, drop });
        }
        let below = |from: Vec3, depth: f32| {
            let found = self.world.ray(from, from - Vec3::Y * depth, self.query);
            found.filter(|found| found.distance > 0.0 && self.is_walkable(found.normal))
        };
        // On an edge, the floor is just beyond it. Against a wall or a steep slope, it may be under the feet.
        let beyond = hit.point - level(hit.normal).normalize_or_zero() * 0.02 + Vec3::Y * 0.05;
        if let Some(top) = Some(hit).filter(|hit| hit.normal.y > 0.05).and_then(|_| below(beyond, 0.1)) {
            return Some(Floor { impact: Impact { normal: top.normal, ..hit }, drop });
        }
        let feet = self.motion.position;
        below(feet + Vec3::Y * HOVER, depth + HOVER)
            .map(|impact| Floor { impact, drop: (feet.y - impact.point.y).min(drop.max(0.0)) })
    }

    fn stand_on(&mut self, Floor { impact, drop }: &Floor) {
        if drop.abs() > SETTLED {
            self.motion.position.y -= drop;
        }
        // A level floor's normal comes out of the cast a little off.
        self.motion.floor_normal = if impact.normal.y > 0.9995 { Vec3::Y } else { impact.normal };
        self.motion.floor_rise = impact.point.y - self.motion.position.y;
        let pose = self.world.moving_pose(impact.component);
        self.motion.ride = pose.map(|pose| Ride { floor: impact.component.into(), actor: impact.actor, pose });
    }
}
