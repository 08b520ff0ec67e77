//! Double-precision origins: a part of 1 mm, 5,000 km from the world's zero.

use std::{io::Cursor, sync::Arc};

use proscenium::{
    asset::*,
    capture::Replay,
    command::*,
    embed,
    glam::{Affine3, DVec3, Vec3},
    render::{Backend, Culling},
    world::{Camera, Collider, Query, Shape, Spawn, StaticMesh, WorldError},
};

use crate::{animation::two_joint_strip, layers::with, support::*};

const FAR: DVec3 = DVec3::new(3_000_000.123_456, -1_234.499_9, -4_000_000.5);
const MM: f32 = 0.001;

fn tiny(scale: f32) -> Transform {
    Transform::IDENTITY.with_scale(Vec3::splat(scale * MM))
}

fn millimetres(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z) / 1000.0
}

/// Every kind of proxy and shadow, each at an origin of its own around a point. Returns the part.
fn build(rig: &mut Rig, point: DVec3) -> ProxyId {
    let ball =
        Mesh::new(with(shapes::sphere(0.5, 12), |ball| ball.append_lod(0.02, &shapes::cuboid(Vec3::ONE)))).unwrap();
    let [floor, part, ball, strip, red_pane, blue_pane] = [
        (square(1.0), Material::default()),
        (cube(), Material::new(Vec3::X)),
        (ball, Material::new(Vec3::Y)),
        (two_joint_strip(), Material::new(Vec3::Z)),
        (square(1.0), unlit(RED).blended(0.7)),
        (square(1.0), unlit(BLUE).blended(0.7)),
    ]
    .map(|(mesh, material)| rig.primitive(&mesh, material));
    let shadow = with(Shadow::default(), |shadow| (shadow.resolution, shadow.cascades) = (512, 2));
    let lamp = Light::point(Vec3::new(0.2, 0.4, 1.0), 1e-5).with_range(10.0 * MM).with_shadow(shadow);
    let (scene, writer) = (rig.scene, rig.renderer.writer());
    let balls = [0.0, 1.2].map(|x| Instance::new(at(x, 0.0)));
    let proxies = [
        (writer.add(scene, &part, tiny(1.0)), millimetres(0.0, 0.0, 0.0)),
        (writer.add(scene, &floor, tiny(9.0)), millimetres(0.0, 0.0, -1.0)),
        (writer.add_instanced(scene, &ball, tiny(1.0), &balls), millimetres(-1.5, 1.6, 0.0)),
        (
            writer.add_skeletal(scene, &strip, tiny(0.7), Pose::new(&[Affine3::IDENTITY; 2], &[])),
            millimetres(1.6, -0.5, 0.0),
        ),
        (writer.add(scene, &red_pane, tiny(1.0)), millimetres(-1.5, -1.5, 0.6)),
        (writer.add(scene, &blue_pane, tiny(1.0)), millimetres(-1.2, -1.2, 0.3)),
        (writer.add_light(scene, &lamp, Transform::IDENTITY), millimetres(-2.0, 0.0, 2.0)),
    ]
    .map(|(proxy, offset)| proxy.inspect(|&proxy| writer.set_origin(proxy, point + offset).unwrap()).unwrap());
    let sun = Light::directional(Vec3::ONE, 1.5).with_shadow(shadow);
    writer.add_light(scene, &sun, Transform::IDENTITY.looking_along(Vec3::new(-0.6, -0.8, -1.0))).unwrap();
    rig.view.world_from_view = Transform::IDENTITY.into();
    rig.view.projection = Projection::Perspective { vertical_fov: 0.8, near: 0.5 * MM, far: f32::INFINITY };
    (rig.view.size, rig.view.shadows, rig.view.shadow_range) = ([96; 2].into(), true, Some(4.0 * MM..9.0 * MM));
    rig.view.origin = point + millimetres(0.0, 0.0, 6.0);
    proxies[0]
}

#[test]
fn a_millimetre_part_5000_km_out_is_steady_shadowed_and_picked_as_at_zero() {
    for (backend, culling) in
        [(Backend::Auto, Culling::Cpu), (Backend::Auto, Culling::Gpu), (Backend::Gl, Culling::Gpu)]
    {
        let [mut near, mut far] =
            [(); 2].map(|()| Rig::with(|options| (options.backend, options.culling) = (backend, culling)));
        let (_, part) = (build(&mut near, DVec3::ZERO), build(&mut far, FAR));
        let mut previous = None;
        // The camera creeps by a pixel or so at a time, across a whole number of metres.
        for step in 0..8 {
            let eye = millimetres(f64::from(step) * 0.04, f64::from(step) * -0.04, 6.0);
            (near.view.origin, far.view.origin) = (eye, FAR + eye);
            let (expected, found) = (near.picture(), far.picture());
            // Shadow texels are fixed in the world, so the edges of shadows may differ.
            let differing = share_differing(&expected.rgba, &found.rgba, 24);
            assert!(differing < 0.01, "{differing} in step {step} with {culling:?} culling on {backend:?}");
            assert!(previous.replace(found.clone()) != Some(found));
        }
        let shadowed = far.picture();
        far.view.shadows = false;
        assert!(share_differing(&shadowed.rgba, &far.picture().rgba, 24) > 0.05);
        near.view.shadows = false;
        assert!(share_differing(&near.picture().rgba, &far.picture().rgba, 2) < 0.001);

        far.view.origin = FAR + millimetres(0.0, 0.0, 6.0);
        let pick = far.renderer.writer().pick(&far.view, (48, 48), true).unwrap();
        let hit = far.renderer.wait_for(pick).unwrap().unwrap();
        assert_eq!(hit.proxy, part);
        assert!((hit.precise_position - FAR).abs_diff_eq(millimetres(0.024, -0.024, 0.5), 1e-6), "{hit:?}");
    }
}

#[test]
fn shadow_maps_far_out_are_kept_until_a_caster_changes_its_origin() {
    let mut rig = Rig::new();
    let part = build(&mut rig, FAR);
    let before = rig.picture();
    assert_eq!(rig.frame().shadow_maps_drawn, 0);
    rig.view.origin.x += 0.000_5;
    assert_eq!(rig.frame().shadow_maps_drawn, 2, "the cascades follow the camera, and the lamp's maps stay");
    rig.view.origin.x -= 0.000_5;
    rig.frame();
    rig.writer().set_origin(part, DVec3::ZERO).unwrap();
    let moved = rig.picture();

    let mut fresh = Rig::new();
    let part = build(&mut fresh, FAR);
    fresh.writer().remove(part).unwrap();
    assert!(moved != before && moved == fresh.picture());
}

#[test]
fn origins_survive_restyling_a_device_loss_and_a_capture_and_a_reused_slot_has_none() {
    let (mut rig, file) = (Rig::new(), tempfile::NamedTempFile::new().unwrap());
    let part = build(&mut rig, FAR);
    let expected = rig.picture();
    let same = rig.primitive(&cube(), Material::new(Vec3::X));
    rig.writer().set_primitive(part, &same).unwrap();
    assert!(rig.picture() == expected);
    rig.renderer.device().destroy();
    assert!(rig.picture() == expected);

    rig.renderer.record(file.reopen().unwrap()).unwrap();
    rig.writer().set_origin(part, FAR + millimetres(0.3, 0.0, 0.0)).unwrap();
    let moved = rig.picture();
    rig.renderer.stop_recording().unwrap();
    let (mut replay, mut player) =
        (Replay::new(Cursor::new(std::fs::read(&file).unwrap())).unwrap(), Rig::new().renderer);
    let view = replay.next_frame(player.writer()).unwrap().unwrap();
    assert!(moved != expected && player.read_pixels(&view).unwrap() == moved);

    rig.writer().remove(part).unwrap();
    rig.show(&square(1.0), unlit(GREEN), Transform::from_xyz(0.0, 0.0, -1.0));
    rig.view.origin = DVec3::ZERO;
    assert_eq!(rig.middle(), GREEN);
}

#[test]
fn a_hierarchy_in_a_world_has_the_origin_of_its_root() {
    let mut rig = Rig::new();
    let (world, red) = (&mut rig.world, Arc::new(unlit(RED)));
    let root = world.spawn(Spawn::component(StaticMesh::new(&square(MM), &red))).unwrap();
    let child =
        world.spawn(Spawn::component(StaticMesh::new(&square(MM), unlit(GREEN))).at(at(2.0 * MM, 0.0))).unwrap();
    let lens = Camera::new(Projection::Orthographic { height: 8.0 * MM, near: 0.0, far: 1.0 });
    let camera = world.spawn(Spawn::component(lens).at(Transform::from_xyz(0.0, 0.0, 0.5))).unwrap();
    world.set_origin(camera, FAR).and(world.set_origin(root, FAR + millimetres(-1.0, 1.0, 0.0))).unwrap();
    rig.view = with(world.view(camera, (64, 64)).unwrap(), |view| view.tone_mapping = ToneMapping::None);
    let points = [(-1.0, 1.0), (1.0, 1.0)];
    assert_eq!(rig.colors(points), [RED, BLACK]);

    rig.world.attach(child, root).unwrap();
    assert_eq!(rig.colors(points), [RED, GREEN]);
    assert!(rig.world.precise_position(child).unwrap().abs_diff_eq(FAR + millimetres(1.0, 1.0, 0.0), 1e-8));
    assert_eq!(rig.world.set_origin(child, FAR), Err(WorldError::Attached));
    for is_visible in [false, true] {
        rig.world.set_visible(child, is_visible).unwrap();
        assert_eq!(rig.colors(points), [RED, if is_visible { GREEN } else { BLACK }]);
    }
    rig.world.set_origin(root, FAR + millimetres(-1.0, -2.0, 0.0)).unwrap();
    assert_eq!(rig.colors([(-1.0, -2.0), (1.0, -2.0), (1.0, 1.0)]), [RED, GREEN, BLACK]);
    rig.world.detach(child).and(rig.world.set_origin(root, DVec3::ZERO)).unwrap();
    assert_eq!(rig.colors([(-1.0, -2.0), (1.0, -2.0)]), [BLACK, GREEN]);
}

#[test]
fn single_precision_calls_and_colliders_include_the_origin() {
    let mut world = Rig::noop().world;
    let wall = world.spawn(Spawn::component(Collider::solid(Shape::cuboid(Vec3::ONE))).at(at(1.0, 0.0))).unwrap();
    world.set_origin(wall, DVec3::X * 1000.0).unwrap();
    assert_eq!(world.position(wall), Ok(Vec3::X * 1001.0));
    let hits = [1.0, 1001.0]
        .map(|x| world.cast_ray(Vec3::new(x, 0.0, 5.0), Vec3::new(x, 0.0, -5.0), Query::default()).is_some());
    assert_eq!(hits, [false, true]);
    world.set_world_transform(wall, at(1003.0, 0.0)).unwrap();
    assert_eq!(world.transform(wall), Ok(at(3.0, 0.0)));
}

#[test]
fn a_scene_of_objects_frames_what_is_far_out() {
    let pictures = [DVec3::ZERO, FAR].map(|origin| {
        let mut rig = Rig::new();
        let mut scene = embed::Scene::new(rig.writer());
        for offset in [0.0, 2.0] {
            let object = scene.add_mesh(&cube(), unlit(RED), tiny(1.0));
            scene.set_origin(object, origin + millimetres(offset, 0.0, 0.0)).unwrap();
        }
        scene.update(rig.writer(), 0.0).unwrap();
        rig.view = with(scene.framed_view((64, 64)), |view| view.tone_mapping = ToneMapping::None);
        rig.picture()
    });
    assert!(count_of(&pictures[1], RED) > 400 && share_differing(&pictures[0].rgba, &pictures[1].rgba, 2) < 0.002);
}

#[test]
fn an_origin_that_is_not_finite_or_too_far_is_refused() {
    let mut rig = Rig::noop();
    let (proxy, actor) = (rig.show(&cube(), unlit(RED), at(0.0, 0.0)), rig.world.spawn(Spawn::actor(())).unwrap());
    let mut scene = embed::Scene::new(rig.writer());
    let object = scene.add_mesh(&cube(), unlit(RED), at(0.0, 0.0));
    for origin in [DVec3::NAN, DVec3::X * 1.1e9] {
        assert_eq!(rig.writer().set_origin(proxy, origin), Err(CommandError::BadNumber("origin")));
        assert_eq!(rig.world.set_origin(actor, origin), Err(WorldError::BadOrigin));
        assert_eq!(scene.set_origin(object, origin), Err(embed::ObjectError::BadOrigin));
        rig.view.origin = origin;
        assert_eq!(rig.renderer.writer().draw(&rig.view), Err(CommandError::BadNumber("view")));
    }
    rig.view.origin = DVec3::splat(-1e9);
    rig.writer().set_origin(proxy, DVec3::splat(1e9)).unwrap();
    assert_eq!(rig.frame().views_drawn, 1);
}

#[test]
fn a_lamp_that_alone_has_an_origin_casts_its_shadows_from_there() {
    let place = Vec3::new(1.0, 1.0, 2.0);
    let pictures = [(place, Vec3::ZERO), (Vec3::ZERO, place), (Vec3::Z * 2.0, Vec3::ZERO)].map(|(position, origin)| {
        let mut rig = Rig::with(|options| options.culling = Culling::Gpu);
        rig.show(&square(12.0), Material::default(), Transform::from_xyz(0.0, 0.0, -2.0));
        rig.show(&cube(), Material::default(), Transform::from_xyz(0.0, 0.0, -0.8));
        let (scene, lamp) = (rig.scene, Light::point(Vec3::ONE, 30.0).with_shadow(Shadow::default()));
        let lamp = rig.writer().add_light(scene, &lamp, Transform::from_translation(position)).unwrap();
        rig.writer().set_origin(lamp, origin.as_dvec3()).unwrap();
        rig.view.shadows = true;
        rig.picture().rgba
    });
    assert!(share_differing(&pictures[0], &pictures[1], 8) < 0.002);
    assert!(share_differing(&pictures[0], &pictures[2], 8) > 0.05);
}

#[test]
fn an_object_keeps_an_origin_that_came_with_a_refused_transform() {
    let mut rig = Rig::new();
    let mut scene = embed::Scene::new(rig.writer());
    let object = scene.add_mesh(&cube(), unlit(RED), at(0.0, 0.0));
    scene.update(rig.writer(), 0.0).unwrap();
    scene.set_origin(object, FAR).and(scene.set_transform(object, at(f32::NAN, 0.0))).unwrap();
    scene.update(rig.writer(), 0.0).unwrap_err();
    scene.set_transform(object, at(0.0, 0.0)).unwrap();
    scene.update(rig.writer(), 0.0).unwrap();
    rig.view = with(scene.framed_view((64, 64)), |view| view.tone_mapping = ToneMapping::None);
    assert_eq!(rig.middle(), RED);
}
