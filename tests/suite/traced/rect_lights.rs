//! Rectangular area lights, rasterised and traced.

use std::f32::consts::PI;

use proscenium::{command::CommandError, glam::Quat};

use super::*;
use crate::{effects::chalk, shading::matte};

/// The share of a point's cosine lobe that a parallel rectangle covers, with one corner straight above it at a height of 1.
fn corner_form_factor(x: f32, y: f32) -> f32 {
    let term = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
    (term(x, y) + term(y, x)) / (2.0 * PI)
}

fn both_pictures(rig: &mut Rig) -> [Image; 2] {
    [direct_picture(rig), rig.picture()]
}

// PROXY-6
#[test]
fn a_panel_lights_a_wall_by_its_form_factor_and_only_from_its_front() {
    let mut rig = traced(256);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    // Its luminance is 1, and its width is turned upright.
    let (panel, place) = (Light::rect(Vec3::ONE, 4.0, 4.0, 1.0), at_depth(0.0, 0.0, 1.0));
    let lamp = rig
        .renderer
        .writer()
        .add_light(rig.scene, &panel, place.with_rotation(Quat::from_rotation_z(PI / 2.0)))
        .unwrap();
    for picture in both_pictures(&mut rig) {
        for (x, y) in [(0.0625, 0.0625), (0.0625, 1.5625), (1.5625, 0.0625)] {
            let corners = [(0.5 - x, 2.0 - y), (0.5 + x, 2.0 - y), (0.5 - x, 2.0 + y), (0.5 + x, 2.0 + y)];
            let expected: f32 = corners.iter().map(|&(x, y)| corner_form_factor(x, y)).sum();
            assert_close(mean_around(&picture, (x, y), 0.0625) / expected, Vec3::ONE, 0.05, "the ratio to the formula");
        }
    }
    rig.writer().set_transform(lamp, place.with_rotation(Quat::from_rotation_y(PI))).unwrap();
    assert!(both_pictures(&mut rig).iter().all(|picture| count_of(picture, BLACK) == 64 * 64));
}

#[test]
fn a_mirror_shows_a_panel_with_its_size_and_luminance() {
    let mut rig = traced(64);
    rig.show(&square(8.0), matte().with_metallic(1.0).with_roughness(0.0), at(0.0, 0.0));
    light(&mut rig, Light::rect(Vec3::ONE, 4.0, 4.0, 2.0), at_depth(0.0, 0.0, 2.0));
    for picture in both_pictures(&mut rig) {
        assert_close(mean_around(&picture, (1.2, 0.0), 0.6), Vec3::splat(0.5), 0.02, "within it");
        for beside in [(2.3, 0.0), (0.0, 1.3)] {
            assert_close(mean_around(&picture, beside, 0.125), Vec3::ZERO, 0.005, "beside it");
        }
    }
}

#[test]
fn the_rasteriser_s_highlights_are_near_the_path_tracer_s_even_where_the_horizon_cuts_the_panel() {
    for (roughness, metallic) in [(0.2, 1.0), (0.5, 1.0), (0.9, 1.0), (0.4, 0.0)] {
        let mut rig = traced(32);
        rig.show(&square(8.0), matte().with_metallic(metallic).with_roughness(roughness), at(0.0, 0.0));
        rig.look_from(Vec3::new(0.0, -3.0, 3.0), Vec3::ZERO);
        light(&mut rig, Light::rect(Vec3::ONE, 8.0, 2.0, 5.0), at_depth(0.0, 2.0, 1.5).looking_along(Vec3::NEG_Y));
        let [direct, reference] = both_pictures(&mut rig).map(|picture| mean_around(&picture, (0.0, -1.0), 2.0));
        assert_close(direct / reference, Vec3::ONE, 0.2, &format!("{roughness} {metallic}: the ratio to {reference}"));
    }
}

#[test]
fn a_panel_s_shadow_is_soft_only_if_it_is_traced() {
    let mut rig = traced(64);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    // Behind the camera, with its edge half way to the panel's middle.
    rig.show(&square(20.0), double_sided(chalk(Vec3::ZERO)), at_depth(-10.0, 0.0, 12.0));
    light(
        &mut rig,
        Light::rect(Vec3::ONE, 576.0 * PI, 4.0, 4.0).with_shadow(Shadow::default()),
        at_depth(0.0, 0.0, 24.0),
    );
    let [hard, soft] = both_pictures(&mut rig).map(|it| [-3.0, -1.0, 1.0].map(|x| mean_around(&it, (x, 0.0), 0.25).x));
    assert_close(hard.into(), Vec3::new(0.0, 0.0, 1.0), 0.03, "rasterised");
    assert_close(soft.into(), Vec3::new(0.0, 0.25, 0.75), 0.03, "traced");
}

#[test]
fn a_long_strip_with_a_short_range_lights_what_is_under_its_ends() {
    let mut rig = traced(64);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    light(&mut rig, Light::rect(Vec3::ONE, 8.0, 20.0, 0.2).with_range(1.5), at_depth(0.0, 0.0, 0.5));
    for picture in both_pictures(&mut rig) {
        let [middle, end, beside] = [(0.0, 0.0), (3.0, 0.0), (0.0, 3.0)].map(|at| mean_around(&picture, at, 0.5).x);
        assert!(middle > 0.2 && (end / middle - 1.0).abs() < 0.1 && beside == 0.0, "{middle} {end} {beside}");
    }
}

#[test]
fn a_panel_with_no_area_is_refused() {
    let mut rig = Rig::noop();
    for width in [0.0, -1.0, f32::NAN] {
        let added = rig.renderer.writer().add_light(rig.scene, &Light::rect(Vec3::ONE, 1.0, width, 1.0), at(0.0, 0.0));
        assert!(matches!(added, Err(CommandError::BadNumber(_))), "{added:?}");
    }
}
