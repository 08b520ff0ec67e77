use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    asset::Environment,
    glam::{FloatExt, Vec3, Vec3Swizzles},
};

use super::noise::noise;

/// Low on the left, and a little behind the rotunda.
pub const TO_SUN: Vec3 = Vec3::new(-0.95, 0.24, -0.2);

/// What far things fade into.
pub const HAZE: Vec3 = Vec3::new(0.22, 0.18, 0.36);

/// An evening sky with thin clouds. The sun itself is a light, and only its glow is here.
pub fn sky() -> Result<Arc<Environment>> {
    Ok(Environment::from_fn(384, |direction| {
        let height = direction.y.max(0.0);
        let sunward = direction.dot(TO_SUN.normalize()) * 0.5 + 0.5;
        let horizon = Vec3::new(0.6, 0.2, 0.26).lerp(Vec3::new(2.2, 0.8, 0.16), sunward * sunward);
        let middle = Vec3::new(0.06, 0.08, 0.26).lerp(Vec3::new(0.2, 0.15, 0.32), sunward * sunward);
        let clear = horizon
            .lerp(middle, height.smoothstep(0.0, 0.24))
            .lerp(Vec3::new(0.035, 0.065, 0.2), height.smoothstep(0.1, 0.45));
        let glow = Vec3::new(1.6, 0.85, 0.35) * sunward.powi(48);

        let overhead = direction.xz() / (height + 0.14) * Vec3::new(0.55, 0.0, 1.5).xz();
        let cover = noise(overhead + 7.0, 4).smoothstep(0.52, 0.78) * height.smoothstep(0.03, 0.14);
        let cloud = Vec3::new(0.2, 0.12, 0.26).lerp(Vec3::new(1.1, 0.36, 0.3), sunward * sunward);
        let above = clear.lerp(cloud, cover * 0.75) + glow;
        above.lerp(Vec3::new(0.09, 0.09, 0.05), (-direction.y).smoothstep(0.0, 0.12))
    })?)
}
