//! Importance sampling of an environment: half of the samples are uniform, and half follow its radiance.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::equirect::halve;
use crate::asset::Environment;

/// Fine enough that a sun's shadow is as soft as the reflective shadow maps are coarse.
const MAX_WIDTH: u32 = 256;

/// An equirectangular radiance map with its CDF, for importance sampling.
pub struct LightSampler {
    size: UVec2,
    radiance: Vec<Vec3>,
    cdf: Vec<f64>,
}

pub struct LightSample {
    pub direction: Vec3,
    pub radiance: Vec3,
    /// The probability density over solid angle.
    pub density: f32,
}

impl LightSampler {
    pub fn new(environment: Option<&Environment>) -> Self {
        let (mut radiance, mut size) =
            environment.map_or((vec![Vec3::ZERO], UVec2::ONE), |one| (one.radiance().to_vec(), one.size()));
        while size.x > MAX_WIDTH {
            (radiance, size) = halve(&radiance, size);
        }
        let mut sampler = Self { size, radiance, cdf: vec![0.0] };
        let brightness = |texel: usize| f64::from(sampler.radiance[texel].element_sum().max(0.0));
        let solid_angle = |texel: usize| f64::from(sampler.solid_angle(texel as u32 / size.x));
        let texels = 0..sampler.radiance.len();
        let mean =
            texels.clone().map(|texel| brightness(texel) * solid_angle(texel)).sum::<f64>() / f64::from(2.0 * TAU);
        let weights: Vec<_> = texels.map(|texel| (brightness(texel) + mean.max(1e-20)) * solid_angle(texel)).collect();
        for weight in weights {
            sampler.cdf.push(sampler.cdf[sampler.cdf.len() - 1] + weight);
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

    /// Maps a point of the unit square to a direction by inverting the CDF, which keeps a stratified set stratified.
    pub fn sample(&self, point: Vec2) -> LightSample {
        let (width, count) = (self.size.x as usize, self.radiance.len());
        // Inverts the CDF over a range of texels. Returns the start of the row or texel found, and the fraction into it.
        let find = |from: usize, to: usize, share: f32, stretch: usize| {
            let sum = self.cdf[from] + (self.cdf[to] - self.cdf[from]) * f64::from(share);
            let first = (from + self.cdf[from + 1..to].partition_point(|&end| end <= sum)) / stretch * stretch;
            (first, ((sum - self.cdf[first]) / (self.cdf[first + stretch] - self.cdf[first])) as f32)
        };
        let (row_start, down) = find(0, count, point.y, width);
        let (texel, along) = find(row_start, row_start + width, point.x, 1);
        let row = (row_start / width) as u32;
        let y = self.height(row) + (self.height(row + 1) - self.height(row)) * down;
        let around = Vec2::from_angle((((texel - row_start) as f32 + along) / width as f32 - 0.5) * TAU)
            * (1.0 - y * y).max(0.0).sqrt();
        let weight = (self.cdf[texel + 1] - self.cdf[texel]) / self.cdf[count];
        LightSample {
            direction: Vec3::new(around.x, y, around.y),
            radiance: self.radiance[texel].max(Vec3::ZERO),
            density: weight as f32 / self.solid_angle(row),
        }
    }
}
