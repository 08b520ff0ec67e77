//! As many more proxies as the viewer's sliders ask for: sparks in a spiral over the rotunda, and fireflies with lights.

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    asset::{Light, Material, Mesh, Transform, color},
    glam::{Vec2, Vec3},
    world::{ActorId, Spawn, StaticMesh, World},
};

use crate::demo::{lathe::turned, noise::random};

pub const MOST_SPARKS: usize = 1_000_000;
pub const MOST_FIREFLIES: usize = 5000;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub sparks: usize,
    /// Of the sparks.
    pub moving_percent: usize,
    pub fireflies: usize,
}

pub struct Swarm {
    pub wanted: Counts,
    sparks: Vec<ActorId>,
    fireflies: Vec<ActorId>,
    mesh: Arc<Mesh>,
    glows: [Arc<Material>; 4],
}

fn spark_place(number: usize, time: f32) -> Vec3 {
    let dice = |which| random(number as u32, which);
    let radius = 1.0 + 17.0 * dice(0) * dice(1).sqrt();
    let arm = (number % 3) as f32 * std::f32::consts::TAU / 3.0 + (dice(2) + dice(3)) * 0.5;
    let around = Vec2::from_angle(arm + radius * 0.3 - time * 0.25) * radius;
    Vec3::new(around.x, 7.5 + (dice(4) + dice(5)) * 0.7 - around.y * 0.15, around.y)
}

fn firefly_place(number: usize, time: f32) -> Vec3 {
    let dice = |which| random(number as u32, which);
    let around = Vec2::from_angle(dice(6) * 99.0 + time * (dice(7) - 0.5) * 0.2) * (7.0 + 25.0 * dice(8));
    Vec3::new(around.x, 0.7 + 0.2 * (time + number as f32).sin(), around.y)
}

impl Swarm {
    pub fn new() -> Result<Self> {
        Ok(Self {
            wanted: Counts { moving_percent: 100, ..Counts::default() },
            sparks: Vec::new(),
            fireflies: Vec::new(),
            mesh: Mesh::new(turned(&[(0.0, -0.02), (0.025, -0.02), (0.0, 0.03)], 3))?,
            glows: [35.0, 50.0, 190.0, 300.0].map(|hue| Arc::new(Material::unlit(color::hsl(hue, 1.0, 0.65) * 2.5))),
        })
    }

    /// Spawns or destroys to the wanted counts, and moves what moves. Each is an actor of its own.
    pub fn update(&mut self, world: &mut World) -> Result<()> {
        let (Counts { sparks, moving_percent, fireflies }, time) = (self.wanted, world.time() as f32);
        for (actors, count) in [(&mut self.sparks, sparks), (&mut self.fireflies, fireflies)] {
            actors.drain(count.min(actors.len())..).for_each(|actor| _ = world.destroy(actor));
        }
        if !world.is_paused() {
            for (number, &spark) in self.sparks.iter().enumerate().take(sparks * moving_percent / 100) {
                world.set_translation(spark, spark_place(number, time))?;
            }
            for (number, &firefly) in self.fireflies.iter().enumerate() {
                world.set_translation(firefly, firefly_place(number, time))?;
            }
        }
        let new = (self.sparks.len()..sparks).map(|number| {
            let mut mesh = StaticMesh::new(&self.mesh, &self.glows[number % self.glows.len()]);
            mesh.options_mut().casts_shadow = false;
            Spawn::component(mesh).at(Transform::from_translation(spark_place(number, time)))
        });
        self.sparks.extend(world.spawn_batch(new)?);
        let new = (self.fireflies.len()..fireflies).map(|number| {
            let light = Light::point(color::hsl(number as f32 * 137.0 % 360.0, 1.0, 0.55), 3.0).with_range(1.8);
            Spawn::component(light).at(Transform::from_translation(firefly_place(number, time)))
        });
        self.fireflies.extend(world.spawn_batch(new)?);
        Ok(())
    }
}
