//! Rigid bodies, in a bare world.

use super::{
    collision::{Sensor, unit_box},
    stage::*,
};

#[test]
fn a_body_falls_hits_rests_takes_impulses_and_is_carried() {
    let mut world = World::without_scene();
    let ground = world
        .spawn(Spawn::component(Collider::solid(Shape::cuboid(Vec3::new(40.0, 1.0, 40.0)))).at(xyz(0.0, -0.5, 0.0)))
        .unwrap();
    let body = world.spawn(Spawn::actor(Sensor).at(xyz(0.0, 5.0, 0.0))).unwrap();
    world.add_component(body, Collider::simulated(unit_box(), 2.0), xyz(0.0, 0.5, 0.0)).unwrap();
    (0..30).for_each(|_| world.tick(FRAME));
    assert_at(world.position(body).unwrap(), [0.0, 5.0 - 9.8 / 8.0, 0.0], 0.05);
    (0..200).for_each(|_| world.tick(FRAME));
    assert_at(world.position(body).unwrap(), [0.0; 3], 0.03);
    assert_eq!(notes()[0], "hit 1");
    world.add_impulse(body, Vec3::Y * 6.0).unwrap();
    assert_at(world.body_velocity(body).unwrap(), [0.0, 3.0, 0.0], 0.05);
    for step in 0..200 {
        world.set_translation(ground, Vec3::Y * (step as f32 / 100.0 - 0.5)).unwrap();
        world.tick(FRAME);
    }
    assert_at(world.position(body).unwrap(), [0.0, 2.0, 0.0], 0.06);
    assert!(world.add_impulse(ground, Vec3::Y).is_err());
}

/// A floor of 40 m by 4 m at height 0, in strips of half a metre. It faces down if `up` is negative.
fn tiled_floor(up: f32) -> Shape {
    let data = MeshData::new(
        Topology::Triangles,
        (0..=80).flat_map(|step| [-2.0 * up, 2.0 * up].map(|z| Vec3::new(step as f32 / 2.0 - 2.0, 0.0, z))).collect(),
        (0..80).flat_map(|step| [0, 1, 2, 2, 1, 3].map(|corner| step * 2 + corner)).collect(),
    );
    Shape::mesh(&Mesh::new(data).unwrap(), Vec3::ONE).unwrap()
}

#[test]
fn a_body_slides_over_the_seams_of_a_flat_mesh_on_either_side() {
    for (up, shape) in [(1.0, unit_box()), (-1.0, unit_box()), (1.0, Shape::sphere(0.5))] {
        let mut world = World::without_scene();
        let [mut ice, mut puck] = [Collider::solid(tiled_floor(up)), Collider::simulated(shape, 1.0)];
        (ice.friction, puck.friction) = (0.0, 0.0);
        world.spawn(Spawn::component(ice)).unwrap();
        let puck = world.spawn(Spawn::component(puck).at(xyz(0.0, 0.5, 0.0))).unwrap();
        (0..30).for_each(|_| world.tick(FRAME));
        world.add_impulse(puck, Vec3::X * 10.0).unwrap();
        for _ in 0..180 {
            world.tick(FRAME);
            assert_at(world.body_velocity(puck).unwrap(), [10.0, 0.0, 0.0], 0.05);
        }
    }
}

#[test]
fn a_moved_solid_pushes_at_its_own_speed_at_any_frame_rate() {
    for frames_a_second in [60, 30, 15] {
        let (mut world, seconds) = (World::without_scene(), 1.0 / frames_a_second as f32);
        world.set_gravity(0.0);
        let pusher = world.spawn(Spawn::component(Collider::solid(unit_box()))).unwrap();
        let body = world.spawn(Spawn::component(Collider::simulated(unit_box(), 1.0)).at(xyz(1.5, 0.0, 0.0))).unwrap();
        for frame in 1..=frames_a_second {
            world.set_translation(pusher, Vec3::X * 2.0 * seconds * frame as f32).unwrap();
            world.tick(seconds);
        }
        assert_at(world.body_velocity(body).unwrap(), [2.0, 0.0, 0.0], 0.3);
    }
}
