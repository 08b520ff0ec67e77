//! Proxies through the writer: adding, updating, removing and releasing.

use std::sync::Arc;

use proscenium::{
    asset::{ColorSpace, Light, Material, Mesh, MeshData, MorphTarget, Texture, Topology, Transform},
    command::{CommandError, Instance, Pose, Primitive, ProxyKind, SceneError},
    glam::{Affine3, Vec3, Vec4},
    render::Backend,
};

use crate::{animation::two_joint_strip, support::*};

// PROXY-1, PROXY-3
#[test]
fn a_proxy_is_drawn_moved_tinted_and_removed() {
    let mut rig = Rig::new();
    let proxy = rig.show(&square(1.0), unlit(WHITE), at(-2.0, 0.0));
    let places = [(-2.0, 0.0), (2.0, 1.0)];
    assert_eq!(rig.colors(places), [WHITE, BLACK]);
    rig.writer().set_transform(proxy, at(2.0, 1.0)).unwrap();
    rig.writer().set_tint(proxy, Vec4::new(0.0, 1.0, 0.0, 1.0)).unwrap();
    assert_eq!(rig.colors(places), [BLACK, GREEN]);
    rig.writer().remove(proxy).unwrap();
    assert_eq!(rig.colors(places), [BLACK, BLACK]);
}

// PROXY-1
#[test]
fn scenes_are_apart() {
    let mut rig = Rig::new();
    rig.show(&square(1.0), unlit(RED), at(0.0, 0.0));
    let (other, blue) = (rig.writer().create_scene(), rig.primitive(&square(1.0), unlit(BLUE)));
    rig.writer().add(other, &blue, at(0.0, 0.0)).unwrap();
    assert_eq!(rig.middle(), RED);
    rig.view.scene = other;
    assert_eq!(rig.middle(), BLUE);
}

// PROXY-3
#[test]
fn each_section_has_its_material() {
    let mut rig = Rig::new();
    let mut data = square(1.0).data().clone().transformed(at(-1.0, 0.0));
    data.append(&square(1.0).data().clone().transformed(at(1.0, 0.0)));
    let mesh = rig.writer().add_mesh(&Mesh::new(data).unwrap());
    let materials = [RED, GREEN, BLUE].map(|rgb| rig.writer().add_material(unlit(rgb)));
    rig.add(&Primitive::new(mesh, &materials[..2]), at(0.0, 1.0));
    rig.add(&Primitive::new(mesh, &materials[2..]), at(0.0, -1.0));
    assert_eq!(rig.colors([(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]), [RED, GREEN, BLUE, BLUE]);
    let refused = rig.renderer.writer().add(rig.scene, &Primitive::new(mesh, &materials), at(0.0, 0.0));
    assert_eq!(refused, Err(CommandError::MaterialCount { materials: 3, sections: 2 }));
}

// PROXY-4, FILE-4
#[test]
fn skinned_vertices_and_bounds_follow_the_joints() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let strip = rig.primitive(&two_joint_strip(), unlit(WHITE));
        // At rest it is far out of view.
        let proxy = rig.renderer.writer().add_skeletal(rig.scene, &strip, at(100.0, 0.0), Pose::default()).unwrap();
        assert_eq!(count_of(&rig.picture(), WHITE), 0);
        let joints = [-100.0, -98.0].map(|x| Affine3::from_translation(Vec3::X * x));
        rig.writer().set_pose(proxy, Pose::new(&joints, &[])).unwrap();
        assert_eq!(rig.colors([(0.0, 0.1), (2.0, 1.9), (0.0, 1.9)]), [WHITE, WHITE, BLACK], "{culling:?}");
        let short = rig.writer().set_pose(proxy, Pose::new(&joints[..1], &[]));
        assert_eq!(short, Err(CommandError::JointCount { given: 1, needed: 2 }));
    }
}

// PROXY-4, FILE-4, FILE-6
#[test]
fn the_last_of_many_joints_sets_and_targets_moves_the_mesh() {
    let mut data = square(1.0).data().clone();
    let on = |joint, weight| {
        vec![proscenium::asset::Influences { joints: [0, 0, 0, joint], weights: [0.0, 0.0, 0.0, weight] }; 4]
    };
    data.influences = vec![on(60_000, 0.0), on(1499, 1.0)];
    data.morph_targets = vec![MorphTarget::default(); 300];
    data.morph_targets[299].positions = vec![Vec3::Y * 200.0; 4];
    let mut joints = vec![Affine3::IDENTITY; 1500];
    joints[1499] = Affine3::from_translation(Vec3::X * 2.0);
    let mut morph_weights = [0.0; 300];
    morph_weights[299] = 0.5;
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let primitive = rig.primitive(&Mesh::new(data.clone()).unwrap(), unlit(WHITE));
        rig.renderer
            .writer()
            .add_skeletal(rig.scene, &primitive, at(0.0, -99.0), Pose::new(&joints, &morph_weights))
            .unwrap();
        assert_eq!(rig.colors([(2.0, 1.0), (0.0, 1.0)]), [WHITE, BLACK], "{culling:?}");
    }
}

// PROXY-5, PROXY-19, PROXY-20
#[test]
fn instances_are_edited_in_place_and_in_order() {
    let mut rig = Rig::new();
    let primitive = rig.primitive(&square(0.8), unlit(WHITE));
    let row = [-2.0, -1.0, 0.0].map(|x| Instance::new(at(x, 0.0)));
    let proxy = rig.renderer.writer().add_instanced(rig.scene, &primitive, at(0.0, 1.0), &row).unwrap();
    let places = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| (x, 1.0));
    assert_eq!(rig.colors(places), [WHITE, WHITE, WHITE, BLACK, BLACK]);

    rig.writer().truncate_instances(proxy, 1).unwrap();
    rig.writer()
        .set_instances(proxy, 1, &[Instance::new(at(2.0, 0.0)).with_tint(Vec4::new(1.0, 0.0, 0.0, 1.0))])
        .unwrap();
    assert_eq!(rig.writer().set_instances(proxy, 3, &row), Err(CommandError::InstanceGap { first: 3, count: 2 }));
    assert_eq!(rig.colors(places), [WHITE, BLACK, BLACK, BLACK, RED]);
    let stats = *rig.renderer.stats();
    assert_eq!((stats.added, stats.removed, stats.instanced_meshes, stats.instance_slots), (0, 0, 1, 2));

    rig.writer().set_transform(proxy, at(-1.0, -2.0)).unwrap();
    assert_eq!(rig.colors([(-3.0, -2.0), (1.0, -2.0), (2.0, 1.0)]), [WHITE, RED, BLACK]);
}

// PROXY-19, PROXY-30
#[test]
fn only_what_changed_is_uploaded() {
    let mut rig = Rig::noop();
    let primitive = rig.primitive(&cube(), Material::default());
    let instances: Vec<_> = (0..10_000).map(|i| Instance::new(at(i as f32, 0.0))).collect();
    let field = rig.renderer.writer().add_instanced(rig.scene, &primitive, Transform::IDENTITY, &instances).unwrap();
    assert!(rig.frame().scene_upload_bytes > 10_000 * 48);
    assert_eq!(rig.frame().scene_upload_bytes, 0);
    rig.writer().set_instances(field, 7, &[Instance::new(at(7.0, 0.1))]).unwrap();
    assert_eq!(rig.frame().scene_upload_bytes, 48);
    for i in (0..10_000).step_by(100) {
        rig.writer().set_instances(field, i, &[Instance::new(at(i as f32, 0.1))]).unwrap();
    }
    assert!((100 * 48..100 * 56).contains(&rig.frame().scene_upload_bytes));
}

// PROXY-30
#[test]
fn scattered_changes_arrive_growth_keeps_contents_and_slots_are_reused() {
    let mut rig = Rig::new();
    let primitive = rig.primitive(&square(0.125), unlit(WHITE));
    let hidden = vec![at(100.0, 0.0); 4096];
    let proxies = rig.renderer.writer().add_batch(rig.scene, &primitive, &hidden).unwrap();
    rig.frame();
    // One pixel each, on the diagonal.
    let moves: Vec<_> =
        (0..64).map(|i| (proxies[i * 61], at(i as f32 / 8.0 - 3.9375, i as f32 / 8.0 - 3.9375))).collect();
    rig.writer().set_transforms(&moves).unwrap();
    let diagonal = rig.picture();
    assert_eq!(count_of(&diagonal, WHITE), 64);

    let more = rig.renderer.writer().add_batch(rig.scene, &primitive, &hidden.repeat(4)).unwrap();
    assert_eq!(rig.picture(), diagonal);
    let bytes = rig.renderer.stats().scene_bytes;
    rig.writer().remove_batch(&more).unwrap();
    rig.renderer.writer().add_batch(rig.scene, &primitive, &hidden.repeat(4)).unwrap();
    let stats = rig.frame();
    assert_eq!((stats.scene_bytes, stats.instance_slots), (bytes, 5 * 4096));
}

// PROXY-6, PROXY-19
#[test]
fn a_light_changes_in_place() {
    let mut rig = Rig::new();
    rig.show(&square(8.0), Material::default().with_roughness(1.0), at(0.0, 0.0));
    let lamp = |color| Light::point(color, 3.0).with_range(2.0);
    let light =
        rig.renderer.writer().add_light(rig.scene, &lamp(Vec3::X), Transform::from_xyz(-2.0, 0.0, 1.0)).unwrap();
    let [left, right] = rig.colors([(-2.0, 0.0), (2.0, 0.0)]);
    assert!(left[0] > 200 && left[2] == 0 && right == BLACK);
    rig.writer().set_light(light, &lamp(Vec3::Z)).unwrap();
    rig.writer().set_transform(light, Transform::from_xyz(2.0, 0.0, 1.0)).unwrap();
    assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [BLACK, [0, 0, left[0]]]);
    let stats = rig.renderer.stats();
    assert_eq!((stats.added, stats.removed, stats.updated), (0, 0, 2));
}

// PROXY-17
#[test]
fn a_packet_is_applied_though_nothing_is_drawn() {
    let mut rig = Rig::noop();
    rig.show(&cube(), Material::default(), at(0.0, 0.0));
    rig.renderer.flush().unwrap();
    let stats = rig.renderer.stats();
    assert_eq!((stats.static_meshes, stats.views_drawn), (1, 0));
}

// PROXY-18, PROXY-20
#[test]
fn commands_within_one_frame_settle() {
    let mut rig = Rig::new();
    let [red, green] = [RED, GREEN].map(|rgb| rig.primitive(&square(1.0), unlit(rgb)));
    let fleeting = rig.add(&red, at(0.0, 0.0));
    rig.writer().set_transform(fleeting, at(0.0, 0.1)).unwrap();
    rig.writer().remove(fleeting).unwrap();
    let stats = rig.frame();
    assert_eq!((stats.added, stats.removed, stats.instance_slots), (0, 0, 0));

    let old = rig.add(&red, at(-2.0, 0.0));
    rig.writer().set_transform(old, at(2.0, 2.0)).unwrap();
    rig.writer().set_transform(old, at(0.0, 0.0)).unwrap();
    assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 2.0), (0.0, 0.0)]), [BLACK, BLACK, RED]);

    // The new proxy takes the old one's handle slot and instance slot, but not its update.
    rig.writer().set_transform(old, at(2.0, 2.0)).unwrap();
    rig.writer().remove(old).unwrap();
    rig.add(&green, at(0.0, 0.0));
    assert_eq!(rig.writer().set_transform(old, at(2.0, 2.0)), Err(CommandError::StaleHandle("proxy")));
    assert_eq!(rig.colors([(2.0, 2.0), (0.0, 0.0)]), [BLACK, GREEN]);
}

// PROXY-24
#[test]
fn resources_last_until_their_last_user_goes() {
    let mut rig = Rig::new();
    let mesh = square(1.0);
    let mut material = unlit(WHITE);
    material.base_color_texture = Some(Texture::new(1, 1, vec![255, 0, 0, 255], ColorSpace::Srgb).unwrap().into());
    let shared = [rig.writer().add_mesh(&mesh), rig.writer().add_mesh(&mesh)];
    let materials = [rig.writer().add_material(material.clone()), rig.writer().add_material(material)];
    let proxies = [0, 1].map(|i| rig.add(&Primitive::new(shared[i], &materials[i..=i]), at(i as f32 * 2.0, 0.0)));
    for i in [0, 1] {
        rig.writer().release_mesh(shared[i]).unwrap();
        rig.writer().release_material(materials[i]).unwrap();
    }
    let held = |rig: &mut Rig| Some(rig.frame()).map(|stats| (stats.meshes, stats.materials, stats.textures)).unwrap();
    assert_eq!(held(&mut rig), (1, 2, 1));
    rig.writer().remove(proxies[0]).unwrap();
    assert_eq!(held(&mut rig), (1, 1, 1));
    assert_eq!(rig.colors([(2.0, 0.0)]), [RED]);
    rig.writer().remove(proxies[1]).unwrap();
    assert_eq!(held(&mut rig), (0, 0, 0));
    assert_eq!(Arc::strong_count(&mesh), 1);
}

// SCENE-2
#[test]
fn churn_with_fresh_materials_levels_off() {
    let mut rig = Rig::noop();
    let mesh = rig.writer().add_mesh(&cube());
    let mut standing = Vec::new();
    let sizes = (0..40).map(|frame| {
        rig.writer().remove_batch(&standing).unwrap();
        standing.clear();
        for i in 0..200 {
            let material = rig.writer().add_material(Material::default());
            standing.push(rig.add(&Primitive::new(mesh, &[material]), at(i as f32, frame as f32 * 50.0)));
            rig.writer().release_material(material).unwrap();
        }
        Some(rig.frame()).map(|stats| (stats.materials, stats.instance_slots, stats.scene_bytes))
    });
    let sizes: Vec<_> = sizes.collect();
    assert!(sizes[4..].iter().all(|size| *size == sizes[3]), "{sizes:?}");
}

// SCENE-4
#[test]
fn bad_commands_are_refused_and_change_nothing() {
    let (mut rig, mut other) = (Rig::new(), Rig::noop());
    let primitive = rig.primitive(&square(1.0), unlit(WHITE));
    let (scene, proxy) = (rig.scene, rig.add(&primitive, at(0.0, 0.0)));
    let foreign = other.show(&cube(), Material::default(), at(0.0, 0.0));
    let before = rig.picture();
    let writer = rig.writer();
    assert_eq!(writer.remove(foreign), Err(CommandError::StaleHandle("proxy")));
    assert_eq!(writer.add(other.scene, &primitive, at(2.0, 0.0)), Err(CommandError::StaleHandle("scene")));
    assert_eq!(writer.draw(&other.view), Err(CommandError::StaleHandle("scene")));
    assert_eq!(writer.set_transform(proxy, at(f32::NAN, 0.0)), Err(CommandError::BadNumber("transform")));
    assert_eq!(
        writer.add_batch(scene, &primitive, &[at(2.0, 0.0), at(f32::INFINITY, 0.0)]),
        Err(CommandError::BadNumber("transform"))
    );
    assert_eq!(writer.set_tint(proxy, Vec4::NAN), Err(CommandError::BadNumber("tint")));
    assert_eq!(
        writer.add_light(scene, &Light::point(Vec3::ONE, f32::NAN), at(0.0, 0.0)),
        Err(CommandError::BadNumber("light"))
    );
    assert_eq!(writer.set_pose(proxy, Pose::default()), Err(CommandError::WrongKind(ProxyKind::StaticMesh)));
    assert_eq!(rig.picture(), before);
}

// SCENE-3, PROXY-30
#[test]
fn a_million_adds_span_pages_and_a_mesh_past_the_limit_is_an_error() {
    let mut rig = Rig::with(|options| options.baseline_device = true);
    let primitive = rig.primitive(&square(1.0), unlit(WHITE));
    let mut places: Vec<_> = (0..1_100_000).map(|i| at(100.0 + (i % 1000) as f32, (i / 1000) as f32)).collect();
    (places[0], places[1_099_999]) = (at(-2.0, 0.0), at(2.0, 0.0));
    rig.renderer.writer().add_batch(rig.scene, &primitive, &places).unwrap();

    let mut huge = MeshData::new(Topology::Points, vec![Vec3::ZERO; 10_000], vec![0]);
    huge.morph_targets = vec![MorphTarget::default(); 600];
    rig.show(&Mesh::new(huge).unwrap(), unlit(RED), at(0.0, 0.0));
    assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [WHITE, WHITE]);
    assert_eq!(rig.renderer.stats().static_meshes, 1_100_000);
    assert!(matches!(
        rig.renderer.take_errors()[..],
        [SceneError::BufferLimit { bytes: 144_000_000, limit: 134_217_728, .. }]
    ));
}

#[test]
fn a_texture_past_the_limit_is_reduced_and_named() {
    let mut rig = Rig::with(|options| (options.backend, options.baseline_device) = (Backend::Auto, true));
    let mut material = unlit(WHITE);
    material.base_color_texture =
        Some(Texture::new(10_000, 1, [0, 255, 0, 255].repeat(10_000), ColorSpace::Srgb).unwrap().into());
    rig.show(&square(2.0), material, at(0.0, 0.0));
    assert_eq!(rig.middle(), GREEN);
    assert_eq!(rig.renderer.take_errors(), [SceneError::TextureReduced { width: 10_000, height: 1, limit: 8192 }]);
}

/// Actors without hooks take a short way, unless hooks are logged.
#[test]
fn plain_actors_end_up_as_they_would_by_way_of_every_stage() {
    use proscenium::world::{Spawn, StaticMesh};
    let [short, long] = [false, true].map(|logs| {
        let mut rig = Rig::new();
        rig.world.log_hooks(logs);
        let mesh = StaticMesh::new(&square(1.0), unlit(GREEN));
        let turned =
            |x| at(x, 0.0).with_rotation(proscenium::glam::Quat::from_euler(Default::default(), 0.3, x / 4.0, 0.7));
        let actors =
            rig.world.spawn_batch([-2.0, 0.0, 2.0].map(|x| Spawn::component(mesh.clone()).at(turned(x)))).unwrap();
        let states = (rig.world.is_registered(actors[0]), rig.world.is_active(actors[0]));
        rig.world.set_visible(actors[0], false).unwrap();
        let first = rig.picture();
        assert!(rig.world.destroy(actors[1]) && !rig.world.destroy(actors[1]));
        rig.world.set_transform(actors[2], turned(3.0)).unwrap();
        rig.world.add_component(actors[2], mesh, at(0.0, 2.0)).unwrap();
        (states, first, rig.picture(), rig.world.actor_count(), rig.renderer.stats().static_meshes)
    });
    assert_eq!(short, long);
    assert!(short.0 == (true, true) && count_of(&short.2, GREEN) > 60 && short.4 == 2);
}
