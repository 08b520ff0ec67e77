//! Directions that stand for all the light around a scene: half of them spread evenly, half where the light is.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::environment::halve;
use crate::asset::Environment;

/// Fine enough that a sun's shadow is as soft as the occluder maps are coarse.
const GREATEST_WIDTH: u32 = 256;

/// An equirectangular picture of the light, with the running sum of its texels' chances.
pub(in crate::render) struct LightSampler {
    size: UVec2,
    radiance: Vec<Vec3>,
    sums: Vec<f64>,
}

pub(in crate::render) struct LightSample {
    pub direction: Vec3,
    pub radiance: Vec3,
    /// The chance for each unit of solid angle.
    pub density: f32,
}

impl LightSampler {
    pub fn new(environment: Option<&Environment>) -> Self {
        let (mut radiance, mut size) =
            environment.map_or((vec![Vec3::ZERO], UVec2::ONE), |one| (one.radiance().to_vec(), one.size()));
        while size.x > GREATEST_WIDTH {
            (radiance, size) = halve(&radiance, size);
        }
        let mut sampler = Self { size, radiance, sums: vec![0.0] };
        let brightness = |texel: usize| f64::from(sampler.radiance[texel].element_sum().max(0.0));
        let solid_angle = |texel: usize| f64::from(sampler.solid_angle(texel as u32 / size.x));
        let texels = 0..sampler.radiance.len();
        let mean =
            texels.clone().map(|texel| brightness(texel) * solid_angle(texel)).sum::<f64>() / f64::from(2.0 * TAU);
        let chances: Vec<_> = texels.map(|texel| (brightness(texel) + mean.max(1e-20)) * solid_angle(texel)).collect();
        for chance in chances {
            sampler.sums.push(sampler.sums[sampler.sums.len() - 1] + chance);
        }
        sampler
    }

    /// The cosine of the angle from +Y at the top of a row.
    fn height(&self, row: u32) -> f32 {
        (row as f32 / self.size.y as f32 * PI).cos()
    }

    fn solid_angle(&self, row: u32) -> f32 {
        (self.height(row) - self.height(row + 1)) * TAU / self.size.x as f32
    }

    /// Points that are spread evenly over the unit square give directions that are spread evenly by their chances.
    pub fn sample(&self, point: Vec2) -> LightSample {
        let (width, count) = (self.size.x as usize, self.radiance.len());
        // The texel at a share of a range's chances, and how far into a stretch of this length around it that is.
        let find = |from: usize, to: usize, share: f32, stretch: usize| {
            let sum = self.sums[from] + (self.sums[to] - self.sums[from]) * f64::from(share);
            let first = (from + self.sums[from + 1..to].partition_point(|&end| end <= sum)) / stretch * stretch;
            (first, ((sum - self.sums[first]) / (self.sums[first + stretch] - self.sums[first])) as f32)
        };
        let (row_start, down) = find(0, count, point.y, width);
        let (texel, along) = find(row_start, row_start + width, point.x, 1);
        let row = (row_start / width) as u32;
        let y = self.height(row) + (self.height(row + 1) - self.height(row)) * down;
        let around = Vec2::from_angle((((texel - row_start) as f32 + along) / width as f32 - 0.5) * TAU)
            * (1.0 - y * y).max(0.0).sqrt();
        let chance = (self.sums[texel + 1] - self.sums[texel]) / self.sums[count];
        LightSample {
            direction: Vec3::new(around.x, y, around.y),
            radiance: self.radiance[texel].max(Vec3::ZERO),
            density: chance as f32 / self.solid_angle(row),
        }
    }
}
