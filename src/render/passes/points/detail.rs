//! Choosing how many points of each leaf a camera draws.
//!
//! Each leaf in view gets the grid whose cells its points just cover on screen. While the sum is past the budget, all take the
//! next coarser grid, and their points grow to match.

use glam::{Affine3A, Vec3, Vec3A};

use crate::{
    asset::{Aabb, DrawSize, LEVELS, Sphere},
    command::PAGE_POINTS,
    render::{scene::Leaf, view::Camera},
};

/// A disc covers the cell that it is in if that is this share of its diameter.
const CELL_OF_DIAMETER: f32 = 0.7;
/// A point may lie anywhere in its cell. Without this, about one pixel in 200 would be a hole.
const THINNED_GROWTH: f32 = 1.3;
/// The budget for each pixel of a picture, and the least for a small one.
const POINTS_A_PIXEL: f32 = 1.0;
const LEAST_BUDGET: f32 = 65_536.0;

/// A leaf that a camera sees.
pub(super) struct SeenLeaf {
    /// Among those that the camera shows.
    pub cloud: usize,
    pub leaf: usize,
    /// From the camera's origin.
    pub sphere: Sphere,
    /// In pixels, where it is nearest.
    diameter: f32,
    /// The level that it needs, and the count of each.
    level: i32,
    counts: [u16; LEVELS],
    all: u32,
}

impl SeenLeaf {
    /// `transform` leads to the space of the camera's origin.
    pub fn of(
        camera: &Camera,
        transform: &Affine3A,
        size: DrawSize,
        place: (usize, usize),
        leaf: &Leaf,
    ) -> Option<Self> {
        let (data, cull) = (leaf.data(), &camera.cull);
        let Aabb { min, max } = data.bounds;
        let sphere = Sphere::new(data.bounds.center().into(), data.bounds.radius()).transformed(transform);
        let pixel_at = |depth: f32| {
            let size = 2.0 * camera.half_extent.y * camera.supersampling as f32 / cull.size.y as f32;
            if cull.has_perspective { size * depth.max(camera.near) } else { size }
        };
        let depth = (sphere.center() - camera.eye()).dot(cull.forward);
        let farthest_pixel = pixel_at(depth + sphere.radius());
        let padded = sphere.padded((size.in_pixels(farthest_pixel) / 2.0 + 4.0) * farthest_pixel);
        if !cull.frustum.intersects(padded) {
            return None;
        }
        let forward: Vec3 = (transform.matrix3.transpose() * cull.forward).into();
        let pixel = pixel_at(depth - forward.abs().dot(max - min) / 2.0);
        let diameter = size.in_pixels(pixel).max(1.0);
        let stretch = Vec3A::new(transform.x_axis.length(), transform.y_axis.length(), transform.z_axis.length());
        let cells = (max - min).max_element() * stretch.max_element() / (pixel * diameter * CELL_OF_DIAMETER);
        let level = (3.0 * cells.log2()).ceil().clamp(0.0, 200.0) as i32;
        let (counts, all) = (data.level_counts, data.points.len() as u32);
        Some(Self { cloud: place.0, leaf: place.1, sphere: padded, diameter, level, counts, all })
    }

    /// With this many levels less than it needs.
    pub fn count(&self, coarsening: i32) -> u32 {
        self.counts.get((self.level - coarsening).max(0) as usize).map_or(self.all, |&count| self.all.min(count.into()))
    }

    /// In pixels of the picture. It is 0 for a leaf that is drawn about whole, since its gaps are then its own.
    pub fn least_diameter(&self, coarsening: i32) -> f32 {
        let is_thinned = self.count(coarsening) * 4 < self.all * 3;
        if is_thinned { self.diameter.min(8.0) * THINNED_GROWTH * (coarsening as f32 / 3.0).exp2() } else { 0.0 }
    }
}

/// How many levels less than they need the leaves get. It is negative if they are drawn finer.
pub(super) fn coarsening(leaves: &[SeenLeaf], pixels: f32, lod_scale: f32, most_pages: usize) -> i32 {
    let budget = (pixels * POINTS_A_PIXEL).max(LEAST_BUDGET) * lod_scale * lod_scale;
    let fits = |coarsening: i32, budget: f32| {
        let counts = leaves.iter().map(|leaf| leaf.count(coarsening));
        let (points, pages) =
            counts.fold((0, 0), |sum, count| (sum.0 + u64::from(count), sum.1 + count.div_ceil(PAGE_POINTS) as usize));
        points as f32 <= budget && pages <= most_pages
    };
    let whole = -(LEVELS as i32);
    if fits(whole, LEAST_BUDGET.min(budget)) {
        return whole;
    }
    let finest = (-3.0 * lod_scale.log2()).round().clamp(whole as f32, 0.0) as i32;
    (finest..200).find(|&coarsening| fits(coarsening, budget)).unwrap_or(200)
}
