//! What navigation needs of the colliders: the triangles of the scenery, and the solids around a point.

use glam::Vec3;
use rapier3d::parry::{bounding_volume::Aabb as Bounds, shape::TypedShape};

use crate::{
    asset::Aabb,
    world::{ActorId, ComponentId, Query, World, physics::colliders::SceneryChange},
};

/// Round shapes become this many segments.
const SEGMENTS: u32 = 12;

impl World {
    /// The changes to the scenery since the last call. None are kept before the first.
    pub(crate) fn take_scenery_changes(&mut self) -> Vec<SceneryChange> {
        self.sync_colliders();
        self.collision.scenery_changes.replace(Vec::new()).unwrap_or_default()
    }

    /// Stops keeping them.
    pub(crate) fn forget_scenery_changes(&mut self) {
        self.collision.scenery_changes = None;
    }

    /// The triangles of the scenery that may reach into a box, as of the last sync. Their winding is not defined.
    pub(crate) fn scenery_triangles(&self, around: Aabb, is_left_out: impl Fn(ComponentId) -> bool) -> Vec<[Vec3; 3]> {
        let (bounds, mut triangles) = (Bounds::new(around.min, around.max), Vec::new());
        for key in self.collision.solids.intersect_aabb(&bounds) {
            let entry = &self.collision.entries[key as usize];
            if !entry.is_scenery() || is_left_out(entry.component) {
                continue;
            }
            let in_world = |corners: [Vec3; 3]| corners.map(|corner| entry.pose.transform_point(corner));
            let (points, indices) = match entry.collider.shape.0.as_typed_shape() {
                TypedShape::TriMesh(mesh) => {
                    // The box may be of any height, which would cover the whole of a tilted mesh.
                    let own =
                        mesh.aabb(&entry.pose).intersection(&bounds).map(|own| own.transform_by(&entry.pose.inverse()));
                    let near = own.iter().flat_map(|own| mesh.bvh().intersect_aabb(own));
                    triangles.extend(near.map(|index| in_world(*mesh.triangle(index).vertices())));
                    continue;
                }
                TypedShape::Cuboid(shape) => shape.to_trimesh(),
                TypedShape::ConvexPolyhedron(shape) => shape.to_trimesh(),
                TypedShape::Ball(shape) => shape.to_trimesh(SEGMENTS, SEGMENTS),
                TypedShape::Capsule(shape) => shape.to_trimesh(SEGMENTS, SEGMENTS),
                _ => continue,
            };
            triangles.extend(indices.into_iter().map(|corners| in_world(corners.map(|index| points[index as usize]))));
        }
        triangles
    }

    /// Likewise. A mesh is hollow, and has no inside.
    pub(crate) fn is_inside_scenery(&self, point: Vec3, is_left_out: impl Fn(ComponentId) -> bool) -> bool {
        let bounds = Bounds::new(point, point);
        let near = self.collision.solids.intersect_aabb(&bounds).map(|key| &self.collision.entries[key as usize]);
        let mut convex = near
            .filter(|entry| entry.is_scenery() && entry.collider.shape.0.is_convex() && !is_left_out(entry.component));
        convex.any(|entry| entry.collider.shape.0.contains_point(&entry.pose, point))
    }

    /// The actor and the centre of each solid whose centre is within this distance of a point, as of the last sync.
    pub(crate) fn solids_around(&self, point: Vec3, distance: f32, query: Query, mut visit: impl FnMut(ActorId, Vec3)) {
        for key in self.collision.solids.intersect_aabb(&Bounds::new(point - distance, point + distance)) {
            let entry = &self.collision.entries[key as usize];
            if query.accepts(entry.actor, entry.collider.channels)
                && entry.pose.translation.distance_squared(point) <= distance * distance
            {
                visit(entry.actor, entry.pose.translation);
            }
        }
    }
}
