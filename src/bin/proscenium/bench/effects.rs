//! The workloads of particles, decals and users' shaders.

use std::{f32::consts::PI, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{
        AlphaMode, ColorSpace, Decal, Emitter, EmitterShape, Material, Shader, ShaderInstance, Texture, Transform,
        color,
    },
    glam::{Vec2, Vec3},
    world::{Particles, Spawn, World},
};

use super::scenes::{self, Grid, PITCH};

pub const SHADERS: usize = 100;

/// One emitter with `n` additive billboards alive, in a cloud as wide as the grid.
pub fn spawn_particles(world: &mut World, n: usize, grid: Grid) -> Result<()> {
    const LIFETIME: f32 = 4.0;
    let (mut emitter, mut material) = (Emitter::default(), Material::unlit(Vec3::new(0.2, 0.08, 0.02)));
    (emitter.rate, emitter.lifetime, emitter.warm_up) = (n as f32 / LIFETIME, [LIFETIME; 2], LIFETIME);
    (emitter.shape, emitter.spread, emitter.size) = (EmitterShape::Sphere(grid.width() / 2.0), PI, [0.5, 1.0]);
    (emitter.speed, emitter.gravity, emitter.drag, emitter.turbulence) = ([1.0, 4.0], Vec3::NEG_Y, 0.5, 0.5);
    material.alpha_mode = AlphaMode::Add;
    world.spawn(Spawn::component(Particles::new(emitter, material)))?;
    Ok(())
}

/// A textured decal on each cell of the ground.
pub fn spawn_decals(world: &mut World, n: usize) -> Result<()> {
    const SIDE: u32 = 64;
    let texels = (0..SIDE * SIDE).flat_map(|texel| {
        let radius = (Vec2::new((texel % SIDE) as f32, (texel / SIDE) as f32) / SIDE as f32 - 0.5).length();
        [255, 255, 255, if (0.2..0.5).contains(&radius) { 255 } else { 0 }]
    });
    let (ring, grid) = (Texture::new(SIDE, SIDE, texels.collect(), ColorSpace::Srgb)?, Grid::holding(n, 2));
    let decals = (0..n).map(|i| {
        let mut decal = Decal::textured(&ring);
        (decal.color, decal.roughness) = (color::hsl((i * 137 % 360) as f32, 1.0, 0.5).extend(1.0), Some(0.2));
        let at = Transform::from_translation(grid.ground_cell(i)).looking_along(Vec3::NEG_Y);
        Spawn::component(decal).at(at.with_scale(Vec3::splat(PITCH)))
    });
    world.spawn_batch(decals)?;
    Ok(())
}

/// The material with this index, with a shader that no other number gives.
pub fn striped(index: usize, number: usize) -> Result<Material> {
    let source = format!(
        "fn surface(s: ptr<function, Surface>) {{ (*s).roughness = fract((*s).world_position.y * {:?}); }}",
        1.0 + number as f32 / 16.0
    );
    let shader = Shader::new(&format!("stripes {number}"), &source)?;
    Ok(Arc::unwrap_or_clone(scenes::material(index, SHADERS)).with_shader(ShaderInstance::new(&shader)))
}
