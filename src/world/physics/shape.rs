use glam::Vec3;
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};

use crate::asset::{Aabb, Mesh, Topology};

/// A size that is not a positive number counts as this, in metres.
const SMALLEST: f32 = 1e-4;

fn positive(size: f32) -> f32 {
    if size.is_finite() { size.abs().max(SMALLEST) } else { SMALLEST }
}

/// What collides. It is cheap to clone, and can be made on any thread. A component's scale does not change it.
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

    /// A mesh's triangles, as a hollow surface, for what is not simulated. `None` if it has none.
    pub fn mesh(mesh: &Mesh, scale: Vec3) -> Option<Self> {
        let data = mesh.data();
        let sections = data.sections.iter().filter(|section| section.topology == Topology::Triangles);
        let indices = sections.flat_map(|section| {
            data.indices[section.indices.start as usize..section.indices.end as usize].as_chunks().0
        });
        let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        let shape = SharedShape::trimesh_with_flags(scaled(mesh, scale)?, indices.copied().collect(), flags).ok()?;
        shape.as_trimesh().is_some_and(|mesh| mesh.num_triangles() > 0).then_some(Self(shape))
    }

    /// The smallest convex solid around a mesh. `None` if that has no volume.
    pub fn hull(mesh: &Mesh, scale: Vec3) -> Option<Self> {
        let points = scaled(mesh, scale)?;
        let (corners, faces) = rapier3d::parry::transformation::try_convex_hull(&points).ok()?;
        SharedShape::convex_mesh(corners, &faces).map(Self)
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        let bounds = self.0.compute_local_aabb();
        Aabb::around([bounds.mins, bounds.maxs])
    }
}

fn scaled(mesh: &Mesh, scale: Vec3) -> Option<Vec<Vec3>> {
    mesh.data().positions.iter().map(|&position| Some(position * scale).filter(|scaled| scaled.is_finite())).collect()
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Shape({:?})", self.0.shape_type())
    }
}
