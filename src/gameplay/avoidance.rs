//! Keeping clear of other characters, by optimal reciprocal collision avoidance (van den Berg et al. 2011).

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use glam::{Quat, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::PawnId;
use crate::{
    nav::{Navigation, Reach},
    world::{ActorId, Channels, Query, World},
};

/// A character minds this many others: the nearest within this many metres of its own side.
const MOST_NEIGHBOURS: usize = 6;
const RANGE: f32 = 3.0;
/// It avoids the collisions of the next so many seconds, with this many metres to spare on each side.
const HORIZON: f32 = 0.6;
const MARGIN: f32 = 0.05;
/// It keeps right by this many radians for each who comes the other way, up to a limit. So two that meet head on do not both
/// wait, and two streams form lanes.
const LEAN: f32 = 0.25;
const MOST_LEAN: f32 = 0.7;
/// It does not step aside to where it would be off the mesh in this many seconds.
const LOOK_AHEAD: f32 = 0.2;

/// dodgy has a version of glam of its own.
fn flat(vector: Vec3) -> dodgy_2d::Vec2 {
    vector.xz().to_array().into()
}

/// The movement input that is nearest to `input`, and runs into nobody. One who stands at the goal is not avoided.
pub(super) fn avoid(world: &mut World, pawn: PawnId, input: Vec3, goal: Vec3, seconds: f32) -> Vec3 {
    let (Some(own), Ok(here)) = (pawn.movement(world), world.position(pawn)) else { return input };
    let (centre, speed, size) = (here + Vec3::Y * own.height / 2.0, own.walk_speed, own.nav_agent());
    let mut nearest = SmallVec::<[(f32, ActorId, Vec3); MOST_NEIGHBOURS + 1]>::new();
    let mut pawns: Query = own.query(pawn);
    pawns.channels = Channels::PAWN;
    world.solids_around(centre, own.radius + RANGE, pawns, |actor, at| {
        let distance = at.distance_squared(centre);
        if (at.y - centre.y).abs() < own.height && nearest.get(MOST_NEIGHBOURS - 1).is_none_or(|last| distance < last.0)
        {
            nearest.insert(nearest.partition_point(|other| other.0 < distance), (distance, actor, at));
            nearest.truncate(MOST_NEIGHBOURS);
        }
    });
    let neighbours = nearest.into_iter().filter_map(|(_, actor, at)| {
        let other = PawnId(actor).movement(world).filter(|other| at.xz().distance(goal.xz()) > other.radius)?;
        // One who stands still will not give way.
        let avoidance_responsibility = (other.velocity() != Vec3::ZERO).into();
        let (position, velocity) = (flat(at - here), flat(other.velocity()));
        Some(Cow::Owned(Agent { position, velocity, radius: other.radius + MARGIN, avoidance_responsibility }))
    });
    let neighbours: SmallVec<[_; MOST_NEIGHBOURS]> = neighbours.collect();
    if neighbours.is_empty() || !speed.is_normal() {
        return input;
    }
    let (position, velocity) = (flat(Vec3::ZERO), flat(own.velocity()));
    let agent = Agent { position, velocity, radius: own.radius + MARGIN, avoidance_responsibility: 1.0 };
    let options = AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON, obstacle_time_horizon: HORIZON };
    let is_oncoming =
        |other: &&Cow<'_, Agent>| other.velocity.dot(flat(input)) < 0.0 && other.position.dot(flat(input)) > 0.0;
    // A little in any case, for one who stands right in the way.
    let lean = (LEAN * (0.2 + neighbours.iter().filter(is_oncoming).count() as f32)).min(MOST_LEAN);
    let wanted = Quat::from_rotation_y(-lean) * input * speed;
    let found = agent.compute_avoiding_velocity(&neighbours, &[], flat(wanted), speed.abs(), seconds, &options);
    let found = Vec3::new(found.x, 0.0, found.y);
    if lean < LEAN && found.distance_squared(wanted) < 1e-4 {
        return input;
    }
    let ahead = here + found * LOOK_AHEAD;
    let on_mesh = Navigation::with_mesh(world, size, None, |mesh| mesh.nearest(ahead, Reach::UNDERFOOT));
    on_mesh.map_or(found, |spot| (spot.point - here).with_y(0.0) / LOOK_AHEAD).clamp_length_max(speed.abs()) / speed
}
