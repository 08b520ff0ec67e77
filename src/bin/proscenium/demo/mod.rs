//! The demo: a festival in a stone rotunda on an island, at sundown. The robot comes from `assets/generator`, and all
//! else is made here.
//!
//! The rotunda and the lanterns are static meshes, the revellers skeletal ones, the meadow instanced ones, and each
//! lantern carries a light. Revellers arrive and leave, and lanterns rise and go out. The wind, the lake and the mist are
//! shaders as any user would write them, and the embers and the mist are particles.

mod effects;
mod festival;
pub mod lathe;
mod meadow;
pub mod noise;
pub mod robot;
mod rotunda;
mod sky;
pub mod teahouse;

use anyhow::Result;
use proscenium::{
    asset::{Aabb, Light, Shadow, Transform},
    embed::Orbit,
    glam::Vec3,
    world::{Spawn, World},
};
pub use sky::sky;

/// The festival has been going on for this long when the curtain rises, so that the path and the air are full.
const OPENING_SECONDS: f32 = 42.0;

pub const BOUNDS: Aabb = Aabb { min: Vec3::new(-12.0, 0.0, -12.0), max: Vec3::new(12.0, 7.0, 12.0) };
pub const BLOOM: f32 = 0.16;

pub fn sun() -> (Light, Transform) {
    let mut shadow = Shadow::default();
    (shadow.cascades, shadow.distance) = (2, 60.0);
    let sun = Light::directional(Vec3::new(1.0, 0.6, 0.32), 4.2).with_shadow(shadow);
    (sun, Transform::IDENTITY.looking_along(-sky::TO_SUN))
}

/// Fills a world, runs it up to `time`, and returns where to look from. The one `camera` that has a name is in the teahouse.
pub fn build(world: &mut World, time: Option<f32>, camera: Option<&str>) -> Result<Orbit> {
    let (sun, aim) = sun();
    world.spawn(Spawn::component(sun).at(aim))?;
    meadow::spawn(world)?;
    rotunda::spawn(world)?;
    teahouse::spawn(world)?;
    festival::spawn(world)?;

    const STEP: f32 = 0.125;
    let seconds = OPENING_SECONDS + time.unwrap_or(0.0);
    (0..(seconds / STEP) as u32).for_each(|_| world.tick(STEP));
    world.tick(seconds % STEP);
    effects::spawn(world, seconds)?;

    Ok(match camera {
        Some("teahouse") => teahouse::orbit(),
        _ => Orbit::new(Vec3::new(0.0, 1.9, 0.0), 2f32.to_radians(), 88.6f32.to_radians(), 27.0),
    })
}
