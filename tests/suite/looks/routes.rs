//! Looks through the world and `embed`, in captures, after a lost device, and on OpenGL.

use std::{io::Cursor, sync::Arc};

use proscenium::{
    asset::{AlphaMode, ColorLut, ColorSpace, Decal, Emitter, Sky, Texture, Transform},
    capture::Replay,
    command::{AutoExposure, DepthOfField, Fog, Image, Instance, PixelFormat},
    glam::{Vec3, Vec4},
    render::{Backend, Culling},
    world::{InstancedMesh, Particles, PostProcess, Spawn, StaticMesh},
};

use super::{lens::ROTATING_CUBE, particles::fountain, *};
use crate::{
    captures::{Disk, damage_commands, play, unpack},
    objects::{stage, update},
    shading::halves,
};

fn colored_by_data_and_time() -> Material {
    shaded(&format!(
        "struct Params {{ blue: f32 }} {}",
        painted("(*s).instance_data.rgb * (*s).time + vec3f(0.0, 0.0, params.blue)")
    ))
}

/// It emits only on request, and its particles rise by 2 m a second.
fn launcher() -> Emitter {
    let mut emitter = Emitter::default();
    (emitter.rate, emitter.speed, emitter.size, emitter.lifetime) = (0.0, [2.0; 2], [1.0; 2], [9.0; 2]);
    emitter
}

/// Two instances, a particle after a second, and a decal.
const PLACES: [(f32, f32); 4] = [(-3.0, 0.0), (-1.0, 0.0), (1.0, 2.0), (3.0, 0.0)];

#[test]
fn the_world_has_a_component_for_each() {
    let (mut rig, material) = (Rig::new(), Arc::new(colored_by_data_and_time()));
    let mut tiles =
        InstancedMesh::new(&square(1.0), &material, [-3.0, -1.0].map(|x| Instance::new(at(x, 0.0))).to_vec());
    *tiles.data_mut(1).unwrap() = Vec4::Y;
    let mut particles = Particles::new(launcher(), unlit(WHITE));
    particles.burst(1);
    let world = &mut rig.world;
    world.spawn(Spawn::component(tiles)).unwrap();
    world.spawn(Spawn::component(StaticMesh::new(&square(1.0), unlit(WHITE))).at(at(3.0, 0.0))).unwrap();
    let emitter = world.spawn(Spawn::component(particles).at(at(1.0, 0.0))).unwrap();
    let decal = world.spawn(Spawn::component(Decal::new(Vec4::new(1.0, 0.0, 0.0, 1.0))).at(at(3.0, 0.0))).unwrap();
    rig.frame();
    (0..4).for_each(|_| rig.world.tick(0.25));
    assert_eq!(rig.colors(PLACES), [BLACK, GREEN, WHITE, RED]);

    let (world, mut values) = (&mut rig.world, Material::clone(&material));
    values.shader.as_mut().unwrap().set("blue", 1.0).unwrap();
    world.update_material(&material, values).unwrap();
    world.component_mut::<Decal>(world.find_component::<Decal>(decal).unwrap()).unwrap().color.y = 1.0;
    let particles = world.component_mut::<Particles>(world.find_component::<Particles>(emitter).unwrap()).unwrap();
    particles.emitter_mut().color_over_life = vec![Vec4::new(1.0, 0.0, 0.0, 1.0)];
    assert_eq!(rig.colors(PLACES), [BLUE, [0, 255, 255], RED, [255, 255, 0]]);

    [emitter, decal].into_iter().for_each(|actor| rig.world.set_visible(actor, false).unwrap());
    assert_eq!(rig.colors(PLACES)[2..], [BLACK, WHITE]);
    rig.world.component_mut::<Particles>(emitter).unwrap().burst(5);
    rig.frame();
    rig.world.set_visible(emitter, true).unwrap();
    assert_eq!(rig.frame().particles, 0, "a hidden emitter saves up no burst");

    let tile = rig.world.spawn(Spawn::component(StaticMesh::new(&square(1.0), &material))).unwrap();
    rig.world.set_instance_data(tile, Vec4::X).unwrap();
    assert!(rig.world.set_instance_data(decal, Vec4::X).is_err() && rig.middle() == [255, 0, 255]);

    let mut post_process = PostProcess::default();
    post_process.effects.push(shader(&effect("p.color.gbr")));
    rig.world
        .spawn(Spawn::component(post_process))
        .and(rig.world.spawn(Spawn::component(Fog::new(Vec3::Y, 9.0))))
        .unwrap();
    rig.world.apply_view_components(&mut rig.view);
    assert_eq!(rig.colors(PLACES), [RED; 4]);
    assert!(rig.world.destroy(emitter) && rig.world.destroy(decal));
    let stats = rig.frame();
    assert_eq!([stats.emitters, stats.particles, stats.decals], [0; 3]);
}

#[test]
fn an_embedded_scene_has_each() {
    let (mut rig, mut scene) = stage(Rig::new());
    let row = [-3.0, -1.0].map(|x| Instance::new(at(x, 0.0))).to_vec();
    let tiles = scene.add_instances(&square(1.0), colored_by_data_and_time(), row);
    scene.add_mesh(&square(1.0), unlit(WHITE), at(3.0, 0.0));
    let emitter = scene.add_emitter(launcher(), unlit(WHITE), at(1.0, 0.0));
    let decal = scene.add_decal(Decal::new(Vec4::new(1.0, 0.0, 0.0, 1.0)), at(3.0, 0.0));
    scene.set_instance_data(tiles, 1, &[Vec4::Y]).and(scene.burst(emitter, 1)).unwrap();
    update(&mut rig, &mut scene, 0.0);
    update(&mut rig, &mut scene, 1.0);
    assert_eq!(rig.colors(PLACES), [BLACK, GREEN, WHITE, RED]);

    let mut blue = launcher();
    blue.color_over_life = vec![Vec4::new(0.0, 0.0, 1.0, 1.0)];
    scene.set_emitter(emitter, blue).and(scene.set_decal(decal, Decal::new(Vec4::new(0.0, 1.0, 0.0, 1.0)))).unwrap();
    scene.set_instance_data(tiles, 0, &[Vec4::X]).unwrap();
    assert!(scene.burst(decal, 1).is_err());
    scene.set_instance_data(tiles, 2, &[Vec4::X]).unwrap();
    assert!(scene.update(rig.writer(), 0.0).unwrap_err().to_string().contains("no instance 2"));
    assert_eq!(rig.colors(PLACES), [RED, GREEN, BLUE, GREEN]);

    scene.set_sky(Some(Sky::new(Vec3::Y))).unwrap();
    assert_eq!(update(&mut rig, &mut scene, 0.0).lights, 1);
    let [r, _, b, _] = pixel(&rig.renderer.read_pixels(&scene.framed_view((64, 64))).unwrap(), 0, 0);
    assert!(b > r, "{r} {b}");
}

/// Uses every new command and setting, and calls `before` with the number of each frame. Returns their pictures.
fn perform(rig: &mut Rig, mut before: impl FnMut(&mut Rig, usize)) -> Vec<Image> {
    rig.scene = rig.writer().create_scene();
    rig.view.scene = rig.scene;
    let mut pictures = Vec::new();
    let mut frame = |rig: &mut Rig| {
        before(rig, pictures.len());
        rig.renderer.writer().set_time(rig.scene, 0.4 * pictures.len() as f64).unwrap();
        pictures.push(rig.picture());
    };
    let inputs = "struct Params { lift: f32 } var map: texture_2d<f32>;";
    let moved = vertex("(*v).position.y += params.lift * (*v).time;");
    let mut values = shaded(&format!(
        "{inputs} {moved} {}",
        painted("textureSample(map, map_sampler, (*s).uv).rgb + (*s).instance_data.rgb")
    ));
    let stripes = halves([255, 0, 0, 255], [0, 90, 0, 255], ColorSpace::Srgb).unwrap();
    values.shader.as_mut().unwrap().set_texture("map", stripes.clone()).unwrap();
    let (mut spark, mut screen) = (unlit([90, 60, 20]), unlit(WHITE));
    (spark.alpha_mode, spark.depth.fade, values.max_displacement) = (AlphaMode::Add, 1.5, 2.0);
    let live = Texture::new(1, 1, vec![255; 4], ColorSpace::Srgb).unwrap();
    (screen.base_color_texture, screen.depth.bias) = (Some(live.clone().into()), 2);
    let material = Arc::new(values.clone());
    let (tile, spark) = (rig.primitive(&square(1.5), material.clone()), rig.primitive(&square(1.0), spark));
    rig.show(&square(5.0), Material::default(), Transform::from_xyz(0.0, 0.0, -1.0));
    rig.show(&square(2.0), screen, at(3.0, 3.0));
    let (scene, writer) = (rig.scene, rig.renderer.writer());
    let tiles =
        writer.add_instanced(scene, &tile, at(-3.0, -3.0), &[0.0, 2.0].map(|x| Instance::new(at(x, 0.0)))).unwrap();
    let emitter = writer.add_emitter(scene, &spark, &fountain(), at(0.0, -2.0)).unwrap();
    let decal =
        writer.add_decal(scene, &Decal::textured(&stripes.texture), Transform::from_xyz(1.0, 1.0, -1.0)).unwrap();
    writer.set_instance_data(tiles, 1, &[Vec4::Z]).unwrap();
    let sky = Sky::new(Vec3::new(0.2, 0.3, 1.0));
    rig.view.environment = sky.environment().ok();
    frame(rig);

    values.shader.as_mut().unwrap().set("lift", 1.0).unwrap();
    let writer = rig.writer();
    writer.update_material(&material, values.clone()).and(writer.burst(emitter, 30)).unwrap();
    writer.set_transform(emitter, at(2.0, -2.0)).unwrap();
    rig.view.fog = Some(Fog::new(Vec3::Z, 0.02));
    frame(rig);

    let mut slower = fountain();
    slower.rate = 5.0;
    rig.writer().set_emitter(emitter, &slower).and(rig.writer().set_decal(decal, &Decal::new(Vec4::W))).unwrap();
    let mut tint =
        shader(&format!("struct Params {{ red: f32 }} {}", effect("p.color.rgb + vec3f(params.red, 0.0, 0.0)")));
    tint.set("red", 0.1).unwrap();
    (rig.view.effects, rig.view.color_grading) = (vec![tint], ColorLut::from_cube("look", ROTATING_CUBE).ok());
    frame(rig);

    values.shader.as_mut().unwrap().set_shader(shader(&format!("{inputs} {moved}")).shader());
    let (viewport, writer) = (rig.writer().create_viewport(PixelFormat::Rgba8Unorm), rig.renderer.writer());
    writer.update_material(&material, values).and(writer.set_texture_source(&live, Some(&viewport))).unwrap();
    writer.draw_to(&viewport, &rig.view).unwrap();
    rig.look_from(Vec3::new(1.0, 1.0, 10.0), Vec3::ZERO);
    (rig.view.auto_exposure, rig.view.depth_of_field) =
        (Some(AutoExposure::default()), Some(DepthOfField::new(3.0, 0.2)));
    frame(rig);
    assert!(pictures.windows(2).all(|pair| share_differing(&pair[0].rgba, &pair[1].rgba, 8) > 0.1));
    pictures
}

// SHADER-7
#[test]
fn a_capture_keeps_each_from_whichever_frame_it_began() {
    let mut player = Rig::new().renderer;
    for first in [0, 2, 3] {
        let (mut rig, disk) = (Rig::new(), Disk::new());
        let pictures = perform(&mut rig, |rig, frame| {
            if frame == first {
                rig.renderer.record(disk.clone()).unwrap();
            }
        });
        rig.renderer.stop_recording().unwrap();
        let bytes = disk.bytes();
        let mut replay = Replay::new(Cursor::new(&bytes[..])).unwrap();
        for _ in 0..2 {
            assert!(play(&mut player, &mut replay) == pictures[first..], "from {first}");
            replay.rewind(player.writer()).unwrap();
        }
    }
}

#[test]
fn a_damaged_capture_of_each_is_an_error_and_never_a_panic() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    perform(&mut rig, |rig, frame| {
        if frame == 1 {
            rig.renderer.record(disk.clone()).unwrap();
        }
        // Nearly all the damage would otherwise fall on the sky's texels.
        rig.view.environment = None;
    });
    rig.renderer.stop_recording().unwrap();
    damage_commands(2, &unpack(&disk.bytes()), 150);
}

// SHADER-7
#[test]
fn a_new_device_keeps_each() {
    let lose_device = |rig: &mut Rig, frame| {
        if frame >= 2 {
            rig.renderer.device().destroy();
        }
    };
    assert!(perform(&mut Rig::new(), lose_device) == perform(&mut Rig::new(), |_, _| {}));
}

#[test]
fn opengl_and_webgpus_default_limits_draw_each() {
    let usual = perform(&mut Rig::new(), |_, _| {});
    let host = crate::embedding::Host::new(false);
    for mut rig in [Rig::with(|options| options.backend = Backend::Gl), host.rig(Culling::Gpu)] {
        for (frame, (picture, usual)) in perform(&mut rig, |_, _| {}).iter().zip(&usual).enumerate() {
            assert!(share_differing(&picture.rgba, &usual.rgba, 12) < 0.02, "frame {frame}");
        }
        assert_eq!(rig.renderer.take_errors(), []);
    }
}
