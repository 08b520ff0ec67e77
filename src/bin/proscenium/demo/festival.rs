//! What comes and goes: the revellers and the lanterns.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use anyhow::Result;
use proscenium::{
    animation::{Animator, Playback},
    asset::{ColorSpace, Light, Material, Mesh, Model, Texture, TextureSlot, Transform, Wrap, color},
    glam::{FloatExt, Quat, Vec2, Vec3},
    world::{Actor, ActorId, ComponentId, SkeletalMesh, Spawn, StaticMesh, ThisActor, World},
};

use super::{lathe::turned, meadow::PATH_RADIUS, noise::random, robot::character, rotunda::FLOOR_HEIGHT};

const HUES: [f32; 6] = [8.0, 38.0, 150.0, 195.0, 268.0, 325.0];

fn hue(number: u32) -> f32 {
    HUES[(random(number, 0) * HUES.len() as f32) as usize]
}

/// At a point of a circle around the stage, facing this far round from outwards.
fn on_circle(angle: f32, radius: f32, height: f32, facing: f32) -> Transform {
    let at = Vec2::from_angle(angle) * radius;
    Transform::from_xyz(at.y, height, at.x).with_rotation(Quat::from_rotation_y(angle + facing))
}

pub fn spawn(world: &mut World) -> Result<()> {
    let robot = character()?;
    let stage = world.spawn(Spawn::actor(()))?;
    for (number, (radius, count)) in
        [(2.4, 6), (4.4, 12)].into_iter().flat_map(|ring| std::iter::repeat_n(ring, ring.1)).enumerate()
    {
        let place = on_circle(number as f32 / count as f32 * TAU + radius, radius, FLOOR_HEIGHT, 0.0);
        let dancer = world.spawn(Spawn::actor(()).at(place))?;
        dress(world, dancer, &robot, "Dance", number as u32)?;
    }

    let mut walkers = 100;
    world.set_looping_timer(stage, 0.9, move |world| {
        walkers += 1;
        Walker::spawn(world, &robot, walkers).expect("the robot has its clips");
    })?;

    let paper = Mesh::new(turned(&[(0.0, -0.2), (0.11, -0.19), (0.18, 0.02), (0.16, 0.15), (0.0, 0.22)], 10))?;
    // Brightest around the flame, low down.
    let shades = [70, 110, 150, 200, 255, 230].map(|shade| [shade, shade, shade, 255]);
    let mut fading = TextureSlot::from(Texture::new(1, 6, shades.concat(), ColorSpace::Srgb)?);
    fading.sampler.wrap = [Wrap::Clamp; 2];
    let glows = HUES.map(|hue| {
        let mut glow = Material::new(Vec3::splat(0.1)).with_emissive(color::hsl(hue, 1.0, 0.6) * 7.0);
        glow.emissive_texture = Some(fading.clone());
        Arc::new(glow)
    });
    let mut lanterns = 0;
    world.set_looping_timer(stage, 0.4, move |world| {
        lanterns += 1;
        let glow = &glows[(random(lanterns, 0) * HUES.len() as f32) as usize];
        let lantern =
            Spawn::actor(Lantern { number: lanterns, age: 0.0, light: None }).with_root(StaticMesh::new(&paper, glow));
        world.spawn(lantern).expect("the world is in play");
    })?;
    Ok(())
}

/// Gives an actor a robot's body, in a colour and at a moment of its own.
fn dress(world: &mut World, actor: ActorId, robot: &Model, clip: &str, number: u32) -> Result<()> {
    let clip = robot.clip(clip).ok_or_else(|| anyhow::anyhow!("the robot has no clip {clip}"))?;
    let animator = world.add_model(actor, robot, Transform::IDENTITY)?;
    world
        .component_mut::<Animator>(animator)?
        .play(Playback::looping(clip).starting_at(random(number, 1) * clip.duration()))?;
    if let Some(body) = world.find_component::<SkeletalMesh>(actor) {
        world.component_mut::<SkeletalMesh>(body)?.set_tint(color::hsl(hue(number), 0.72, 0.68).extend(1.0));
    }
    Ok(())
}

/// Appears behind the rotunda, goes once around it, and is gone.
struct Walker {
    lane: f32,
    /// In radians a second; negative goes the other way.
    pace: f32,
    travelled: f32,
}

impl Walker {
    fn spawn(world: &mut World, robot: &Model, number: u32) -> Result<()> {
        let (clip, lane, speed) =
            if number.is_multiple_of(3) { ("Run", 0.8, -3.0) } else { ("Walk", -0.9 + 0.9 * random(number, 2), 1.15) };
        let lane = PATH_RADIUS + lane;
        let walker = world.spawn(Spawn::actor(Self { lane, pace: speed / lane, travelled: 0.0 }))?;
        dress(world, walker, robot, clip, number)
    }
}

impl Actor for Walker {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        this.travelled += this.pace * seconds;
        let round = this.travelled.abs();
        if round > TAU {
            this.world.destroy(this.id());
            return;
        }
        let size = round.min(TAU - round).smoothstep(0.0, 0.08);
        this.set_transform(
            on_circle(PI + this.travelled, this.lane, 0.0, this.pace.signum() * PI / 2.0).with_scale(Vec3::splat(size)),
        );
    }
}

/// Is lit near the ground, drifts up around the rotunda, and goes out.
struct Lantern {
    number: u32,
    age: f32,
    light: Option<ComponentId>,
}

impl Lantern {
    const LIFE: f32 = 18.0;
    const CANDELA: f32 = 7.0;
}

impl Actor for Lantern {
    fn create_components(this: &mut ThisActor<'_, Self>) {
        let light = Light::point(color::hsl(hue(this.number), 1.0, 0.58), 0.0).with_range(4.0);
        this.light = this.world.add_component(this.id(), light, Transform::IDENTITY).ok();
    }

    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let id = this.id();
        // It fails only for an actor that is gone already.
        _ = this.world.set_timer(id, Self::LIFE, move |world| _ = world.destroy(id));
    }

    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        this.age += seconds;
        let (number, age) = (this.number, this.age);
        let strength = age.min(Self::LIFE - age).smoothstep(0.0, 1.0);
        let (angle, radius) = (number as f32 * 2.4 + age * 0.07, 7.6 + 5.5 * random(number, 3));
        let height = 0.9 + age * age * 0.03 + 0.15 * (age * 1.3).sin();
        this.set_transform(on_circle(angle, radius, height, 0.0).with_scale(Vec3::splat(strength)));
        if let Some(light) = this.light.and_then(|light| this.world.component_mut::<Light>(light).ok()) {
            light.intensity = Self::CANDELA * strength;
        }
    }
}
