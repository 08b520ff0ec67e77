//! Stepping on or off a moving floor.
//!
//! A client sees the floor where it was a moment ago, so it steps on and off at another point than on the server. The
//! server gives way once, and only along the floor's motion, by as far as the floor moves in that moment.

use glam::Vec3;

use super::{motion::Ride, place::pose_of};
use crate::world::World;

/// The two sides have this many seconds to agree on the floor, and as many again to agree on the place.
pub(super) const BOARDING_SECONDS: f32 = 0.6;
/// What a client's view is behind by besides the round trip, in seconds: one update, smoothing, and a margin.
const VIEW_DELAY: f32 = 0.2;
/// A floor that turns or speeds up does not move in a straight line, so this share of an offset may be sideways.
const SIDEWAYS: f32 = 0.15;

/// The server's record of a character's latest step from one floor to another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Boarding {
    seconds_left: f32,
    /// The floors that it left and entered, if they move.
    floors: [Option<Ride>; 2],
    /// The highest velocity of the new floor against the old one that has been seen since.
    velocity: Vec3,
}

impl Boarding {
    pub fn between(floors: [Option<Ride>; 2]) -> Self {
        Self { seconds_left: BOARDING_SECONDS, floors, velocity: Vec3::ZERO }
    }

    pub fn is_under_way(&self) -> bool {
        self.seconds_left > 0.0
    }

    /// Measures the floors' motion at the character's position.
    pub fn advanced(mut self, world: &World, position: Vec3, seconds: f32) -> Self {
        let [old, new] = self.floors.each_mut().map(|floor| {
            let Some((ride, now)) = floor.as_mut().and_then(|ride| pose_of(world, ride.floor).map(|now| (ride, now)))
            else {
                return Vec3::ZERO;
            };
            let before = std::mem::replace(&mut ride.pose, now);
            now.translation + now.rotation * before.rotation.inverse() * (position - before.translation) - position
        });
        let velocity = (new - old) / seconds;
        if velocity.is_finite() && velocity.length() > self.velocity.length() {
            self.velocity = velocity;
        }
        Self { seconds_left: self.seconds_left - seconds, ..self }
    }

    /// Whether the floor's motion accounts for the client being this far from the server.
    pub fn explains(&self, offset: Vec3, round_trip: f32, tolerance: f32) -> bool {
        let reach = self.velocity.length() * (round_trip + VIEW_DELAY).min(BOARDING_SECONDS);
        let direction = self.velocity.normalize_or_zero();
        let along = offset.dot(direction).clamp(-reach, reach);
        offset.distance(direction * along) <= tolerance + SIDEWAYS * along.abs()
    }
}
