use glam::Vec3;
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};

use super::limits::{MOST_REACH, TOO_LARGE};
use crate::asset::{Aabb, Mesh, Topology};

/// A size that is not a positive number counts as this, in metres.
const SMALLEST: f32 = 1e-4;
/// Scales that differ by a smaller share than this count as the same.
pub(in crate::world) const SAME_SCALE: f32 = 1e-4;

fn positive(size: f32) -> f32 {
    if size.is_finite() { size.abs().max(SMALLEST) } else { SMALLEST }
}

/// What collides. It is cheap to clone, and can be made on any thread. A component's scale changes it only
/// if its collider [follows the scale](super::Collider::follows_scale).
///
/// A shape may reach 500 km from its origin. A collider with a larger one is refused, and a cast of one hits nothing.
#[derive(Clone)]
pub struct Shape(pub(in crate::world) SharedShape);

impl Shape {
    /// A box of this size, around the origin.
    pub fn cuboid(size: Vec3) -> Self {
        let half = size.map(positive) / 2.0;
        Self(SharedShape::cuboid(half.x, half.y, half.z))
    }

    /// A ball around the origin.
    pub fn sphere(radius: f32) -> Self {
        Self(SharedShape::ball(positive(radius)))
    }

    /// Upright around the origin. The height includes its round ends.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self(SharedShape::capsule_y(positive((height / 2.0 - radius).max(0.0)), positive(radius)))
    }

    /// A mesh's triangles, as a hollow surface, for what is not simulated. `None` if it has none, or is
    /// too large.
    pub fn mesh(mesh: &Mesh, scale: Vec3) -> Option<Self> {
        let data = mesh.data();
        let sections = data.sections.iter().filter(|section| section.topology == Topology::Triangles);
        let indices = sections.flat_map(|section| {
            data.indices[section.indices.start as usize..section.indices.end as usize].as_chunks().0
        });
        Self::of_triangles(scaled(&data.positions, scale)?, indices.copied().collect())
    }

    fn of_triangles(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Self> {
        // Without the fix, a sliding body catches on the edges between flat triangles.
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        let shape = SharedShape::trimesh_with_flags(points, triangles, flags).ok()?;
        shape.as_trimesh().is_some_and(|mesh| mesh.num_triangles() > 0).then_some(Self(shape))
    }

    /// The smallest convex solid around a mesh. `None` if that has no volume, or is too large.
    pub fn hull(mesh: &Mesh, scale: Vec3) -> Option<Self> {
        Self::around(&scaled(&mesh.data().positions, scale)?)
    }

    fn around(points: &[Vec3]) -> Option<Self> {
        let (corners, faces) = rapier3d::parry::transformation::try_convex_hull(points).ok()?;
        SharedShape::convex_mesh(corners, &faces).map(Self)
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        let bounds = self.0.compute_local_aabb();
        Aabb::around([bounds.mins, bounds.maxs])
    }

    /// How far along a ray it is first met, and its normal there. The ray is in its own space, with a unit direction.
    #[cfg(feature = "gameplay")]
    pub(crate) fn cast_ray(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        let found =
            self.0.cast_local_ray_and_get_normal(&rapier3d::prelude::Ray::new(from, direction), length, true)?;
        Some((found.time_of_impact, found.normal.normalize_or(-direction)))
    }

    /// Of a point in its own space. It is 0 inside.
    #[cfg(feature = "gameplay")]
    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        self.0.distance_to_local_point(point, true)
    }

    pub(crate) fn is_within_limits(&self, scale: Vec3) -> bool {
        let bounds = self.0.compute_local_aabb();
        (bounds.mins.abs().max(bounds.maxs.abs()) * scale.abs()).cmple(Vec3::splat(MOST_REACH)).all()
    }

    /// The shape at a component's scale, or the reason for refusing it. An unevenly scaled sphere or capsule becomes a hull.
    pub(in crate::world) fn at_scale(&self, scale: Vec3) -> Result<Self, &'static str> {
        const SUBDIVISIONS: u32 = 16;
        if !self.is_within_limits(scale) {
            return Err(TOO_LARGE);
        }
        let size = scale.abs().max((SMALLEST / self.0.compute_local_aabb().half_extents()).min(Vec3::ONE));
        let mirrored = size.copysign(scale);
        let resized = if scale.abs_diff_eq(Vec3::ONE, SAME_SCALE) {
            Some(self.clone())
        } else if let Some(mesh) = self.0.as_trimesh() {
            scaled(mesh.vertices(), mirrored).and_then(|points| Self::of_triangles(points, mesh.indices().into()))
        } else if let Some(hull) = self.0.as_convex_polyhedron() {
            scaled(hull.points(), mirrored).and_then(|points| Self::around(&points))
        } else {
            // A scale that comes out of a matrix is never exactly even.
            let is_even = size.max_element() <= size.min_element() * (1.0 + SAME_SCALE);
            let size = if is_even { Vec3::splat(size.x) } else { size };
            self.0.scale_dyn(size, SUBDIVISIONS).map(|shape| Self(SharedShape(shape.into())))
        };
        resized.ok_or("its scale leaves its shape no size")
    }
}

/// `None` if a point is past the limit.
fn scaled(points: &[Vec3], scale: Vec3) -> Option<Vec<Vec3>> {
    let is_near = |point: &Vec3| point.abs().cmple(Vec3::splat(MOST_REACH)).all();
    points.iter().map(|&point| Some(point * scale).filter(is_near)).collect()
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Shape({:?})", self.0.shape_type())
    }
}
