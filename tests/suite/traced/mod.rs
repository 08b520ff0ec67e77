//! Light that rays find: the path tracer, and bounced light.

mod bounced;
mod changes;
mod film;
mod materials;
mod physics;
mod rect_lights;

use proscenium::{
    asset::{Light, Material, Shadow, Transform, color::linear_from_srgb},
    command::{Image, Lighting},
    glam::Vec3,
};

use crate::{layers::with, shading::light, support::*};

/// The flat view, traced with no denoising.
fn traced(samples: u32) -> Rig {
    tracing(Rig::new(), samples)
}

fn tracing(mut rig: Rig, samples: u32) -> Rig {
    (rig.view.lighting, rig.view.shadows) = (Lighting::Traced, true);
    (rig.view.path_tracing.samples, rig.view.path_tracing.denoise) = (samples, false);
    rig
}

fn direct_picture(rig: &mut Rig) -> Image {
    rig.view.lighting = Lighting::Direct;
    let picture = rig.picture();
    rig.view.lighting = Lighting::Traced;
    picture
}

fn at_depth(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn double_sided(material: Material) -> Material {
    with(material, |it| it.double_sided = true)
}

/// It shines from the right at 45°, so a shadow lies as far to the left as its caster is high. Chalk is then white.
fn add_sun(rig: &mut Rig) {
    let sun = Light::directional(Vec3::ONE, std::f32::consts::PI * 2f32.sqrt()).with_shadow(Shadow::default());
    light(rig, sun, Transform::IDENTITY.looking_along(Vec3::new(-1.0, 0.0, -1.0)));
}

/// The mean linear colour of a square around a point of the flat view, which reaches this many metres each way.
fn mean_around(picture: &Image, (x, y): (f32, f32), reach: f32) -> Vec3 {
    let steps = (reach * picture.width as f32 / 4.0) as u32;
    let offset = |step: u32| ((step as f32 + 0.5) / steps as f32 * 2.0 - 1.0) * reach;
    let colors = (0..steps * steps).map(|i| color_at(picture, x + offset(i % steps), y + offset(i / steps)));
    colors.map(|rgb| Vec3::from(rgb.map(|byte| linear_from_srgb(f32::from(byte) / 255.0)))).sum::<Vec3>()
        / (steps * steps) as f32
}

#[track_caller]
fn assert_close(found: Vec3, expected: Vec3, tolerance: f32, what: &str) {
    assert!(found.abs_diff_eq(expected, tolerance), "{what}: {found} is not within {tolerance} of {expected}");
}
