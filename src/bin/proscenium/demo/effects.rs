//! The lake, the mist that lies on it, and the embers that rise from the armillary.

use std::{f32::consts::PI, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{
        AlphaMode, ColorSpace, Emitter, EmitterShape, Material, Mesh, ParticleForm, Shader, ShaderInstance, Texture,
        Transform, shapes,
    },
    command::Fog,
    glam::{Vec2, Vec3, Vec4},
    world::{Particles, Spawn, StaticMesh, World},
};

use super::{
    meadow::{FAR_SHORE, WATER_LEVEL},
    sky::HAZE,
};

const WIND: Vec3 = Vec3::new(0.8, 0.0, 0.6);

/// The particles start as if they had been there for this many seconds.
pub fn spawn(world: &mut World, warm_up: f32) -> Result<()> {
    let shader = |name, source| Shader::new(name, source).map(|shader| ShaderInstance::new(&shader));
    let mut water = Material::new(Vec3::new(0.004, 0.012, 0.016)).with_roughness(0.08);
    water.shader = Some(shader("lake.wgsl", include_str!("shaders/lake.wgsl"))?);
    let lake = StaticMesh::new(&Mesh::new(shapes::plane(Vec2::splat(FAR_SHORE * 4.0)))?, water);
    world.spawn(Spawn::component(lake).at(Transform::from_xyz(0.0, WATER_LEVEL, 0.0)))?;

    let mut fog = Fog::new(HAZE, 0.008);
    (fog.start, fog.thickness, fog.sun_glow) = (22.0, 14.0, 0.15);
    world.spawn(Spawn::component(fog))?;

    let mut vapour = Material::unlit(Vec3::new(0.7, 0.46, 0.6)).blended(0.2);
    (vapour.shader, vapour.depth.fade) = (Some(shader("mist.wgsl", include_str!("shaders/mist.wgsl"))?), 4.0);
    let wisp = Mesh::new(shapes::quad(Vec2::new(1.0, 0.17)))?;
    let mist = Particles::of_mesh(mist(warm_up), &wisp, vapour);
    world.spawn(Spawn::component(mist).at(Transform::from_xyz(-4.0, 1.2, -30.0)))?;

    let mut spark = Material::unlit(Vec3::ONE);
    (spark.alpha_mode, spark.base_color_texture) = (AlphaMode::Add, Some(soft_dot()?.into()));
    world.spawn(Spawn::component(Particles::new(embers(warm_up), spark)).at(Transform::from_xyz(0.0, 3.5, 0.0)))?;
    Ok(())
}

fn mist(warm_up: f32) -> Emitter {
    let mut mist = Emitter::default();
    (mist.warm_up, mist.rate, mist.lifetime) = (warm_up, 1.6, [24.0, 32.0]);
    (mist.shape, mist.speed, mist.size) = (EmitterShape::Box(Vec3::new(90.0, 0.8, 30.0)), [0.0; 2], [14.0, 26.0]);
    (mist.wind, mist.drag) = (WIND * 0.25, 1.0);
    mist.color_over_life = [0.0, 1.0, 1.0, 0.0].map(|alpha| Vec3::ONE.extend(alpha)).into();
    mist
}

fn embers(warm_up: f32) -> Emitter {
    let mut embers = Emitter::default();
    (embers.warm_up, embers.rate, embers.lifetime) = (warm_up, 280.0, [2.0, 8.0]);
    (embers.shape, embers.speed, embers.spread) = (EmitterShape::Sphere(0.4), [0.4, 3.0], PI * 0.55);
    (embers.gravity, embers.wind, embers.drag) = (Vec3::Y * 0.7, WIND * 0.45, 0.7);
    (embers.turbulence, embers.eddy_size, embers.vortex) = (0.3, 2.6, 0.9);
    (embers.form, embers.stretch, embers.size) = (ParticleForm::Streak, 0.04, [0.02, 0.05]);
    embers.color_over_life = vec![
        Vec4::new(21.0, 12.0, 3.0, 1.0),
        Vec4::new(15.0, 7.0, 0.9, 1.0),
        Vec4::new(9.0, 3.0, 0.15, 1.0),
        Vec4::new(3.0, 0.6, 0.0, 0.0),
    ];
    embers
}

/// White, with an alpha that falls off from the middle.
fn soft_dot() -> Result<Arc<Texture>> {
    const SIDE: u32 = 16;
    let texels = (0..SIDE * SIDE).flat_map(|texel| {
        let at = (Vec2::new((texel % SIDE) as f32, (texel / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        [255, 255, 255, ((1.0 - at.length_squared()).max(0.0).powi(2) * 255.0) as u8]
    });
    Ok(Texture::new(SIDE, SIDE, texels.collect(), ColorSpace::Srgb)?)
}
