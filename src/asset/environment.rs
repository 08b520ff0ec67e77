use std::{
    f32::consts::{PI, TAU},
    fmt,
    sync::Arc,
};

use glam::{UVec2, Vec3};
use rayon::prelude::*;

use super::AssetError;

/// The light that arrives from every direction, as an equirectangular picture in cd/m².
///
/// The top row is +Y, and the middle of the picture lies along +X, with +Z to the right of it.
pub struct Environment {
    size: UVec2,
    radiance: Vec<Vec3>,
    sun: Option<SunDisc>,
}

/// A sun that is drawn over an environment's picture, and gives no light.
#[derive(Clone, Copy)]
pub(crate) struct SunDisc {
    pub direction: Vec3,
    /// In lux.
    pub illuminance: Vec3,
}

/// Of the texel with this index, in a picture of `height` rows.
fn direction_of(index: u32, height: u32) -> Vec3 {
    let width = height * 2;
    let azimuth = (((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU;
    let (sin, cos) = (((index / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
    Vec3::new(sin * azimuth.cos(), cos, sin * azimuth.sin())
}

impl Environment {
    /// Takes rows from top to bottom.
    pub fn new(width: u32, height: u32, radiance: Vec<Vec3>) -> Result<Arc<Self>, AssetError> {
        if width == 0 || height == 0 {
            return Err(AssetError::Empty("the environment"));
        }
        AssetError::check_length("the environment", radiance.len(), width as usize * height as usize)?;
        AssetError::check_finite("environment texel", radiance.iter().map(|texel| texel.is_finite()))?;
        Ok(Arc::new(Self { size: UVec2::new(width, height), radiance, sun: None }))
    }

    /// Asks a function for the radiance from each unit direction, for a picture of `height` rows.
    pub fn from_fn(height: u32, radiance: impl Fn(Vec3) -> Vec3) -> Result<Arc<Self>, AssetError> {
        let texels = (0..height * height * 2).map(|index| radiance(direction_of(index, height)));
        Self::new(height * 2, height, texels.collect())
    }

    pub(super) fn from_parallel_fn(
        height: u32,
        radiance: impl Fn(Vec3) -> Vec3 + Sync,
    ) -> Result<Arc<Self>, AssetError> {
        let texels = (0..height * height * 2).into_par_iter().map(|index| radiance(direction_of(index, height)));
        Self::new(height * 2, height, texels.collect())
    }

    /// For one that has just been made, and is not shared yet.
    pub(crate) fn with_sun(mut self: Arc<Self>, sun: Option<SunDisc>) -> Arc<Self> {
        Arc::get_mut(&mut self).expect("it is not shared yet").sun = sun;
        self
    }

    pub(crate) fn sun(&self) -> Option<SunDisc> {
        self.sun
    }

    /// A grey room with three soft lights, which shows a model's own colours at an exposure of 1.
    pub fn studio() -> Arc<Self> {
        // The direction, angular radius and radiance of the key, fill and rim lights.
        let lights = [
            (Vec3::new(-0.5, 0.75, 0.65), 0.36, 6.5),
            (Vec3::new(0.9, 0.25, 0.45), 0.42, 1.6),
            (Vec3::new(0.2, 0.6, -0.9), 0.3, 5.0),
        ];
        let radiance = |direction: Vec3| {
            let room = 0.3 + 0.16 * (direction.y * 2.5).tanh();
            let lamps = lights.iter().map(|&(towards, radius, radiance): &(Vec3, f32, f32)| {
                let inside = ((radius - direction.angle_between(towards)) / 0.1 + 0.5).clamp(0.0, 1.0);
                radiance * inside * inside * (3.0 - 2.0 * inside)
            });
            Vec3::splat(room + lamps.sum::<f32>())
        };
        Self::from_fn(128, radiance).expect("the studio's radiance is finite")
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub(crate) fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Environment({}x{})", self.size.x, self.size.y)
    }
}
