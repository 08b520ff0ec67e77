//! From components to proxies.

use std::sync::Arc;

use proscenium::{
    asset::{Light, Material, Projection, Transform},
    command::{CommandError, FrameStats, Instance},
    glam::{Vec3, Vec4},
    world::{
        ActorId, Camera, Component, EndPlayReason, InstancedMesh, RenderState, SkeletalMesh, Spawn, StaticMesh,
        ThisComponent, World, WorldError, WorldWarning,
    },
};

use crate::{animation::two_joint_strip, support::*};

fn spawn_square(rig: &mut Rig, rgb: [u8; 3], transform: Transform) -> ActorId {
    rig.world.spawn(Spawn::component(StaticMesh::new(&square(1.0), unlit(rgb))).at(transform)).unwrap()
}

fn traffic(stats: FrameStats) -> [u64; 3] {
    [stats.added, stats.removed, stats.updated]
}

// PROXY-2, PROXY-8
#[test]
fn what_renders_has_a_proxy_and_nothing_else_does() {
    let mut rig = Rig::noop();
    let (world, place) = (&mut rig.world, Transform::IDENTITY);
    let actor = world.spawn(Spawn::actor(())).unwrap();
    let camera = world.add_component(actor, Camera::new(Projection::perspective(1.0, 0.5)), at(0.0, 3.0)).unwrap();
    world.add_component(actor, Light::point(Vec3::ONE, 1.0), place).unwrap();
    world.add_component(actor, StaticMesh::new(&cube(), Material::default()), place).unwrap();
    world.add_component(actor, InstancedMesh::new(&cube(), Material::default(), Vec::new()), place).unwrap();
    world.add_component(actor, SkeletalMesh::new(&two_joint_strip(), Material::default()), place).unwrap();
    let stats = rig.frame();
    assert_eq!(
        [stats.added, stats.lights, stats.static_meshes, stats.instanced_meshes, stats.skeletal_meshes],
        [4, 1, 1, 1, 1]
    );
    let view = rig.world.view(camera, (8, 8)).unwrap();
    assert_eq!((view.projection, view.world_from_view.translation.y), (Projection::perspective(1.0, 0.5), 3.0));
    assert_eq!(rig.world.view(actor, (8, 8)).unwrap_err(), WorldError::WrongComponent("Camera"));
}

// PROXY-7
#[test]
fn a_games_own_component_renders_as_any_kind() {
    struct Beacon {
        phase: u32,
        meshes: [StaticMesh; 2],
    }
    impl Component for Beacon {
        fn render_state(&mut self) -> Option<RenderState<'_>> {
            match self.phase % 4 {
                3 => Some(RenderState::Light(Light::point(Vec3::ONE, 1.0))),
                phase => Some(RenderState::StaticMesh(&mut self.meshes[phase as usize % 2])),
            }
        }
        fn tick(this: &mut ThisComponent<'_, Self>, _: f32) {
            this.phase += 1;
        }
    }
    let mut rig = Rig::new();
    let meshes = [RED, GREEN].map(|rgb| StaticMesh::new(&square(1.0), unlit(rgb)));
    rig.world.spawn(Spawn::component(Beacon { phase: 0, meshes })).unwrap();
    for expected in [(RED, 0), (GREEN, 0), (RED, 0), (BLACK, 1), (RED, 0)] {
        assert_eq!((rig.middle(), rig.renderer.stats().lights), expected);
        rig.world.tick(0.1);
    }
}

// PROXY-12
#[test]
fn a_hidden_or_empty_component_has_no_proxy_until_that_changes() {
    let mut rig = Rig::new();
    let empty = rig.world.spawn(Spawn::component(StaticMesh::default()).at(at(2.0, 0.0))).unwrap();
    let hidden = spawn_square(&mut rig, RED, at(0.0, 0.0));
    rig.world.set_visible(hidden, false).unwrap();
    assert!(rig.frame().static_meshes == 0 && rig.world.is_registered(hidden) && rig.world.is_registered(empty));
    rig.world.set_visible(hidden, true).unwrap();
    rig.world.component_mut::<StaticMesh>(empty).unwrap().set_mesh(&square(1.0), unlit(BLUE));
    assert_eq!(rig.colors([(0.0, 0.0), (2.0, 0.0)]), [RED, BLUE]);
    rig.world.component_mut::<StaticMesh>(empty).unwrap().clear_mesh();
    assert_eq!(rig.frame().static_meshes, 1);

    let mut server = World::without_scene();
    let actor = server.spawn(Spawn::component(StaticMesh::new(&cube(), Material::default()))).unwrap();
    server.send_render_updates(rig.writer());
    assert_eq!((rig.frame().added, server.scene_data(actor).unwrap().proxy), (0, None));
}

// PROXY-10, PROXY-13, PROXY-16
#[test]
fn new_render_state_replaces_the_proxy_and_keeps_the_primitive() {
    let mut rig = Rig::new();
    let actor = spawn_square(&mut rig, RED, at(0.0, 0.0));
    rig.frame();
    let before = rig.world.scene_data(actor).unwrap();
    rig.world.set_transform(actor, at(2.0, 0.0)).unwrap();
    rig.world.component_mut::<StaticMesh>(actor).unwrap().set_materials(unlit(GREEN));
    assert_eq!(rig.colors([(0.0, 0.0), (2.0, 0.0)]), [BLACK, GREEN]);
    assert_eq!(traffic(*rig.renderer.stats()), [1, 1, 0]);
    let after = rig.world.scene_data(actor).unwrap();
    assert!(after.primitive_id == before.primitive_id && after.proxy != before.proxy && after.proxy.is_some());

    rig.world.component_mut::<StaticMesh>(actor).unwrap().options_mut().casts_shadow = false;
    assert_eq!(traffic(rig.frame()), [1, 1, 0]);
    rig.world.component_mut::<StaticMesh>(actor).unwrap().set_tint(Vec4::new(1.0, 0.5, 1.0, 1.0));
    assert_eq!((rig.colors([(2.0, 0.0)]), traffic(*rig.renderer.stats())), ([[0, 188, 0]], [0, 0, 1]));
}

// PROXY-13
#[test]
fn a_game_that_asks_learns_when_a_primitive_was_last_in_view() {
    let mut rig = Rig::noop();
    let [watched, other] = [(); 2].map(|()| spawn_square(&mut rig, RED, at(0.0, 0.0)));
    rig.world.watch_visibility(watched, true).unwrap();
    rig.frame();
    rig.world.component_mut::<StaticMesh>(watched).unwrap().set_materials(unlit(GREEN));
    let seen = rig.frame().frame;
    rig.world.set_transform(watched, at(50.0, 0.0)).unwrap();
    (0..3).for_each(|_| _ = rig.frame());
    assert_eq!([watched, other].map(|actor| rig.world.scene_data(actor).unwrap().last_in_view), [Some(seen), None]);
}

// PROXY-14, PROXY-15, PROXY-16
#[test]
fn each_dirty_component_is_sent_once_with_its_final_values() {
    let mut rig = Rig::new();
    let (parent, child) = (spawn_square(&mut rig, RED, at(100.0, 0.0)), spawn_square(&mut rig, GREEN, at(0.0, 2.0)));
    let [unregistered, _clean] = [(); 2].map(|()| spawn_square(&mut rig, BLUE, at(-3.0, 0.0)));
    rig.world.attach(child, parent).and(rig.world.unregister_component(unregistered)).unwrap();
    rig.frame();
    for x in [9.0, 5.0, 1.0] {
        rig.world.set_transform(parent, at(x, 0.0)).and(rig.world.set_transform(unregistered, at(x, -2.0))).unwrap();
    }
    rig.renderer.flush().unwrap();
    assert_eq!(rig.renderer.stats().packet_bytes, 0, "setters write nothing");
    assert_eq!(rig.colors([(1.0, 0.0), (1.0, 2.0), (1.0, -2.0)]), [RED, GREEN, BLACK]);
    assert_eq!(traffic(*rig.renderer.stats()), [0, 0, 2]);
    assert_eq!(rig.frame().packet_bytes, 0);
    rig.world.register_component(unregistered).unwrap();
    assert_eq!(rig.colors([(1.0, -2.0)]), [BLUE]);
}

// ACTOR-9
#[test]
fn a_chain_ten_thousand_deep_follows_its_root() {
    let mut rig = Rig::new();
    let root = rig.world.spawn(Spawn::actor(())).unwrap();
    let first = rig.world.components(root).next().unwrap();
    let tip = (0..10_240).fold(first, |parent, _| {
        rig.world.add_component(parent, StaticMesh::default(), at(1.0 / 4096.0, 0.0)).unwrap()
    });
    rig.world.component_mut::<StaticMesh>(tip).unwrap().set_mesh(&square(0.5), unlit(RED));
    assert_eq!(rig.colors([(2.5, 0.0)]), [RED]);
    rig.world.set_transform(root, at(-2.0, 1.0)).unwrap();
    assert_eq!(rig.colors([(2.5, 0.0), (0.5, 1.0)]), [BLACK, RED]);
    assert!(rig.world.destroy(root) && rig.frame().static_meshes == 0);
}

// PROXY-19
#[test]
fn lights_and_instances_update_in_place() {
    let mut rig = Rig::new();
    let row = (0..3).map(|x| Instance::new(at(x as f32, 0.0))).collect();
    let field = rig.world.spawn(Spawn::component(InstancedMesh::new(&square(0.8), unlit(WHITE), row))).unwrap();
    let lamp = rig.world.spawn(Spawn::component(Light::point(Vec3::ONE, 1.0))).unwrap();
    rig.frame();
    rig.world.component_mut::<Light>(lamp).unwrap().intensity = 2.0;
    let mesh = rig.world.component_mut::<InstancedMesh>(field).unwrap();
    mesh.swap_remove(0).unwrap();
    mesh.push(Instance::new(at(-2.0, 0.0)));
    assert_eq!(rig.colors([-2.0, 0.0, 1.0, 2.0].map(|x| (x, 0.0))), [WHITE, BLACK, WHITE, WHITE]);
    assert_eq!(traffic(*rig.renderer.stats()), [0, 0, 3]);
}

// PROXY-18, PROXY-23
#[test]
fn unregistering_clears_the_link_at_once_and_queues_the_removal() {
    let mut rig = Rig::noop();
    let (actor, fleeting) = (spawn_square(&mut rig, RED, at(0.0, 0.0)), spawn_square(&mut rig, RED, at(0.0, 0.0)));
    rig.world.destroy(fleeting);
    assert_eq!(traffic(rig.frame()), [1, 0, 0]);
    rig.world.unregister_component(actor).unwrap();
    assert_eq!((rig.world.scene_data(actor).unwrap().proxy, rig.renderer.stats().static_meshes), (None, 1));
    assert_eq!(traffic(rig.frame()), [0, 1, 0]);
}

// PROXY-24, PROXY-25
#[test]
fn tearing_a_world_down_leaves_nothing() {
    let mut rig = Rig::noop();
    let (mesh, material) = (cube(), Arc::new(Material::default()));
    rig.world.spawn_batch((0..100).map(|_| Spawn::component(StaticMesh::new(&mesh, &material)))).unwrap();
    rig.world.spawn_model(&crate::animation::waving_model(), at(0.0, 0.0)).unwrap();
    rig.world.spawn(Spawn::component(Light::point(Vec3::ONE, 1.0))).unwrap();
    assert!(rig.frame().scene_bytes > 0);
    rig.world.tear_down(EndPlayReason::LevelTransition, Some(rig.renderer.writer()));
    rig.renderer.flush().unwrap();
    let stats = rig.renderer.stats();
    assert_eq!(
        [
            stats.scenes,
            stats.static_meshes,
            stats.skeletal_meshes,
            stats.lights,
            stats.meshes,
            stats.materials,
            stats.scene_bytes
        ],
        [0; 7]
    );
    assert_eq!((Arc::strong_count(&mesh), Arc::strong_count(&material)), (1, 1));
}

// SCENE-4
#[test]
fn a_transform_that_is_no_number_warns_and_recovers() {
    let mut rig = Rig::new();
    let actor = spawn_square(&mut rig, RED, at(f32::NAN, 0.0));
    let row = [f32::NAN, 2.0].map(|x| Instance::new(at(x, 0.0))).into();
    rig.world.spawn(Spawn::component(InstancedMesh::new(&square(1.0), unlit(GREEN), row))).unwrap();
    assert_eq!(rig.colors([(0.0, 0.0), (2.0, 0.0)]), [BLACK, GREEN]);
    let warnings = rig.world.take_warnings();
    assert!(matches!(
        warnings[..],
        [WorldWarning::Refused { class: "StaticMesh", error: CommandError::BadNumber("transform"), .. }, _]
    ));
    rig.world.set_transform(actor, at(0.0, 0.0)).unwrap();
    assert_eq!(rig.middle(), RED);
}
