//! How samples build up to a picture, and each way of asking for one.

use proscenium::{
    asset::{ColorSpace, Environment},
    command::{CommandError, Outputs, Sensor, SetByName},
    glam::{DVec3, Quat, Vec3},
};

use super::*;
use crate::{effects::chalk, shading::halves};

/// A textured floor under a roof, with soft and noisy light.
fn noisy(samples: u32) -> Rig {
    let mut rig = traced(samples);
    rig.view.environment = Some(Environment::studio());
    let floor =
        with(chalk(Vec3::ONE), |it| it.base_color_texture = halves([255; 4], [128, 60, 60, 255], ColorSpace::Srgb));
    rig.show(&square(8.0), floor, at(0.0, 0.0));
    rig.show(&cube(), chalk(Vec3::splat(0.7)), at_depth(1.0, 1.0, 1.5).with_scale(Vec3::splat(2.0)));
    rig
}

fn error_between(a: &Image, b: &Image) -> f32 {
    let squares = a.rgba.iter().zip(&b.rgba).map(|(a, b)| f32::from(a.abs_diff(*b)).powi(2));
    (squares.sum::<f32>() / a.rgba.len() as f32).sqrt()
}

#[test]
fn the_error_falls_with_more_samples_and_with_the_denoiser() {
    let mut rig = noisy(4);
    let [few, denoised, more, reference] =
        [(4, false), (4, true), (16, false), (256, false)].map(|(samples, denoise)| {
            (rig.view.path_tracing.samples, rig.view.path_tracing.denoise) = (samples, denoise);
            rig.picture()
        });
    let [few, denoised, more] = [few, denoised, more].map(|picture| error_between(&picture, &reference));
    assert!(more < few / 2.0 && denoised < few / 2.5, "{few} {denoised} {more}");
}

#[test]
fn a_drawn_view_refines_in_slices_to_the_picture_that_is_read_at_once() {
    let (mut rig, whole) = (noisy(9), noisy(9).picture());
    let first = rig.frame();
    assert!(first.is_incomplete && first.paths_traced == 0);
    let mut paths = Vec::new();
    while rig.renderer.stats().is_incomplete && paths.len() < 100 {
        paths.push(rig.frame().paths_traced);
    }
    assert_eq!((paths.iter().sum::<u64>(), rig.frame().paths_traced), (9 * 64 * 64, 0));
    assert!(rig.picture() == whole && rig.renderer.stats().paths_traced == 0);

    rig.view.path_tracing.samples = 12;
    assert!(rig.picture() == noisy(12).picture() && rig.renderer.stats().paths_traced == 3 * 64 * 64);
    rig.view.path_tracing.samples = 9;
    assert!(rig.picture() == whole);
    add_sun(&mut rig);
    assert!(rig.frame().is_incomplete && rig.picture() != whole);
}

#[test]
fn sensors_get_traced_colours_beside_exact_depths() {
    let mut rig = noisy(2);
    rig.look_from(Vec3::Z * 10.0, Vec3::ZERO);
    let outputs = with(Outputs::default(), |it| (it.color, it.depth) = (true, true));
    let cameras =
        [12.0, 10.0].map(|z| with(Sensor::new(DVec3::Z * z, Quat::IDENTITY), |it| it.projection = rig.view.projection));
    let request = rig.renderer.writer().read_cameras(&rig.view, &cameras, outputs).unwrap();
    let images = rig.renderer.wait_for(request).unwrap();
    let second: &[u8] = bytemuck::cast_slice(&images.color[images.color.len() / 2..]);
    assert_eq!(share_differing(second, &rig.picture().rgba, 1), 0.0);
    assert!((images.depth[40 * 64 + 24] - 12.0).abs() < 1e-3);
}

#[test]
fn settings_go_by_name_and_a_count_out_of_range_is_refused() {
    let mut rig = Rig::noop();
    for (name, value) in [("lighting", 2.0), ("path_tracing.samples", 3.0), ("path_tracing.denoise", 0.0)] {
        rig.view.set_by_name(name, &[value]).unwrap();
    }
    assert!(
        rig.view.lighting == Lighting::Traced && rig.view.path_tracing.samples == 3 && !rig.view.path_tracing.denoise
    );
    assert!(rig.view.set_by_name("path_tracing.bounces", &[201.0]).unwrap_err().to_string().contains("bounces"));
    rig.view.path_tracing.samples = 0;
    assert_eq!(rig.renderer.writer().draw(&rig.view), Err(CommandError::BadNumber("count of samples or bounces")));
}

#[test]
fn the_program_traces_with_its_flags_and_replays_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let robot = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb");
        let words = line.split(' ').map(|word| if word == "ROBOT" { robot } else { word });
        succeeded(program(folder.path()).args(words).args(["-o", "out.png"]).output().unwrap());
        read_png(folder.path().join("out.png"))
    };
    let render = |flags: &str| run(&format!("render ROBOT --size 48x48 --samples 2 {flags}"));
    let noisy = render("--lighting traced --denoise off --record capture");
    assert!(run("replay capture") == noisy && render("--quality best --denoise off") == noisy);
    assert!(render("--lighting traced") != noisy && render("--quality best --lighting direct --denoise off") != noisy);
}

#[test]
fn a_read_with_too_many_paths_stops_and_says_so_and_the_next_goes_on() {
    let mut rig = tracing(Rig::noop(), 3000);
    (rig.view.size, rig.view.path_tracing.bounces) = ((512, 512).into(), 1);
    rig.show(&square(1.0), unlit(WHITE), at(0.0, 0.0));
    rig.picture();
    let error = proscenium::command::SceneError::TooManySamples { traced: 2048, wanted: 3000 };
    assert_eq!(rig.renderer.take_errors(), [error]);
    rig.picture();
    assert_eq!((rig.renderer.take_errors(), rig.renderer.stats().paths_traced), (vec![], 952 * 512 * 512));
}
