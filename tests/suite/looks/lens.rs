//! Automatic exposure, depth of field and colour grading.

use proscenium::{
    asset::{ColorLut, Projection},
    command::{AutoExposure, Background, DepthOfField, PixelFormat},
    glam::Vec3,
    render::Culling,
};

use super::*;
use crate::embedding::{Host, draw};

#[test]
fn automatic_exposure_brings_any_brightness_to_middle_grey_within_its_range() {
    let mut rig = Rig::new();
    let wall = rig.show(&square(8.0), unlit(WHITE), at(0.0, 0.0));
    let mut seen = |light: f32, edit: fn(&mut AutoExposure)| {
        edit(rig.view.auto_exposure.insert(AutoExposure::default()));
        rig.writer().set_tint(wall, Vec3::splat(light).extend(1.0)).unwrap();
        rig.middle()
    };
    for light in [0.002, 1.0, 3000.0] {
        assert_near(seen(light, |_| {}), grey(0.18), 3);
    }
    assert_near(seen(10.0, |exposure| exposure.compensation = 1.0), grey(0.36), 3);
    assert_near(seen(0.01, |exposure| exposure.range = [-2.0, 2.0]), grey(0.04), 3);
}

#[test]
fn automatic_exposure_adapts_as_the_views_time_goes_by() {
    let host = Host::new(false);
    let mut rig = host.rig(Culling::Auto);
    let (wall, viewport) =
        (rig.show(&square(8.0), unlit(WHITE), at(0.0, 0.0)), rig.writer().create_viewport(PixelFormat::Rgba8Unorm));
    rig.view.auto_exposure.insert(AutoExposure::default()).adaptation_time = 1.0;
    // Two stops brighter, of which 1 / e are left after each second.
    for (time, light, stops) in [(0.0, 1.0, 0.0), (1.0, 4.0, 2.0 / 1f32.exp()), (2.0, 4.0, 2.0 / 2f32.exp())] {
        rig.view.time = Some(time);
        rig.writer().set_tint(wall, Vec3::splat(light).extend(1.0)).unwrap();
        draw(&mut rig, &viewport);
        rig.renderer.flush().unwrap();
        assert_near([host.read(&rig, &viewport)[0]; 3], grey(0.18 * stops.exp2()), 3);
    }
}

#[test]
fn depth_of_field_blurs_by_the_thin_lens_law_and_leaves_the_focus_sharp() {
    let mut rig = Rig::new();
    rig.view.size = (400, 400).into();
    rig.view.projection = Projection::perspective(90f32.to_radians(), 0.1);
    // A wall at a depth of 10 m, whose edge runs down the middle.
    rig.show(&square(40.0), unlit(WHITE), at(-20.0, 0.0));
    rig.show(&square(40.0), unlit(BLACK), at(20.0, 0.0));
    let mut blur_width = |focus, aperture| {
        rig.view.depth_of_field = Some(DepthOfField::new(focus, aperture));
        let picture = rig.picture();
        (0..400).filter(|&x| (20..254).contains(&pixel(&picture, x, 200)[0])).count() as f32
    };
    assert_eq!(blur_width(10.0, 1.0), 0.0);
    for (focus, aperture) in [(2.0, 0.1), (5.0, 0.6), (20.0, 1.0)] {
        let (found, expected) = (blur_width(focus, aperture), aperture * (1.0 / focus - 0.1f32).abs() * 200.0);
        assert!((found - expected).abs() <= 2.5, "{found} pixels, and not {expected}");
    }
}

/// Turns red to green, green to blue, and blue to red.
pub const ROTATING_CUBE: &str = "\u{feff}# Made by a colourist\r\nTITLE \"Round and round\"\r\nLUT_3D_SIZE 2\r\n\r\n\
    0 0 0\r\n0 1 0\r\n0 0 1\r\n0 1 1\r\n1 0 0\r\n1.0\t1.0\t0.0\r\n1 0 1\r\n1e0 1 1";

#[test]
fn a_cube_file_grades_the_picture_and_its_background() {
    let mut rig = Rig::new();
    rig.view.background = Background::Color(Vec3::X);
    rig.show(&square(2.0), unlit([200, 100, 50]), at(0.0, 0.0));
    let cases = [
        (ROTATING_CUBE, [50, 200, 100], GREEN),
        ("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n", [55, 155, 205], [0, 255, 255]),
        ("LUT_1D_SIZE 2\nDOMAIN_MAX 2 2 2\n0 0 0\n1 1 1\n", [100, 50, 25], [128, 0, 0]),
    ];
    for (text, surface, background) in cases {
        rig.view.color_grading = Some(ColorLut::from_cube("look.cube", text).unwrap());
        let found = rig.colors([(0.0, 0.0), (3.0, 0.0)]);
        assert_near(found[0], surface, 1);
        assert_near(found[1], background, 1);
    }
}

#[test]
fn a_broken_cube_file_is_refused_with_its_line() {
    let cases = [
        ("LUT_3D_SIZE 4096\n", "1:1: the size is 4096, and must be from 2 to 129"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 0,5 1\n", "3:1: \"0,5\" is not a number"),
        ("LUT_3D_SIZE 2\n0 0 0\n", "2:6: the table has 1"),
        ("0 0 0\n", "1:1: LUT_3D_SIZE or LUT_1D_SIZE must come before"),
        ("", "1:1: the file has no"),
    ];
    for (text, why) in cases {
        let error = ColorLut::from_cube("look.cube", text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("look.cube:{why}")), "{error}");
    }
}
