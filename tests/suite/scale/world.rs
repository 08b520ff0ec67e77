use std::{cell::RefCell, rc::Rc, sync::Arc};

use proscenium::{
    asset::Transform,
    glam::{Vec3, Vec4},
    world::{Channels, Collider, SceneComponent, Shape, Spawn, StaticMesh, World, WorldError},
};

use crate::support::*;

#[test]
fn meshes_that_are_spawned_alike_change_apart_and_let_go_of_their_assets() {
    let (mut rig, mesh, white) = (Rig::new(), square(1.0), Arc::new(unlit(WHITE)));
    let alike = [-2.0, 0.0, 2.0].map(|x| Spawn::component(StaticMesh::new(&mesh, &white)).at(at(x, 0.0)));
    let actors = rig.world.spawn_batch(alike).unwrap();
    rig.world.component_mut::<StaticMesh>(actors[0]).unwrap().set_tint(Vec4::new(1.0, 0.0, 0.0, 1.0));
    let points = [(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)];
    assert_eq!(rig.colors(points), [RED, WHITE, WHITE]);

    let proxy = rig.world.scene_data(actors[1]).unwrap().proxy;
    rig.world.appearance_mut(actors[1]).unwrap().set_tint(Vec4::new(0.0, 1.0, 0.0, 1.0));
    assert_eq!(rig.colors(points), [RED, GREEN, WHITE]);
    assert_eq!(rig.world.scene_data(actors[1]).unwrap().proxy, proxy);
    assert_eq!(rig.world.component::<StaticMesh>(actors[2]).unwrap().options().tint, [1.0; 4]);

    assert!(actors.into_iter().all(|actor| rig.world.destroy(actor)));
    assert_eq!((rig.frame().meshes, Arc::strong_count(&mesh), Arc::strong_count(&white)), (0, 1, 1));
}

#[test]
fn an_actors_components_keep_their_order_whichever_are_destroyed() {
    let (mut world, mut random) = (World::without_scene(), fastrand::Rng::with_seed(1));
    let actor = world.spawn(Spawn::actor(())).unwrap();
    let mut expected: Vec<_> = world.components(actor).collect();
    for _ in 0..500 {
        if expected.len() > 1 && random.bool() {
            world.destroy_component(expected.remove(random.usize(1..expected.len()))).unwrap();
        } else {
            expected.push(world.add_component(actor, SceneComponent, Transform::IDENTITY).unwrap());
        }
        assert!(world.components(actor).eq(expected.iter().copied()) && world.actors().eq([actor]));
    }
}

#[test]
fn random_attachments_refuse_exactly_the_cycles_and_keep_positions_true() {
    let (mut world, mut random) = (World::without_scene(), fastrand::Rng::with_seed(2));
    let actors = world.spawn_batch((0..12).map(|_| Spawn::actor(()))).unwrap();
    let (mut parents, mut offsets, mut cycles) = ([None; 12], [0.0; 12], 0);
    for _ in 0..2000 {
        let [own, other] = [(); 2].map(|()| random.usize(..12));
        let chain = |parents: [Option<usize>; 12], from| std::iter::successors(Some(from), move |&link| parents[link]);
        let position = |from| chain(parents, from).map(|link: usize| offsets[link]).sum::<f32>();
        assert_eq!(world.position(actors[other]).unwrap().x, position(other));
        match random.u8(..8) {
            0 => {
                (offsets[own], parents[own]) = (position(own), None);
                world.detach(actors[own]).unwrap();
            }
            1..4 => {
                offsets[own] = f32::from(random.i8(..));
                world.set_translation(actors[own], Vec3::X * offsets[own]).unwrap();
            }
            _ if chain(parents, other).any(|link| link == own) => {
                cycles += 1;
                assert_eq!(world.attach(actors[own], actors[other]), Err(WorldError::AttachmentCycle));
            }
            _ => {
                parents[own] = Some(other);
                world.attach(actors[own], actors[other]).unwrap();
            }
        }
    }
    assert!(cycles > 100);
}

#[test]
fn the_timers_that_are_not_cleared_fire_in_order_and_end_with_their_actor() {
    let (mut world, fired) = (World::without_scene(), Rc::new(RefCell::new(Vec::new())));
    let actor = world.spawn(Spawn::actor(())).unwrap();
    let timers: Vec<_> = (0..100)
        .map(|i| {
            let fired = fired.clone();
            world.set_timer(actor, if i < 60 { 0.5 } else { 1.5 }, move |_| fired.borrow_mut().push(i)).unwrap()
        })
        .collect();
    assert!(timers.iter().step_by(3).all(|&timer| world.clear_timer(timer)));
    world.tick(1.0);
    world.destroy(actor);
    world.tick(1.0);
    assert!(fired.borrow().iter().copied().eq((0..60).filter(|i| i % 3 != 0)));
}

#[test]
fn a_body_lands_on_solids_that_changed_while_there_was_none() {
    let mut world = World::without_scene();
    let slab = |y| Spawn::component(Collider::solid(Shape::cuboid(Vec3::new(10.0, 1.0, 10.0)))).at(at(0.0, y));
    let landing = |world: &mut World| {
        let body =
            world.spawn(Spawn::component(Collider::simulated(Shape::sphere(0.5), 1.0)).at(at(0.0, 6.0))).unwrap();
        (0..150).for_each(|_| world.tick(1.0 / 60.0));
        let height = world.position(body).unwrap().y;
        world.destroy(body);
        world.tick(1.0 / 60.0);
        height.round()
    };
    (1..6).for_each(|i| _ = world.spawn(slab(-10.0 * i as f32)).unwrap());
    let floor = world.spawn(slab(0.0)).unwrap();
    assert_eq!(landing(&mut world), 1.0);
    // With one move rapier's world is kept, and with many it is made anew.
    for (moves, height) in [(1, 1.0), (20, -2.0)] {
        for step in 1..=moves {
            world.set_translation(floor, Vec3::Y * height * step as f32 / moves as f32).unwrap();
            world.tick(1.0 / 60.0);
        }
        assert_eq!(landing(&mut world), height + 1.0);
    }
    let shelf = world.spawn(slab(3.0)).unwrap();
    assert_eq!(landing(&mut world), 4.0);
    world.destroy(shelf);
    assert_eq!(landing(&mut world), -1.0);
}

#[test]
fn a_move_that_no_step_made_flings_no_later_body() {
    let mut world = World::without_scene();
    let ball = |x, y| Spawn::component(Collider::simulated(Shape::sphere(0.5), 1.0)).at(at(x, y));
    let block = |x| Spawn::component(Collider::solid(Shape::cuboid(Vec3::ONE))).at(at(x, 0.0));
    let blocks = [0.0, 10.0, 20.0, 30.0].map(|x| world.spawn(block(x)).unwrap());
    world.set_gravity(0.0);
    let first = world.spawn(ball(-50.0, 0.0)).unwrap();
    world.tick(1.0 / 60.0);
    world.set_translation(blocks[0], Vec3::X * 1.9).unwrap();
    // Like any query, this hands the move to the simulation.
    world.body_velocity(first).unwrap();
    world.destroy(first);
    world.tick(1.0 / 60.0);
    let second = world.spawn(ball(0.7, 0.0)).unwrap();
    (0..5).for_each(|_| world.tick(1.0 / 60.0));
    assert!(world.position(second).unwrap().distance(Vec3::X * 0.7) < 1e-3);
}

#[test]
fn what_stays_in_a_trigger_keeps_the_order_in_which_it_came() {
    let mut world = World::without_scene();
    let trigger = Collider::trigger(Shape::sphere(9.0)).with_channels(Channels::WORLD);
    let trigger = world.spawn(Spawn::component(trigger)).unwrap();
    let (mut inside, mut random) = (Vec::new(), fastrand::Rng::with_seed(5));
    for step in 0..400 {
        // It fills and empties in turn.
        if inside.is_empty() || (random.f32() < 0.75) == (step / 50 % 2 == 0) {
            inside.push(world.spawn(Spawn::component(Collider::solid(Shape::sphere(0.5)))).unwrap());
        } else {
            world.set_translation(inside.remove(random.usize(..inside.len())), Vec3::X * 50.0).unwrap();
        }
        world.tick(0.1);
        assert_eq!(world.overlapping(trigger).collect::<Vec<_>>(), inside);
    }
}
