//! Users' shaders, and all else that gives a scene a look of its own.

mod blending;
mod decals;
mod files;
mod lens;
mod live_textures;
mod materials;
mod particles;
mod post_effects;
mod routes;
mod sources;
mod weather;

use proscenium::asset::{Material, Shader, ShaderInstance};

use crate::support::*;

/// Gives a rig a scene whose clock the test sets, and not the world.
fn with_own_clock(mut rig: Rig) -> Rig {
    rig.scene = rig.writer().create_scene();
    rig.view.scene = rig.scene;
    rig
}

#[track_caller]
pub fn shader(source: &str) -> ShaderInstance {
    ShaderInstance::new(&Shader::new("test.wgsl", source).unwrap_or_else(|error| panic!("{error}")))
}

/// A white, unlit material with this shader.
#[track_caller]
fn shaded(source: &str) -> Material {
    unlit(WHITE).with_shader(shader(source))
}

/// The source of a `surface` function, in which `s` is the pointer.
pub fn surface(body: &str) -> String {
    format!("fn surface(s: ptr<function, Surface>) {{ {body} }}\n")
}

pub fn vertex(body: &str) -> String {
    format!("fn vertex(v: ptr<function, Vertex>) {{ {body} }}\n")
}

/// Gives a surface the colour of a `vec3f` expression.
fn painted(color: &str) -> String {
    surface(&format!("(*s).base_color = vec4f({color}, 1.0);"))
}

/// An effect that returns a `vec3f` expression of the pixel `p`.
fn effect(color: &str) -> String {
    format!("fn effect(p: Pixel) -> vec4f {{ return vec4f({color}, 1.0); }}\n")
}

fn grey(linear: f32) -> [u8; 3] {
    [encoded(linear); 3]
}
