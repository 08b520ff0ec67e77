//! Sizes, places and handles that a world refuses.

use super::{collision::unit_box, stage::*};

fn refusals(world: &mut World) -> String {
    world.take_warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn a_collider_past_a_limit_blocks_nothing_until_it_is_mended() {
    let turned = Transform::IDENTITY.with_rotation(Quat::from_xyzw(1e14, 0.0, 0.0, 1e14));
    for (shape, at, reason) in [
        (unit_box(), Transform::from_translation(Vec3::NAN), "is not finite"),
        (unit_box(), turned, "is not finite"),
        (unit_box(), xyz(2e7, 0.0, 0.0), "more than 10,000 km"),
        (Shape::cuboid(Vec3::splat(1e30)), Transform::IDENTITY, "more than 500 km"),
        (Shape::sphere(1e7), Transform::IDENTITY, "more than 500 km"),
    ] {
        let mut world = World::without_scene();
        world.set_gravity(0.0);
        let actor = world.spawn(Spawn::component(Collider::simulated(shape, 1.0)).at(at)).unwrap();
        let is_hit = |world: &mut World| world.cast_ray(Vec3::Z * 5.0, Vec3::NEG_Z, Query::default()).is_some();
        world.tick(FRAME);
        assert!(!is_hit(&mut world) && refusals(&mut world).contains(reason), "{reason}");
        world.set_transform(actor, Transform::IDENTITY).unwrap();
        world.component_mut::<Collider>(actor).unwrap().shape = unit_box();
        assert!(is_hit(&mut world) && world.body_velocity(actor).is_ok());
        assert_eq!(world.add_impulse(actor, Vec3::X * 1e30), Err(WorldError::ImpulseTooLarge));
    }
}

#[test]
fn no_size_place_or_turn_makes_physics_panic() {
    const NUMBERS: [f32; 14] =
        [0.0, 1e-30, 1e-3, 0.5, 1.0, 3.0, -1.0, 1e3, 4e5, 9e6, 1e14, 1e30, f32::INFINITY, f32::NAN];
    let (cube, mut random) = (Mesh::new(shapes::cuboid(Vec3::ONE)).unwrap(), fastrand::Rng::with_seed(4));
    let mut hits = 0;
    for _ in 0..300 {
        let (mut world, mut dice) = (World::without_scene(), random.fork());
        let mut number = || if dice.bool() { dice.f32() * 2.0 } else { dice.choice(NUMBERS).unwrap() };
        for _ in 0..6 {
            let [size, scale, translation, impulse] = [(); 4].map(|()| Vec3::new(number(), number(), number()));
            let shape = match random.u8(..5) {
                0 => Shape::cuboid(size),
                1 => Shape::sphere(size.x),
                2 => Shape::capsule(size.x, size.y),
                3 => Shape::mesh(&cube, size).unwrap_or(unit_box()),
                _ => Shape::hull(&cube, size).unwrap_or(unit_box()),
            };
            let wild = Quat::from_xyzw(number(), number(), number(), number());
            let rotation = random.choice([wild, wild.normalize(), Quat::IDENTITY]).unwrap();
            let at = Transform { translation, rotation, scale: if random.bool() { scale } else { Vec3::ONE } };
            hits += usize::from(world.cast_shape(&shape, at, impulse, Query::default()).is_some());
            hits += usize::from(world.cast_ray(translation, impulse, Query::default()).is_some());
            world.find_free_place(&shape, at, Query::default());

            let kinds = [
                Collider::solid(shape.clone()),
                Collider::trigger(shape.clone()),
                Collider::simulated(shape, number()),
            ];
            let mut collider = random.choice(kinds).unwrap().scaled();
            (collider.friction, collider.restitution) = (number(), number());
            let actor = world.spawn(Spawn::component(collider).at(at)).unwrap();
            _ = world.add_impulse(actor, impulse);
            world.set_gravity(number());
            world.tick(FRAME);
            world.set_translation(actor, impulse).unwrap();
            world.tick(4.0 * FRAME);
        }
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn a_place_that_cannot_be_reached_and_an_owner_that_is_gone_change_nothing() {
    let (mut world, mut other) = (World::without_scene(), World::without_scene());
    let [parent, child, gone] = [(); 3].map(|()| world.spawn(Spawn::actor(()).at(xyz(1.0, 2.0, 3.0))).unwrap());
    world.attach(child, parent).unwrap();
    world.set_transform(parent, Transform::IDENTITY.with_scale(Vec3::new(1.0, 0.0, 1.0))).unwrap();
    assert_eq!(world.set_world_transform(child, xyz(5.0, 5.0, 5.0)), Err(WorldError::SingularParent));
    assert_eq!(world.transform(child), Ok(xyz(1.0, 2.0, 3.0)));
    let leaf = world.spawn(Spawn::actor(())).unwrap();
    world.attach(leaf, child).unwrap();
    for step in 1..20 {
        let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7) * step as f32);
        world
            .set_transform(parent, xyz(0.0, 0.0, 0.0).with_rotation(turn).with_scale(Vec3::new(1.0, 0.0, 1.0)))
            .unwrap();
        world.set_transform(child, xyz(0.0, 0.0, 0.0).with_rotation(turn)).unwrap();
        assert_eq!(world.set_world_transform(leaf, xyz(5.0, 5.0, 5.0)), Err(WorldError::SingularParent), "{step}");
    }

    world.set_owner(child, Some(parent)).unwrap();
    world.destroy(gone);
    for owner in [gone, other.spawn(Spawn::actor(())).unwrap()] {
        assert_eq!((world.set_owner(child, Some(owner)), world.owner(child)), (Err(WorldError::Gone), Some(parent)));
    }
}
