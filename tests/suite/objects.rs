//! `embed::Scene`: models and lights with no actor in sight.

use proscenium::{
    animation::Playback,
    asset::{ColorSpace, Light, Material, Texture, Transform},
    command::{CommandError, FrameStats},
    embed::{self, ObjectError, Orbit, Scene},
    glam::{Vec3, Vec4},
};

use crate::{animation::waving_model, support::*};

pub fn stage(mut rig: Rig) -> (Rig, Scene) {
    let scene = Scene::new(rig.writer());
    rig.view.scene = scene.id();
    (rig, scene)
}

pub fn update(rig: &mut Rig, scene: &mut Scene, seconds: f32) -> FrameStats {
    scene.update(rig.writer(), seconds).unwrap();
    rig.frame()
}

#[test]
fn a_model_is_added_moved_played_posed_tinted_and_removed() {
    let ((mut rig, mut scene), model) = (stage(Rig::new()), waving_model());
    let strip = scene.add_model(&model, at(-2.0, 0.0));
    let tips = [(-2.0, 1.9), (0.0, 1.9), (1.9, 1.9)];
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors(tips), [WHITE, BLACK, BLACK]);
    scene.set_transform(strip, at(0.0, 0.0)).and(scene.set_tint(strip, Vec3::Y.extend(1.0))).unwrap();
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors(tips), [BLACK, GREEN, BLACK]);
    scene.animator(strip).unwrap().play(Playback::once(&model.clips[0])).unwrap();
    update(&mut rig, &mut scene, 1.0);
    assert_eq!(rig.colors(tips), [BLACK, BLACK, GREEN]);
    let tip = scene.joint(strip, "Tip").unwrap();
    scene.pose(tip, at(-2.0, 2.0)).unwrap();
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors(tips), [GREEN, BLACK, BLACK]);
    assert_eq!(Vec3::from(scene.world_from_joint(tip).unwrap().translation), Vec3::new(-2.0, 2.0, 0.0));
    assert_eq!(update(&mut rig, &mut scene, 1.0).updated, 0);

    assert!(scene.joint(strip, "Tail").unwrap_err().to_string().contains(r#"["Tip", "Root"]"#));
    scene.remove(strip).unwrap();
    assert_eq!(scene.pose(tip, at(0.0, 0.0)), Err(ObjectError::Gone));
    let stats = update(&mut rig, &mut scene, 0.0);
    assert_eq!([stats.skeletal_meshes, stats.meshes, stats.materials], [0; 3]);
}

#[test]
fn a_feed_keeps_only_the_latest_pose_while_nothing_is_drawn() {
    let (mut rig, mut scene) = stage(Rig::new());
    let strip = scene.add_model(&waving_model(), at(0.0, 0.0));
    let (feed, tip) = (scene.feed(), scene.joint(strip, "Tip").unwrap());
    let telemetry = std::thread::spawn(move || {
        for step in 0..=100_000 {
            feed.set_transform(strip, at(step as f32 * 1e-5, 0.0));
            feed.pose([(tip, at(step as f32 * 2e-5, 2.0))]);
        }
    });
    telemetry.join().unwrap();
    assert_eq!(scene.feed().waiting(), 2);
    update(&mut rig, &mut scene, 0.0);
    assert_eq!((rig.colors([(1.0, 0.1), (2.9, 1.9)]), scene.feed().waiting()), ([WHITE; 2], 0));
}

#[test]
fn meshes_textures_and_lights_are_replaced_from_code_and_the_old_ones_freed() {
    let (mut rig, mut scene) = stage(Rig::new());
    let painted = |[r, g, b]: [u8; 3]| {
        let mut material = unlit(WHITE);
        material.base_color_texture = Some(Texture::new(1, 1, vec![r, g, b, 255], ColorSpace::Srgb).unwrap().into());
        material
    };
    let object = scene.add_mesh(&square(1.0), painted(RED), at(1.0, 0.0));
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors([(1.0, 0.0), (2.5, 0.0)]), [RED, BLACK]);
    scene.set_mesh(object, &square(4.0), painted(BLUE)).unwrap();
    let stats = update(&mut rig, &mut scene, 0.0);
    assert_eq!((rig.colors([(1.0, 0.0), (2.5, 0.0)]), stats.meshes, stats.textures), ([BLUE; 2], 1, 1));

    scene.set_mesh(object, &square(4.0), Material::new(Vec3::ONE)).unwrap();
    let sun = scene.add_light(Light::directional(Vec3::X, 9.0), Transform::IDENTITY);
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.middle(), RED);
    scene.set_light(sun, Light::directional(Vec3::Y, 9.0)).unwrap();
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.middle(), GREEN);
    assert_eq!(scene.set_light(object, Light::point(Vec3::ONE, 1.0)), Err(ObjectError::WrongKind("a light")));

    scene.set_transform(object, at(f32::NAN, 0.0)).unwrap();
    assert_eq!(scene.update(rig.writer(), 0.0), Err(CommandError::BadNumber("transform")));
    assert_eq!(rig.middle(), GREEN);
}

#[test]
fn each_view_shows_its_own_scene_and_layers() {
    for culling in CULLINGS {
        let (mut rig, mut scene) = stage(Rig::with(|options| options.culling = culling));
        rig.show(&square(8.0), unlit(BLUE), Transform::from_xyz(0.0, 0.0, 1.0));
        let [_, second] =
            [(RED, -2.0), (GREEN, 2.0)].map(|(rgb, x)| scene.add_mesh(&square(1.0), unlit(rgb), at(x, 0.0)));
        update(&mut rig, &mut scene, 0.0);
        scene.set_layers(second, 0b10).unwrap();
        update(&mut rig, &mut scene, 0.0);
        for (layers, expected) in [(0b11, [RED, GREEN]), (0b01, [RED, BLACK]), (0b10, [BLACK, GREEN])] {
            rig.view.layers = layers;
            assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), expected);
        }
        (rig.view.scene, rig.view.layers) = (rig.scene, 1);
        scene.destroy(rig.writer()).unwrap();
        assert_eq!((rig.middle(), rig.frame().static_meshes), (BLUE, 1));
    }
}

#[test]
fn a_z_up_orbit_has_z_up_on_the_screen_and_sees_the_grid_below() {
    let (mut rig, mut scene) = stage(Rig::new());
    let grid = scene.add_strokes(embed::grid(1.0, 2), Vec3::X, 2.0);
    scene.set_transform(grid, Transform::IDENTITY.with_rotation(Orbit::Z_UP)).unwrap();
    assert!((scene.bounds().max - Vec3::new(2.0, 2.0, 0.0)).length() < 1e-5);
    let mut orbit = Orbit::new(Vec3::Z, 0.7, std::f32::consts::FRAC_PI_2, 8.0);
    orbit.upright = Orbit::Z_UP;
    orbit.aim(&mut rig.view);
    let above = rig.view.project(Vec3::Z * 2.0).unwrap();
    assert!((above.x - 32.0).abs() < 1e-3 && above.y < 30.0);
    update(&mut rig, &mut scene, 0.0);
    let picture = image::RgbaImage::from_vec(64, 64, rig.picture().rgba).unwrap();
    assert!(box_around(&picture, |rgb| rgb == RED).unwrap()[1] > 32);
}

// EMBED-6
#[test]
fn a_refused_value_costs_no_other_change() {
    let (mut rig, mut scene) = stage(Rig::new());
    let [tinted, hidden] = [-2.0, 2.0].map(|x| scene.add_mesh(&square(1.0), unlit(WHITE), at(x, 0.0)));
    update(&mut rig, &mut scene, 0.0);
    scene.set_transform(tinted, at(-2.0, 2.0)).unwrap();
    [tinted, hidden].into_iter().for_each(|object| scene.set_transform(object, at(f32::NAN, 0.0)).unwrap());
    scene.set_tint(tinted, Vec3::Y.extend(1.0)).and(scene.set_tint(tinted, Vec4::NAN)).unwrap();
    scene.set_layers(hidden, 0).unwrap();
    assert_eq!(scene.update(rig.writer(), 0.0), Err(CommandError::BadNumber("transform")));
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors([(-2.0, 2.0), (2.0, 0.0)]), [GREEN, BLACK]);
}

// EMBED-6
#[test]
fn a_part_that_the_writer_has_hidden_stays_hidden_when_its_object_is_tinted() {
    let (mut rig, mut scene) = stage(Rig::new());
    let object = scene.add_mesh(&square(1.0), unlit(WHITE), at(0.0, 0.0));
    update(&mut rig, &mut scene, 0.0);
    let request = rig.renderer.writer().pick(&rig.view, (32, 32), false).unwrap();
    let part = rig.renderer.wait_for(request).unwrap().unwrap().proxy;
    rig.writer().set_layers(part, 0).unwrap();
    scene.set_tint(object, Vec3::Y.extend(1.0)).unwrap();
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.middle(), BLACK);
    rig.writer().set_layers(part, 1).unwrap();
    assert_eq!(rig.middle(), GREEN);
}
