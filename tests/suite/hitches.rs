//! Frames that go on without what would hold them up.

use std::time::{Duration, Instant};

use proscenium::{
    asset::{ColorSpace, Light, Material, Shadow, Texture, Transform},
    command::{FrameStats, PixelFormat, Pose, Viewport},
    glam::{Affine3, Vec3},
    render::{Culling, Renderer},
};

use crate::{
    animation::two_joint_strip,
    embedding::{Host, draw, light_a_cube},
    objects::stage,
    support::*,
};

pub fn hurried(host: &Host, culling: Culling) -> (Rig, Viewport) {
    let options =
        options(|options| (options.avoids_hitches, options.frame_lag, options.culling) = (Some(true), false, culling));
    let mut rig = Rig::on(Renderer::for_device(&host.device, &host.queue, &options).unwrap());
    let viewport = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
    (rig, viewport)
}

/// Draws until a frame is complete, and returns them all.
pub fn frames_until_complete(rig: &mut Rig, viewport: &Viewport) -> Vec<FrameStats> {
    let (mut frames, started) = (Vec::<FrameStats>::new(), Instant::now());
    while frames.last().is_none_or(|last| last.is_incomplete) {
        assert!(started.elapsed() < Duration::from_secs(80), "it never arrives");
        draw(rig, viewport);
        rig.renderer.end_frame().unwrap();
        frames.push(*rig.renderer.stats());
    }
    frames
}

// SCENE-5
#[test]
fn no_frame_waits_for_the_pipeline_of_a_first_skin_pane_spot_light_or_panel() {
    let host = Host::new(true);
    for culling in [Culling::Cpu, Culling::Gpu] {
        let (mut rig, viewport) = hurried(&host, culling);
        rig.look_from(Vec3::new(2.0, 3.0, 5.0), Vec3::ZERO);
        (rig.view.shadows, rig.view.local_shadows) = (true, true);
        rig.show(&cube(), Material::new(Vec3::X), at(0.0, 0.0));
        rig.show(&square(8.0), Material::new(Vec3::ONE), Transform::from_xyz(0.0, 0.0, -1.0));
        let first = frames_until_complete(&mut rig, &viewport);
        assert!(first.len() == 1 && first[0].pipelines_built > 0, "a first frame is whole");

        let additions: [fn(&mut Rig); 4] = [
            |rig| {
                let (strip, pose) = (rig.primitive(&two_joint_strip(), unlit(GREEN)), [Affine3::IDENTITY; 2]);
                rig.renderer.writer().add_skeletal(rig.scene, &strip, at(-1.5, 0.0), Pose::new(&pose, &[])).unwrap();
            },
            |rig| _ = rig.show(&square(1.0), unlit(BLUE).blended(0.5), at(1.5, 0.0)),
            |rig| {
                let spot = Light::spot(Vec3::ONE, 60.0, 0.5, 0.8).with_shadow(Shadow::default());
                rig.renderer.writer().add_light(rig.scene, &spot, Transform::from_xyz(-1.0, 1.0, 3.0)).unwrap();
            },
            |rig| {
                let panel = Light::rect(Vec3::Y, 20.0, 3.0, 1.0);
                rig.renderer.writer().add_light(rig.scene, &panel, Transform::from_xyz(1.0, 0.0, 2.0)).unwrap();
            },
        ];
        for add in additions {
            let before = host.read(&rig, &viewport);
            add(&mut rig);
            let frames = frames_until_complete(&mut rig, &viewport);
            assert!(frames.len() > 1 && frames.iter().all(|frame| frame.pipelines_built == 0), "{frames:#?}");
            let after = host.read(&rig, &viewport);
            assert!(after != before && after == rig.picture().rgba);
        }
    }
}

// SCENE-1, SCENE-5
#[test]
fn a_frame_that_is_read_waits_for_all_that_is_new() {
    let (mut rig, viewport) = hurried(&Host::new(true), Culling::Auto);
    light_a_cube(&mut rig);
    frames_until_complete(&mut rig, &viewport);
    rig.show(&square(1.0), unlit(BLUE).blended(0.5), at(1.5, 0.0));
    draw(&mut rig, &viewport);
    rig.renderer.end_frame().unwrap();
    assert!(rig.renderer.stats().is_incomplete);
    let first = rig.picture();
    frames_until_complete(&mut rig, &viewport);
    assert!(first == rig.picture());
}

// SCENE-6
#[test]
fn fifty_large_textures_start_coarse_and_arrive_within_a_budget_a_frame() {
    let host = Host::new(false);
    let (mut rig, viewport) = hurried(&host, Culling::Auto);
    let row = [[255, 0, 0, 255].repeat(1024), [0, 255, 0, 255].repeat(1024)].concat();
    let make =
        || (0..25).map(|_| Texture::new(2048, 2048, row.repeat(2048), ColorSpace::Srgb).unwrap()).collect::<Vec<_>>();
    let textures = std::thread::scope(|scope| [scope.spawn(make), scope.spawn(make)].map(|half| half.join().unwrap()));
    for (index, texture) in textures.concat().into_iter().enumerate() {
        let mut material = unlit(WHITE);
        material.base_color_texture = Some(texture.into());
        rig.show(&square(1.0), material, at((index % 8) as f32 - 3.5, (index / 8) as f32 - 3.5));
    }
    draw(&mut rig, &viewport);
    rig.renderer.end_frame().unwrap();
    let (first, coarse) = (*rig.renderer.stats(), host.read(&rig, &viewport));
    let frames = [vec![first], frames_until_complete(&mut rig, &viewport)].concat();
    assert!(frames.len() > 60 && frames.iter().all(|frame| frame.scene_upload_bytes < 18 << 20), "{}", frames.len());
    let whole = rig.picture();
    assert!(count_of(&whole, RED) > 1000 && host.read(&rig, &viewport) == whole.rgba);
    assert!(share_differing(&coarse, &whole.rgba, 140) < 0.01);
}

// SCENE-6
#[test]
fn a_large_texture_that_is_replaced_each_frame_is_shown_whole() {
    let host = Host::new(false);
    let (rig, viewport) = hurried(&host, Culling::Auto);
    let (mut rig, mut scene) = stage(rig);
    // A column is a pixel wide. The stand-in would be an even mix.
    let columns = [[255, 0, 0, 255], [0, 255, 0, 255]].concat().repeat(1280 * 1440);
    let (wall, screen) = (square(320.0), scene.add_mesh(&cube(), unlit(WHITE), at(0.0, 0.0)));
    for _ in 0..4 {
        let mut material = unlit(WHITE);
        material.base_color_texture = Some(Texture::new(2560, 1440, columns.clone(), ColorSpace::Srgb).unwrap().into());
        scene.set_mesh(screen, &wall, material).unwrap();
        scene.update(rig.writer(), 0.0).unwrap();
        draw(&mut rig, &viewport);
        rig.renderer.end_frame().unwrap();
    }
    let picture = host.read(&rig, &viewport);
    assert!(picture.chunks(4).all(|pixel| pixel[0].abs_diff(pixel[1]) > 200), "{:?}", &picture[..16]);
}
