//! A scene's decals. They have no instances: each view lists those that it sees in its light clusters.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};
use slab::Slab;

use super::is_shown_in;
use crate::{
    asset::{Decal, Sphere},
    render::{geometry::Origin, resources::TextureAtlas},
};

/// Twin of `Decal` in `shaders/material/decals.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuDecal {
    rows: [Vec4; 3],
    color: Vec4,
    emissive: Vec3,
    color_strength: f32,
    tiles: [u32; 3],
    roughness: f32,
    metallic: f32,
    min_cosine: f32,
    padding: [f32; 2],
}

/// The keys of a decal's textures.
pub type DecalTextures = [Option<u32>; 3];

pub struct PlacedDecal {
    pub(super) decal: Decal,
    pub(super) transform: Affine3A,
    pub(super) origin: Origin,
    pub(super) partition: u32,
    /// How many decals the scene had been given before it.
    pub(super) serial: u64,
    textures: DecalTextures,
}

impl PlacedDecal {
    /// Measured from a view's origin. A box with no volume covers nothing, and has a radius of 0.
    pub fn bounds(&self, view: &Origin) -> Sphere {
        let axes = self.transform.matrix3;
        let half_diagonal = (axes.x_axis.abs() + axes.y_axis.abs() + axes.z_axis.abs()).length() / 2.0;
        let radius = if axes.determinant().is_normal() { half_diagonal } else { 0.0 };
        Sphere::new(self.transform.translation + self.origin.minus(view), radius)
    }

    /// For a view with this origin, and an eye that is measured from it.
    pub fn for_gpu(&self, view: &Origin, eye: Vec3A, atlas: &TextureAtlas) -> GpuDecal {
        let Decal { color, emissive, color_strength, roughness, metallic, max_angle, .. } = self.decal;
        let translation = self.transform.translation + self.origin.minus(view) - eye;
        let box_from_relative = Mat4::from(Affine3A { translation, ..self.transform }.inverse());
        GpuDecal {
            rows: [0, 1, 2].map(|row| box_from_relative.row(row)),
            color,
            emissive,
            color_strength: color_strength.clamp(0.0, 1.0),
            tiles: self.textures.map(|key| atlas.packed_tile(key)),
            roughness: roughness.map_or(-1.0, |roughness| roughness.max(0.0)),
            metallic,
            min_cosine: max_angle.clamp(0.01, std::f32::consts::PI).cos(),
            padding: [0.0; 2],
        }
    }
}

#[derive(Default)]
pub struct Decals {
    pub(super) placed: Slab<PlacedDecal>,
    /// The keys from the lowest decal to the topmost, as of the last flush.
    stack: Vec<u32>,
    is_stack_stale: bool,
    added: u64,
    /// The textures that decals have let go of since the last flush.
    released: Vec<DecalTextures>,
}

impl Decals {
    /// Whether it has ever had one. Its pipelines then stay those for decals, so that none is built as they come and go.
    pub fn are_used(&self) -> bool {
        self.added > 0
    }

    /// Those that a view of this partition shows, from the lowest to the topmost.
    pub fn stacked(&self, partition: u32) -> impl Iterator<Item = &PlacedDecal> {
        let all = self.stack.iter().map(|&key| &self.placed[key as usize]);
        all.filter(move |decal| is_shown_in(partition, decal.partition))
    }

    pub(super) fn insert(&mut self, decal: Decal, textures: DecalTextures, transform: Affine3A) -> u32 {
        (self.added, self.is_stack_stale) = (self.added + 1, true);
        let (origin, serial) = (Origin::default(), self.added);
        self.placed.insert(PlacedDecal { decal, transform, origin, partition: 0, serial, textures }) as u32
    }

    pub(super) fn replace(&mut self, key: u32, decal: Decal, textures: DecalTextures) {
        let placed = &mut self.placed[key as usize];
        self.is_stack_stale |= placed.decal.order != decal.order;
        self.released.push(std::mem::replace(&mut placed.textures, textures));
        placed.decal = decal;
    }

    pub(super) fn remove(&mut self, key: u32) {
        self.released.push(self.placed.remove(key as usize).textures);
        self.is_stack_stale = true;
    }

    pub(super) fn flush(&mut self, release: impl FnMut(DecalTextures)) {
        self.released.drain(..).for_each(release);
        if std::mem::take(&mut self.is_stack_stale) {
            self.stack.clear();
            self.stack.extend(self.placed.iter().map(|(key, _)| key as u32));
            self.stack
                .sort_unstable_by_key(|&key| (self.placed[key as usize].decal.order, self.placed[key as usize].serial));
        }
    }
}
