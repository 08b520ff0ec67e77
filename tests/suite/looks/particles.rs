//! Emitters.

use std::f32::consts::PI;

use proscenium::{
    asset::{ColorSpace, Emitter, EmitterShape, Light, ParticleForm, Transform},
    command::{Image, ProxyId},
    glam::{Quat, Vec3, Vec4},
    render::{Backend, Culling},
    world::{Particles, Spawn},
};

use super::*;
use crate::shading::{halves, light, matte};

/// One particle half a metre wide, which rests for four seconds.
fn single(edit: impl FnOnce(&mut Emitter)) -> Emitter {
    let mut emitter = Emitter::default();
    (emitter.rate, emitter.burst, emitter.lifetime, emitter.speed, emitter.size) =
        (0.0, 1, [4.0; 2], [0.0; 2], [0.5; 2]);
    edit(&mut emitter);
    emitter
}

pub fn fountain() -> Emitter {
    single(|emitter| {
        (emitter.rate, emitter.burst, emitter.burst_interval, emitter.lifetime) = (37.0, 20, 0.7, [1.0, 2.0]);
        (emitter.speed, emitter.spread, emitter.gravity, emitter.size) =
            ([2.0, 5.0], 0.6, Vec3::NEG_Y * 4.0, [0.2, 0.4]);
        (emitter.turbulence, emitter.drag, emitter.spin) = (0.5, 0.3, [-2.0, 2.0]);
    })
}

/// Ends a frame, so that the emitter starts now.
fn emit(rig: &mut Rig, emitter: &Emitter, material: Material, place: Transform) -> ProxyId {
    let primitive = rig.primitive(&square(1.0), material);
    let proxy = rig.renderer.writer().add_emitter(rig.scene, &primitive, emitter, place).unwrap();
    rig.frame();
    proxy
}

fn picture_at(rig: &mut Rig, seconds: f64) -> Image {
    rig.renderer.writer().set_time(rig.scene, seconds).unwrap();
    rig.picture()
}

/// The left, bottom, right and top of all that is drawn, in metres.
fn extent(picture: &Image) -> [f32; 4] {
    let image = image::RgbaImage::from_raw(64, 64, picture.rgba.clone()).unwrap();
    let [left, top, right, bottom] =
        box_around(&image, |rgb| rgb != BLACK).expect("nothing is drawn").map(|at| at as f32 / 8.0);
    [left - 4.0, 3.875 - bottom, right - 3.875, 4.0 - top]
}

#[track_caller]
fn assert_extent(picture: &Image, expected: [f32; 4], tolerance: f32) {
    let found = extent(picture);
    assert!(Vec4::from(found).abs_diff_eq(expected.into(), tolerance), "{found:?} is not {expected:?}");
}

#[test]
fn a_particle_follows_its_forces_and_dies_on_time() {
    let carried = 2.0 - (1.0 - (-2f32).exp());
    let cases: [(fn(&mut Emitter), _); 4] = [
        (|emitter| emitter.speed = [1.5; 2], [0.0, 3.0]),
        (|emitter| (emitter.speed, emitter.gravity) = ([2.0; 2], Vec3::new(1.0, -3.0, 0.0)), [2.0, -2.0]),
        (|emitter| (emitter.speed, emitter.drag) = ([4.0; 2], 2.0), [0.0, 2.0 * (1.0 - (-4f32).exp())]),
        (|emitter| (emitter.wind, emitter.drag) = (Vec3::X * -2.0, 1.0), [-2.0 * carried, 0.0]),
    ];
    for (culling, (edit, [x, y])) in CULLINGS.into_iter().cycle().zip(cases) {
        let mut rig = with_own_clock(Rig::with(|options| options.culling = culling));
        emit(&mut rig, &single(edit), unlit(WHITE), at(0.0, 0.0));
        assert_extent(&picture_at(&mut rig, 2.0), [x - 0.25, y - 0.25, x + 0.25, y + 0.25], 0.13);
        assert_eq!(count_of(&picture_at(&mut rig, 4.01), WHITE), 0);
    }
}

#[test]
fn particles_are_born_in_their_shape_and_seen_from_an_emitter_outside_the_view() {
    let cases = [
        (EmitterShape::Box(Vec3::new(6.0, 2.0, 1.0)), [3.0, 1.0], true),
        (EmitterShape::Sphere(2.0), [2.0, 2.0], false),
        (EmitterShape::Disc(3.0), [3.0, 0.0], true),
    ];
    for (culling, (shape, [x, y], has_corners)) in CULLINGS.into_iter().zip(cases) {
        let mut rig = with_own_clock(Rig::with(|options| options.culling = culling));
        let cloud = single(|emitter| {
            (emitter.burst, emitter.shape, emitter.size, emitter.speed) = (20_000, shape, [0.2; 2], [30.0; 2])
        });
        emit(&mut rig, &cloud, unlit(WHITE), at(0.0, -30.0));
        let picture = picture_at(&mut rig, 1.0);
        assert_extent(&picture, [-x, -y, x, y], 0.15);
        assert_eq!(color_at(&picture, x * 0.9, y * 0.9) == WHITE, has_corners);
    }
}

#[test]
fn the_rate_bursts_and_duration_decide_how_many_are_alive() {
    let mut rig = with_own_clock(Rig::new());
    let mut spark = Material::unlit(Vec3::splat(1.0 / 64.0));
    spark.alpha_mode = proscenium::asset::AlphaMode::Add;
    let mut emitter =
        single(|emitter| (emitter.rate, emitter.burst, emitter.burst_interval, emitter.duration) = (2.0, 10, 3.0, 8.0));
    let proxy = emit(&mut rig, &emitter, spark, at(0.0, 0.0));
    let assert_alive = |rig: &mut Rig, seconds, count: u8| {
        assert_near(color_at(&picture_at(rig, seconds), 0.0, 0.0), grey(f32::from(count) / 64.0), 1);
        assert_eq!(rig.frame().particles, u64::from(count));
    };
    assert_alive(&mut rig, 1.1, 10 + 3);
    assert_alive(&mut rig, 3.1, 20 + 7);
    rig.writer().burst(proxy, 5).unwrap();
    assert_alive(&mut rig, 4.1, 10 + 8 + 5);
    emitter.rate = 0.0;
    rig.writer().set_emitter(proxy, &emitter).unwrap();
    assert_alive(&mut rig, 4.1, 10 + 8 + 5);
    assert_alive(&mut rig, 7.1, 10 + 2 + 5);
    assert_alive(&mut rig, 10.1, 0);

    emitter.rate = 1e7;
    assert!(rig.writer().set_emitter(proxy, &emitter).unwrap_err().to_string().contains("at most 16777216"));
}

#[test]
fn the_same_seed_and_time_give_the_same_picture_at_any_frame_rate_and_on_opengl() {
    let after = |backend, seed, frames: u8| {
        let mut rig = with_own_clock(Rig::with(|options| (options.backend, options.culling) = (backend, Culling::Cpu)));
        let mut emitter = fountain();
        emitter.seed = seed;
        emit(&mut rig, &emitter, unlit(WHITE), at(0.0, -2.0));
        (1..=frames).map(|frame| picture_at(&mut rig, 2.5 * f64::from(frame) / f64::from(frames))).last().unwrap()
    };
    let picture = after(Backend::Vulkan, 1, 1);
    assert!(count_of(&picture, WHITE) > 200 && picture == after(Backend::Vulkan, 1, 23));
    assert!(share_differing(&picture.rgba, &after(Backend::Gl, 1, 2).rgba, 0) < 0.003);
    assert!(share_differing(&picture.rgba, &after(Backend::Vulkan, 2, 1).rgba, 0) > 0.05);
}

#[test]
fn size_colour_and_flipbook_frame_follow_the_life() {
    let (mut rig, mut material) = (with_own_clock(Rig::new()), unlit(WHITE));
    material.base_color_texture = halves([255, 255, 0, 255], [0, 255, 255, 255], ColorSpace::Srgb);
    let emitter = single(|emitter| {
        (emitter.size_over_life, emitter.flipbook) = (vec![0.0, 8.0, 16.0], [2, 1]);
        emitter.color_over_life = vec![Vec4::ONE, Vec4::new(1.0, 0.0, 1.0, 1.0)];
    });
    emit(&mut rig, &emitter, material, at(0.0, 0.0));
    for (seconds, color) in [(1.0, [255, encoded(0.75), 0]), (3.0, [0, encoded(0.25), 255])] {
        let picture = picture_at(&mut rig, seconds.into());
        assert_extent(&picture, [-seconds, -seconds, seconds, seconds], 0.01);
        [-0.5, 0.5].into_iter().for_each(|x| assert_near(color_at(&picture, x, 0.0), color, 1));
    }
}

#[test]
fn a_moving_emitter_leaves_its_particles_behind_as_a_ribbon_unless_they_are_local() {
    for (is_local, form, expected) in [
        (false, ParticleForm::Ribbon, [-3.0, -0.25, 3.0, 0.25]),
        (true, ParticleForm::Billboard, [2.75, -0.25, 3.25, 0.25]),
    ] {
        let mut rig = with_own_clock(Rig::new());
        let trail =
            single(|emitter| (emitter.rate, emitter.burst, emitter.is_local, emitter.form) = (4.0, 0, is_local, form));
        let proxy = emit(&mut rig, &trail, unlit(WHITE), at(-3.0, 0.0));
        rig.writer().set_transform(proxy, at(3.0, 0.0)).unwrap();
        let picture = picture_at(&mut rig, 1.001);
        assert_extent(&picture, expected, 0.13);
        assert_eq!(count_of(&picture, WHITE) as f32, (expected[2] - expected[0]) * 8.0 * 4.0, "it has no gap");
    }
}

#[test]
fn billboards_face_the_camera_streaks_lie_along_their_motion_and_meshes_are_lit() {
    let mut rig = with_own_clock(Rig::new());
    let turned = at(0.0, 0.0).with_rotation(Quat::from_rotation_z(-PI / 2.0));
    let streak =
        single(|emitter| (emitter.form, emitter.speed, emitter.stretch) = (ParticleForm::Streak, [2.0; 2], 0.5));
    let proxy = emit(&mut rig, &streak, unlit(WHITE), turned);
    assert_extent(&picture_at(&mut rig, 1.0), [0.75, -0.25, 2.25, 0.25], 0.13);

    rig.writer().set_emitter(proxy, &single(|_| {})).unwrap();
    rig.view.world_from_view = Transform::from_xyz(7.0, 5.0, -4.0).looking_at(Vec3::ZERO).into();
    assert_extent(&rig.picture(), [-0.25, -0.25, 0.25, 0.25], 0.01);

    let mut rig = with_own_clock(Rig::new());
    let (debris, emitter) = (
        rig.primitive(&cube(), matte()),
        single(|emitter| (emitter.form, emitter.size) = (ParticleForm::Mesh, [2.0; 2])),
    );
    rig.renderer.writer().add_emitter(rig.scene, &debris, &emitter, at(-2.0, 0.0)).unwrap();
    rig.add(&debris, at(2.0, 0.0));
    light(&mut rig, Light::directional(Vec3::ONE, 2.0), Transform::IDENTITY);
    let [particle, mesh] = rig.colors([(-2.0, 0.0), (2.0, 0.0)]);
    assert!(particle == mesh && mesh[0] > 100, "{particle:?} {mesh:?}");
}

#[test]
fn a_users_material_reads_a_particles_life_and_fades_against_depth() {
    let mut rig = with_own_clock(Rig::new());
    rig.show(&square(4.0), unlit(BLACK), Transform::from_xyz(2.0, 0.0, -1.0));
    let mut smoke = shaded(&painted("vec3f((*s).instance_data.xy, 0.0)")).blended(1.0);
    smoke.depth.fade = 2.0;
    emit(&mut rig, &single(|emitter| emitter.size = [4.0; 2]), smoke, at(0.0, 0.0));
    let picture = picture_at(&mut rig, 1.0);
    assert_near(color_at(&picture, -1.0, 0.0), [0.25, 1.0, 0.0].map(encoded), 1);
    assert_near(color_at(&picture, 1.0, 0.0), [0.125, 0.5, 0.0].map(encoded), 2);
}

#[test]
fn a_million_particles_take_the_packets_uploads_and_draws_of_ten() {
    let costs = [10, 1_000_000].map(|count| {
        let mut rig = Rig::noop();
        let emitter = single(|emitter| (emitter.rate, emitter.burst, emitter.warm_up) = (count as f32 / 4.0, 0, 5.0));
        rig.world.spawn(Spawn::component(Particles::new(emitter, unlit(WHITE)))).unwrap();
        let stats = (0..3).map(|_| (rig.world.tick(0.01), rig.frame()).1).last().unwrap();
        assert!(stats.particles.abs_diff(count) <= 1, "{}", stats.particles);
        [stats.packet_bytes, stats.upload_bytes, stats.scene_bytes, stats.draws]
    });
    assert_eq!(costs[0], costs[1]);
}

#[test]
fn only_particles_that_cast_shadows_have_them_redrawn() {
    for (material, maps) in [(unlit(WHITE).blended(0.5), 0), (unlit(WHITE), 1)] {
        let mut rig = with_own_clock(Rig::new());
        (rig.view.shadows, rig.view.local_shadows) = (true, true);
        rig.show(&square(8.0), matte(), Transform::from_xyz(0.0, 0.0, -3.0));
        let spot = Light::spot(Vec3::ONE, 50.0, 0.5, 0.8).with_shadow(Default::default());
        light(&mut rig, spot, Transform::from_xyz(0.0, 0.0, 3.0));
        emit(&mut rig, &fountain(), material, at(0.0, 0.0));
        rig.renderer.writer().set_time(rig.scene, 0.5).unwrap();
        assert_eq!(rig.frame().shadow_maps_drawn, maps);
    }
}
