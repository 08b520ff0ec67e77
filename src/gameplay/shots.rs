//! Lag compensation. The shooter's machine traces a shot, and the server checks it against the past.
//!
//! A client extrapolates and smooths other actors, so what it saw is never quite a state that the server had. A shot
//! therefore names the spot of the hit shape that it struck, and the server asks whether that spot passed close by then.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    NetworkManager,
    hit_shape::{HitShape, HitShapes, pose_of},
};
use crate::{
    asset::nearest_on_segment,
    world::{ActorId, Channels, ComponentId, Impact, Query, World},
};

/// A client sees an actor up to this many seconds behind its clock, from smoothing and lost updates, and this many ahead.
const MOST_BEHIND: f64 = 0.25;
const MOST_AHEAD: f64 = 0.1;
/// A spot that moves farther than this between two frames, in metres, was teleported, and never was in between.
const LONGEST_STRIDE: f32 = 3.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Claim {
    actor: ActorId,
    /// Among the actor's hit shapes.
    index: u8,
    /// In the shape's own space.
    spot: [f32; 3],
    distance: f32,
}

/// A ray as its shooter saw it. Send it to the server in a call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shot {
    from: [f32; 3],
    to: [f32; 3],
    /// The server's time in what the shooter saw.
    time: f64,
    claim: Option<Claim>,
}

impl Shot {
    /// Where it started. On the server, check that this is near the shooter.
    pub fn start(&self) -> Vec3 {
        self.from.into()
    }

    /// Where it ends if it hits nothing. On the server, check that this is within the weapon's range.
    pub fn end(&self) -> Vec3 {
        self.to.into()
    }
}

fn hit_shapes(world: &World, actor: ActorId) -> impl Iterator<Item = (ComponentId, &HitShape)> {
    world.components(actor).filter_map(|id| Some((id, world.component::<HitShape>(id).ok()?)))
}

impl World {
    /// Casts a ray at the [`HitShape`]s and the solids as this machine sees them, and returns the first impact, for
    /// effects. The capsules of characters do not count. It visits every hit shape.
    pub fn trace_shot(&mut self, from: Vec3, to: Vec3, query: Query) -> (Shot, Option<Impact>) {
        let solid = self.cast_ray(from, to, query.excluding(Channels::PAWN));
        let (direction, length) =
            ((to - from).try_normalize(), solid.map_or(from.distance(to), |solid| solid.distance));
        let cast = |&component: &ComponentId| {
            let (own, actor) = (self.component::<HitShape>(component).ok()?, self.actor_of(component)?);
            let (pose, direction) =
                pose_of(self, component).filter(|_| query.accepts(actor, own.channels)).zip(direction)?;
            let inverse = pose.inverse();
            let (distance, normal) =
                own.shape.cast_ray(inverse.transform_point3(from), inverse.transform_vector3(direction), length)?;
            let (point, normal) = (from + direction * distance, pose.transform_vector3(normal));
            Some((Impact { actor, component, point, normal, distance }, inverse.transform_point3(point)))
        };
        let all = self.resource::<HitShapes>().into_iter().flat_map(|shapes| &shapes.0);
        let first = all.filter_map(cast).min_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        let claim = first.and_then(|(Impact { actor, component, distance, .. }, spot)| {
            let index = hit_shapes(self, actor).position(|(id, _)| id == component)?.try_into().ok()?;
            Some(Claim { actor, index, spot: spot.into(), distance })
        });
        let shot = Shot { from: from.into(), to: to.into(), time: self.seen_server_time(), claim };
        (shot, first.map(|(impact, _)| impact).or(solid))
    }

    /// On the server: what a shot has hit. Give it the query that the shooter used.
    ///
    /// The hit shape that the shooter struck is rewound to the time that the shooter saw, within the limits of the
    /// [`NetworkManager`]. If it was there, and no solid is in the way now, it is hit. Otherwise the first solid is.
    pub fn confirm_shot(&mut self, shot: &Shot, query: Query) -> Option<Impact> {
        let (from, to, limits) = (shot.start(), shot.end(), NetworkManager::of(self));
        let direction = (to - from).try_normalize()?;
        let solid = self.cast_ray(from, to, query.excluding(Channels::PAWN));
        let reach = solid.map_or(from.distance(to), |solid| solid.distance);
        let confirm = |Claim { actor, index, spot, distance }| {
            let (component, own) = hit_shapes(self, actor).nth(index.into())?;
            let (spot, point) = (Some(Vec3::from(spot)).filter(|spot| spot.is_finite())?, from + direction * distance);
            let is_possible = (0.0..=reach).contains(&distance)
                && self.is_registered(component)
                && query.accepts(actor, own.channels)
                && own.shape.distance_to(spot) < 0.01;
            let poses = own.history.iter().copied().chain(pose_of(self, component).map(|pose| (self.time(), pose)));
            let seen = (shot.time.min(self.time()) - MOST_BEHIND)..=(shot.time + MOST_AHEAD);
            let poses = poses.filter(|(time, _)| seen.contains(time)).map(|(_, pose)| pose);
            (is_possible && nearest_approach(poses, spot, point) <= limits.shot_tolerance).then_some(Impact {
                actor,
                component,
                point,
                normal: -direction,
                distance,
            })
        };
        shot.claim.and_then(confirm).or(solid)
    }
}

/// How close a spot of a shape came to a point as the shape went through these poses.
fn nearest_approach(poses: impl Iterator<Item = Affine3A>, spot: Vec3, point: Vec3) -> f32 {
    let mut last = None;
    let distances = poses.map(|pose| {
        let to = pose.transform_point3(spot);
        let from = last.replace(to).filter(|from: &Vec3| from.distance(to) < LONGEST_STRIDE).unwrap_or(to);
        point.distance(nearest_on_segment([from, to], point))
    });
    distances.fold(f32::INFINITY, f32::min)
}
