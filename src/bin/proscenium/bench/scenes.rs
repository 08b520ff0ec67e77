//! Where the workloads put things, and how they look. `docs/performance.md` says the same in words.

use std::{f32::consts::FRAC_PI_8, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Light, Material, Mesh, Transform, color, shapes},
    command::{SceneId, ToneMapping, View},
    glam::{UVec2, Vec3},
};

use super::api::Placed;

pub const PITCH: f32 = 2.0;
pub const MATERIALS: usize = 16;

/// Cells in rows along X, then Y, then Z, or on the ground, centred on the origin.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: u32,
}

impl Grid {
    /// The smallest that has `n` cells in this many dimensions.
    pub fn holding(n: usize, dimensions: u32) -> Self {
        Self { side: (1u32..).find(|&side| u64::from(side).pow(dimensions) >= n as u64).unwrap_or(u32::MAX) }
    }

    pub fn width(self) -> f32 {
        self.side as f32 * PITCH
    }

    fn centred(self, cell: u32) -> f32 {
        (cell as f32 - (self.side - 1) as f32 / 2.0) * PITCH
    }

    pub fn cell(self, i: usize) -> Vec3 {
        let (i, side) = (i as u32, self.side);
        Vec3::new(self.centred(i % side), self.centred(i / side % side), self.centred(i / side / side))
    }

    pub fn ground_cell(self, i: usize) -> Vec3 {
        Vec3::new(self.centred(i as u32 % self.side), 0.0, self.centred(i as u32 / self.side))
    }

    pub fn cube(self, i: usize) -> Placed {
        (i % MATERIALS, cube_at(self.cell(i)))
    }

    /// Where the grid's bounding sphere just fits the vertical field of view.
    pub fn eye(self) -> Vec3 {
        Vec3::new(0.5, 0.4, 1.0).normalize() * self.width() / 2.0 * 3f32.sqrt() / FRAC_PI_8.sin()
    }

    /// Where a square on the ground is wholly in a 16:9 view.
    pub fn eye_over_ground(self) -> Vec3 {
        Vec3::new(0.0, 0.9, 0.9) * self.width()
    }
}

pub fn cube_at(translation: Vec3) -> Transform {
    Transform::from_translation(translation).with_scale(Vec3::splat(0.5))
}

/// How far a moving cube is from its home.
pub fn lift(frame: u32) -> Vec3 {
    Vec3::Y * 0.25 * (frame as f32 * 0.1).sin()
}

pub fn unit_cube() -> Result<Arc<Mesh>> {
    Ok(Mesh::new(shapes::cuboid(Vec3::ONE))?)
}

/// The `index`th of `count` colours around the wheel.
pub fn material(index: usize, count: usize) -> Arc<Material> {
    Arc::new(Material::new(color::hsl(index as f32 * 360.0 / count as f32, 0.7, 0.5)))
}

pub fn sun() -> (Light, Transform) {
    (Light::directional(Vec3::ONE, 3000.0), Transform::IDENTITY.looking_along(Vec3::new(-0.3, -1.0, -0.6)))
}

/// No MSAA, shadows or tone mapping, always the finest level of detail, and an exposure value of 9.7.
pub fn view(scene: SceneId, size: UVec2) -> View {
    let mut view = View::new(scene, size, Transform::IDENTITY);
    (view.msaa, view.shadows, view.tone_mapping, view.lod_scale) = (false, false, ToneMapping::None, f32::INFINITY);
    (view.ambient, view.exposure) = (Vec3::splat(80.0), 1.0 / (1.2 * 9.7f32.exp2()));
    view
}
