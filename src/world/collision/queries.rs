//! Casts, and searches for room.

use glam::{Vec2, Vec3};
use rapier3d::{
    math::Pose,
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        query::{self, Contact, Ray, ShapeCastOptions, details::closest_points_segment_segment_with_locations},
    },
};

use crate::{
    asset::Transform,
    world::{
        ActorId, Channels, Impact, Shape, World,
        physics::{
            capsule_casts::CapsuleCast,
            colliders::{Collision, Entry},
            limits,
        },
    },
};

/// Shapes that overlap by less than this only touch, as one does that stands on a floor. In metres.
const TOUCHING: f32 = 0.005;

/// Which solids a cast or a search minds. The default is all.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query {
    /// Their kinds.
    pub channels: Channels,
    /// An actor whose own do not count.
    pub ignored: Option<ActorId>,
    /// Those with any of these kinds do not count, whatever others they have.
    pub excluded: Channels,
}

impl Default for Query {
    fn default() -> Self {
        Self::of(Channels::ALL)
    }
}

impl Query {
    /// Those of these kinds.
    pub fn of(channels: Channels) -> Self {
        Self { channels, ignored: None, excluded: Channels::NONE }
    }

    /// Sets [`Self::ignored`].
    #[must_use]
    pub fn ignoring(self, actor: impl Into<ActorId>) -> Self {
        Self { ignored: Some(actor.into()), ..self }
    }

    /// Adds to [`Self::excluded`].
    #[must_use]
    pub fn excluding(self, channels: Channels) -> Self {
        Self { excluded: self.excluded | channels, ..self }
    }

    pub(crate) fn accepts(&self, actor: ActorId, channels: Channels) -> bool {
        self.channels.meets(channels) && !self.excluded.meets(channels) && self.ignored != Some(actor)
    }

    fn minds(&self, entry: &Entry) -> bool {
        self.accepts(entry.actor, entry.collider.channels)
    }
}

/// `None` if the shape or its place is past the limits.
fn pose_of(shape: &Shape, transform: Transform) -> Option<Pose> {
    limits::pose_of(transform.with_scale(Vec3::ONE)).ok().filter(|_| shape.is_within_limits(Vec3::ONE))
}

impl Collision {
    /// By their boxes in the tree, which have a margin.
    fn solids_near<'a>(&'a self, bounds: &'a Aabb, query: Query) -> impl Iterator<Item = &'a Entry> {
        self.solids
            .intersect_aabb(bounds)
            .map(|key| &self.entries[key as usize])
            .filter(move |entry| query.minds(entry))
    }

    fn solids_in<'a>(&'a self, bounds: &'a Aabb, query: Query) -> impl Iterator<Item = &'a Entry> {
        self.solids_near(bounds, query)
            .filter(|entry| entry.collider.shape.0.compute_aabb(&entry.pose).intersects(bounds))
    }
}

impl World {
    /// The first solid on the way from one point to another. A ray that starts inside one hits it at once.
    pub fn cast_ray(&mut self, from: Vec3, to: Vec3, query: Query) -> Option<Impact> {
        self.sync_colliders();
        self.ray(from, to, query)
    }

    /// The first solid that a shape meets when it is moved in a straight line.
    pub fn cast_shape(&mut self, shape: &Shape, from: Transform, to: Vec3, query: Query) -> Option<Impact> {
        self.sync_colliders();
        self.sweep(shape, from, to - from.translation, 0.0, query)
    }

    /// The actors whose solids a shape would be inside of. Touching does not count.
    pub fn blockers(&mut self, shape: &Shape, at: Transform, query: Query) -> Vec<ActorId> {
        self.sync_colliders();
        let mut actors: Vec<_> =
            self.contacts(shape, at, -TOUCHING, query).into_iter().map(|found| found.actor).collect();
        actors.dedup();
        actors
    }

    /// The place itself if a shape fits there, else one within about two of its widths where it does, with no wall
    /// between the two.
    pub fn find_free_place(&mut self, shape: &Shape, at: Transform, query: Query) -> Option<Vec3> {
        self.sync_colliders();
        pose_of(shape, at)?;
        let (size, home) = (shape.bounds().max - shape.bounds().min, at.translation);
        let is_free =
            |place: Vec3| self.contacts(shape, Transform { translation: place, ..at }, -TOUCHING, query).is_empty();
        // What it starts inside of is not in the way.
        let is_reached = |place: Vec3| {
            let walls = Query { channels: Channels(query.channels.0 & Channels::WORLD.0), ..query };
            self.ray(home, place, walls).is_none_or(|impact| impact.distance == 0.0)
        };
        let ring = |widths: f32| {
            (0..8).map(move |step| {
                Vec2::from_angle(step as f32 * std::f32::consts::FRAC_PI_4) * size.x.max(size.z) * widths
            })
        };
        let lifts = [0.0, 0.1, 0.25, 0.55].map(|share| Vec3::Y * size.y * share);
        let around = [0.55, 1.1, 2.2].into_iter().flat_map(ring).map(|step| Vec3::new(step.x, 0.0, step.y));
        let offsets = lifts.into_iter().chain(around.flat_map(|step| [step, step + lifts[2]]));
        offsets.map(|offset| home + offset).find(|&place| is_free(place) && is_reached(place))
    }

    /// As of the last sync, like the three below.
    pub(crate) fn ray(&self, from: Vec3, to: Vec3, query: Query) -> Option<Impact> {
        let from = Some(from).filter(|&from| limits::is_in_range(from))?;
        let (ray, length) = (Ray::new(from, (to - from).try_normalize()?), from.distance(to));
        let cast = |key: u32, most: f32| {
            let entry = Some(&self.collision.entries[key as usize]).filter(|entry| query.minds(entry))?;
            entry.collider.shape.0.cast_ray_and_get_normal(&entry.pose, &ray, most, true)
        };
        let (key, _) =
            self.collision.solids.cast_ray(&ray, length, |key, most| Some(cast(key, most)?.time_of_impact))?;
        let (found, entry) = (cast(key, length)?, &self.collision.entries[key as usize]);
        let normal = found.normal.normalize_or(-ray.dir);
        Some(Impact {
            actor: entry.actor,
            component: entry.component,
            point: ray.point_at(found.time_of_impact),
            normal: if normal.dot(ray.dir) > 0.0 { -normal } else { normal },
            distance: found.time_of_impact,
        })
    }

    /// It stops `skin` short of what it meets.
    pub(crate) fn sweep(&self, shape: &Shape, from: Transform, step: Vec3, skin: f32, query: Query) -> Option<Impact> {
        let (pose, direction) = (pose_of(shape, from)?, step.try_normalize()?);
        let start = shape.0.compute_aabb(&pose).loosened(skin);
        let bounds = start.merged(&Aabb::new(start.mins + step, start.maxs + step));
        let mut options = ShapeCastOptions {
            max_time_of_impact: step.length(),
            target_distance: skin,
            stop_at_penetration: true,
            compute_impact_geometry_on_penetration: true,
        };
        let (mut first, of_capsule) = (None, CapsuleCast::new(shape, &pose, direction, skin));
        for entry in self.collision.solids_near(&bounds, query) {
            let (other, at) = (&entry.collider.shape, &entry.pose);
            let in_general = || {
                other.0.compute_aabb(at).intersects(&bounds).then_some(())?;
                let found =
                    query::cast_shapes(at, Vec3::ZERO, &*other.0, &pose, direction, &*shape.0, options).ok()??;
                let normal = (at.rotation * found.normal1).normalize_or(-direction);
                Some((found.time_of_impact, at.transform_point(found.witness1), normal))
            };
            let in_closed_form =
                of_capsule.as_ref().and_then(|cast| cast.against(other, at, options.max_time_of_impact));
            if let Some((distance, point, normal)) = in_closed_form.unwrap_or_else(in_general) {
                options.max_time_of_impact = distance;
                first = Some(Impact { actor: entry.actor, component: entry.component, point, normal, distance });
            }
        }
        first
    }

    /// The solids that are nearer to a shape than `reach`. A distance below 0 is a depth.
    pub(crate) fn contacts(
        &self,
        shape: &Shape,
        at: Transform,
        reach: f32,
        query: Query,
    ) -> smallvec::SmallVec<[Impact; 4]> {
        let (Some(pose), prediction) = (pose_of(shape, at), reach.max(0.0)) else { return Default::default() };
        let bounds = shape.0.compute_aabb(&pose).loosened(prediction);
        let contacts = self.collision.solids_in(&bounds, query).filter_map(|entry| {
            let found = contact((&entry.pose, &entry.collider.shape), (&pose, shape), prediction)?;
            let (actor, component) = (entry.actor, entry.component);
            Some(Impact { actor, component, point: found.point1, normal: found.normal1, distance: found.dist })
        });
        contacts.filter(|contact| contact.distance < reach).collect()
    }

    #[cfg(feature = "gameplay")]
    pub(crate) fn is_water_at(&self, point: Vec3) -> bool {
        let bounds = Aabb::new(point, point);
        let mut near = self.collision.triggers.intersect_aabb(&bounds).map(|key| &self.collision.entries[key as usize]);
        near.any(|entry| entry.collider.is_water && entry.collider.shape.0.contains_point(&entry.pose, point))
    }
}

/// Two shapes with one axis have no one way out of each other, and parry's general method then finds no contact at all.
fn contact((first_at, first): (&Pose, &Shape), (second_at, second): (&Pose, &Shape), reach: f32) -> Option<Contact> {
    let Some((first, second)) = first.0.as_capsule().zip(second.0.as_capsule()) else {
        let is_aligned = (first_at.translation - second_at.translation).with_y(0.0).length() < 1e-3;
        let nudged = if is_aligned { second_at.append_translation(Vec3::new(2e-3, 0.0, 1e-3)) } else { *second_at };
        return query::contact(first_at, &*first.0, &nudged, &*second.0, reach).ok()?;
    };
    let axes = [first.segment.transformed(first_at), second.segment.transformed(second_at)];
    let nearest = closest_points_segment_segment_with_locations(&Pose::IDENTITY, &axes[0], &axes[1]);
    let (from, to) = (axes[0].point_at(&nearest.0), axes[1].point_at(&nearest.1));
    let (normal, distance) = ((to - from).normalize_or(Vec3::X), from.distance(to) - first.radius - second.radius);
    Some(Contact::new(from + normal * first.radius, to - normal * second.radius, normal, -normal, distance))
}

impl World {
    /// The actors that an actor's colliders overlapped when physics last ran: once for each pair of colliders.
    pub fn overlapping(&self, actor: ActorId) -> impl Iterator<Item = ActorId> {
        let entries = &self.collision.entries;
        let own = self.components(actor).filter_map(|component| self.collider_key(component.0.index));
        own.flat_map(|key| entries[key as usize].overlaps.iter()).map(|other| entries[other as usize].actor)
    }
}
