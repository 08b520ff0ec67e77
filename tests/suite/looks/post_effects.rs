//! Users' `effect` functions.

use proscenium::{
    asset::{ColorSpace, Transform},
    command::{Background, CommandError, ToneMapping},
    glam::Vec3,
};

use super::*;
use crate::shading::halves;

#[test]
fn an_effect_reads_its_pixel_and_its_neighbours() {
    let cases = [
        ("p.color.rgb / 8.0", [0.5, 0.0, 0.0]),
        ("vec3f(p.uv, p.time)", [0.758, 0.383, 0.25]),
        ("vec3f(p.depth / 10.0, p.size / 128.0)", [0.8, 0.5, 0.5]),
        ("p.normal", [0.0, 0.0, 1.0]),
        ("pixel_at(p.uv - vec2f(0.5, 0.0)).color.rgb", [0.0, 0.5, 0.0]),
        ("vec3f(f32(pixel_at(vec2f(0.0)).depth >= 1e9))", [1.0; 3]),
    ];
    let mut rig = Rig::new();
    (rig.view.time, rig.view.background) = (Some(0.25), Background::Color(Vec3::Y * 0.5));
    rig.show(&square(4.0), Material::unlit(Vec3::X * 4.0), Transform::from_xyz(1.0, 0.0, 2.0));
    for (supersampling, (color, expected)) in [1, 2].into_iter().cycle().zip(cases) {
        (rig.view.effects, rig.view.supersampling) = (vec![shader(&effect(color))], supersampling);
        assert_near(rig.colors([(2.0, 1.0)])[0], expected.map(encoded), 2);
    }
}

#[test]
fn effects_apply_in_order_with_their_own_parameters_and_textures() {
    let mut rig = Rig::new();
    let mut add = shader(&format!("struct Params {{ color: vec3f }} {}", effect("p.color.rgb + params.color")));
    let mut mask = shader(&format!(
        "var map: texture_2d<f32>; {}",
        effect("p.color.rgb * textureSample(map, map_sampler, p.uv).rgb")
    ));
    mask.set_texture("map", halves([255; 4], [0; 4], ColorSpace::Srgb).unwrap()).unwrap();
    let mut adding = |color| add.set("color", color).map(|()| add.clone()).unwrap();
    rig.view.effects = vec![adding(Vec3::X), mask, adding(Vec3::Z)];
    assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [[255, 0, 255], BLUE]);
    rig.frame();
    rig.view.effects[0] = adding(Vec3::Y);
    assert_eq!((rig.frame().pipelines_built, rig.colors([(-2.0, 0.0)])), (0, [[0, 255, 255]]));

    rig.view.effects = vec![shader(&surface(""))];
    assert_eq!(rig.renderer.writer().draw(&rig.view), Err(CommandError::NotAnEffect));
}

#[test]
fn an_effect_that_changes_nothing_leaves_the_picture_over_any_background() {
    let mut rig = Rig::new();
    crate::embedding::light_a_cube(&mut rig);
    rig.show(&square(2.0), unlit(BLUE).blended(0.5), at(3.0, 3.0));
    rig.view.tone_mapping = ToneMapping::default();
    for background in [Background::Color(Vec3::new(1.0, 0.9, 0.2)), Background::Transparent] {
        (rig.view.background, rig.view.effects) = (background, Vec::new());
        let plain = rig.picture();
        rig.view.effects = vec![shader("fn effect(p: Pixel) -> vec4f { return p.color; }")];
        assert_eq!(share_differing(&plain.rgba, &rig.picture().rgba, 2), 0.0);
    }
}

#[test]
fn only_a_transparent_background_takes_an_effects_alpha() {
    let mut rig = Rig::new();
    rig.show(&square(2.0), unlit(WHITE), at(0.0, 0.0));
    rig.view.effects = vec![shader("fn effect(p: Pixel) -> vec4f { return p.color * 0.5; }")];
    for (background, alpha) in [(Background::Environment, 255), (Background::Transparent, 128)] {
        rig.view.background = background;
        let [r, g, b, a] = pixel(&rig.picture(), 32, 32);
        assert_near([r, g, b], grey(0.5), 1);
        assert!(a.abs_diff(alpha) <= 1, "{a}");
    }
}

#[test]
fn an_effect_that_moves_a_surface_leaves_the_exact_background_colour_in_its_place() {
    let mut rig = Rig::new();
    (rig.view.background, rig.view.tone_mapping) = (Background::Color(Vec3::ONE), ToneMapping::default());
    rig.show(&square(2.0), Material::unlit(Vec3::splat(0.8)), at(0.0, 0.0));
    rig.view.effects = vec![shader(&effect("pixel_at(p.uv + vec2f(0.25, 0.0)).color.rgb"))];
    let [left, moved] = rig.colors([(0.0, 0.0), (-2.0, 0.0)]);
    assert!(left == WHITE && moved != WHITE, "{left:?} {moved:?}");
}
