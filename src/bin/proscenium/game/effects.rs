//! Short-lived things that each machine spawns for itself.

use proscenium::{
    asset::{Emitter, EmitterShape, Material, Transform},
    glam::Vec3,
    net::NetMode,
    world::{Component, Particles, Spawn, World},
};

/// Spawns a component that ends after this many seconds. A dedicated server shows nothing.
pub fn flash(world: &mut World, component: impl Component, at: Transform, seconds: f32) {
    if world.net_mode() != NetMode::DedicatedServer
        && let Ok(actor) = world.spawn(Spawn::component(component).at(at))
    {
        _ = world.set_timer(actor, seconds, move |world| _ = world.destroy(actor));
    }
}

/// Bits that fly out, and fall.
pub fn sparks(world: &mut World, at: Vec3, color: Vec3, count: u32) {
    let mut sparks = Emitter::default();
    (sparks.seed, sparks.rate, sparks.burst) = ((world.random() * 1e6) as u32, 0.0, count);
    (sparks.lifetime, sparks.speed, sparks.spread) = ([0.2, 0.6], [1.5, 5.0], 2.0);
    (sparks.gravity, sparks.size, sparks.size_over_life) = (Vec3::NEG_Y * 9.8, [0.05, 0.14], vec![1.0, 0.0]);
    flash(world, Particles::new(sparks, Material::unlit(color)), Transform::from_translation(at), 0.6);
}

pub fn confetti(world: &mut World, at: Vec3, seconds: f32) {
    for (seed, hue) in (0..360).step_by(72).enumerate() {
        let mut paper = Emitter::default();
        (paper.seed, paper.rate, paper.burst, paper.shape) = (seed as u32, 25.0, 60, EmitterShape::Sphere(0.5));
        (paper.lifetime, paper.speed, paper.spread) = ([2.0, 3.0], [5.0, 10.0], 0.8);
        (paper.gravity, paper.drag, paper.size, paper.spin) = (Vec3::NEG_Y * 5.0, 2.0, [0.035, 0.06], [-9.0, 9.0]);
        let color = super::colors::color_of(hue);
        flash(world, Particles::new(paper, Material::unlit(color)), Transform::from_translation(at + Vec3::Y), seconds);
    }
}
