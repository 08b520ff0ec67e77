//! Where a scene's things are, for framing them and for fitting a sun's shadows to them.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use proscenium::{
    asset::{Aabb, Mesh},
    glam::{DVec3, Vec3},
};

/// The least and the greatest corner of a box.
pub type Corners = [DVec3; 2];

pub fn union(boxes: impl Iterator<Item = Corners>) -> Option<Corners> {
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The bounds of the meshes whose positions have been updated, by their addresses.
#[derive(Default)]
pub struct MeshBounds(HashMap<usize, (Weak<Mesh>, Aabb)>);

impl MeshBounds {
    pub fn update(&mut self, mesh: &Arc<Mesh>, positions: &[Vec3]) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        }
        self.0.insert(Arc::as_ptr(mesh).addr(), (Arc::downgrade(mesh), Aabb::around(positions.iter().copied())));
    }

    pub fn of(&self, mesh: &Arc<Mesh>) -> Aabb {
        self.0.get(&Arc::as_ptr(mesh).addr()).map_or(mesh.bounds(), |(_, bounds)| *bounds)
    }
}

/// The distances from these eyes within which all of a box lies.
///
/// The end is rounded up to a power of two, so that shadows keep their texels while things move.
pub fn shadow_range([least, greatest]: Corners, eyes: impl Iterator<Item = DVec3>) -> Range<f32> {
    let farthest = eyes.map(|eye| (eye - least).abs().max((eye - greatest).abs()).length()).fold(1e-3, f64::max);
    // Shadows fade out over the last twentieth of the range.
    0.0..(farthest * 1.1).min(1e9).log2().ceil().exp2() as f32
}
