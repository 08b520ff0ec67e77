//! Casts, overlaps and bodies, in a bare world.

use super::stage::*;

#[derive(Default)]
pub struct Sensor;
impl Actor for Sensor {
    fn hit(_: &mut ThisActor<'_, Self>, impact: Impact) {
        note(format!("hit {:.0}", impact.normal.y));
    }

    fn begin_overlap(_: &mut ThisActor<'_, Self>, _: ActorId) {
        note("begin");
    }

    fn end_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        note(format!("end {}", this.world.is_alive(other)));
    }
}

pub fn unit_box() -> Shape {
    Shape::cuboid(Vec3::ONE)
}

#[test]
fn casts_see_at_once_what_was_spawned_moved_reshaped_or_unregistered() {
    let mut world = World::without_scene();
    let carrier = world.spawn(Spawn::actor(()).at(xyz(0.0, 0.0, -5.0))).unwrap();
    let collider = world.add_component(carrier, Collider::solid(unit_box()), xyz(0.0, 0.0, -1.0)).unwrap();
    let reach = |world: &mut World, query| {
        world.cast_ray(Vec3::ZERO, Vec3::NEG_Z * 20.0, query).map(|impact| (impact.distance * 10.0).round())
    };
    assert_eq!(reach(&mut world, Query::default()), Some(55.0));
    for z in [-3.0, -9.0] {
        world.set_translation(carrier, Vec3::Z * z).unwrap();
        assert_eq!(reach(&mut world, Query::default()), Some(5.0 - z * 10.0));
    }
    let mesh = Mesh::new(shapes::cuboid(Vec3::ONE)).unwrap();
    for shape in [Shape::mesh, Shape::hull].map(|make| make(&mesh, Vec3::splat(4.0)).unwrap()) {
        world.component_mut::<Collider>(collider).unwrap().shape = shape;
        let impact =
            world.cast_shape(&Shape::sphere(1.0), Transform::IDENTITY, Vec3::NEG_Z * 20.0, Query::default()).unwrap();
        assert!(
            (impact.distance - 7.0).abs() < 0.01 && impact.normal.z > 0.99 && impact.component == collider,
            "{impact:?}"
        );
    }
    assert_eq!(world.blockers(&unit_box(), xyz(0.0, 0.0, -8.0), Query::default()), [carrier]);
    assert_eq!(
        [Query::of(Channels::PAWN), Query::default().ignoring(carrier)].map(|query| reach(&mut world, query)),
        [None; 2]
    );
    world.set_translation(carrier, Vec3::NAN).unwrap();
    assert_eq!(reach(&mut world, Query::default()), Some(80.0));
    world.unregister_component(collider).unwrap();
    assert_eq!(reach(&mut world, Query::default()), None);
}

#[test]
fn casts_agree_with_arithmetic_through_much_churn() {
    let (mut world, mut random, mut balls) =
        (World::without_scene(), fastrand::Rng::with_seed(3), Vec::<(ActorId, Vec3)>::new());
    for round in 0..3000 {
        let at = Vec3::new(random.f32(), random.f32(), random.f32()) * 20.0;
        match random.usize(..4) {
            0 if !balls.is_empty() => _ = world.destroy(balls.swap_remove(random.usize(..balls.len())).0),
            1 => balls.push((
                world
                    .spawn(Spawn::component(Collider::solid(Shape::sphere(1.0))).at(Transform::from_translation(at)))
                    .unwrap(),
                at,
            )),
            _ => {
                for (ball, place) in balls.iter_mut().filter(|_| random.bool()) {
                    *place += (at - 10.0) * 0.03;
                    world.set_translation(*ball, *place).unwrap();
                }
            }
        }
        (round % 3 == 0).then(|| world.tick(FRAME));
        let found = world.blockers(&Shape::sphere(3.0), Transform::from_translation(at), Query::default());
        assert!(balls.iter().all(|(ball, place)| (place.distance(at) - 4.0).abs() < 0.02
            || found.contains(ball) == (place.distance(at) < 4.0)));
    }
}

#[test]
fn a_trigger_senses_only_its_channels_and_an_overlap_always_ends() {
    let mut world = World::without_scene();
    let sensor = world.spawn(Spawn::actor(Sensor).with_root(Collider::trigger(unit_box()))).unwrap();
    world.spawn(Spawn::component(Collider::solid(unit_box()))).unwrap();
    let visitor = world
        .spawn(Spawn::component(Collider::solid(unit_box()).with_channels(Channels::PAWN)).at(xyz(5.0, 0.0, 0.0)))
        .unwrap();
    let mut after_moving = |actor, x: f32| {
        world.set_translation(actor, Vec3::X * x).unwrap();
        world.tick(FRAME);
        (notes().join(" "), world.overlapping(sensor).count())
    };
    let steps = [(visitor, 4.0), (visitor, 0.5), (visitor, 0.4), (sensor, -3.0), (sensor, 0.0)]
        .map(|(actor, x)| after_moving(actor, x));
    assert_eq!(
        steps,
        [("", 0), ("begin", 1), ("", 1), ("end true", 0), ("begin", 1)].map(|(said, count)| (said.to_owned(), count))
    );
    world.destroy(visitor);
    world.tick(FRAME);
    assert_eq!(notes(), ["end false"]);
}

#[test]
fn a_scaled_collider_follows_its_actors_scale_and_a_plain_one_keeps_its_size() {
    let cube = Mesh::new(shapes::cuboid(Vec3::ONE)).unwrap();
    let [mesh, hull] = [Shape::mesh, Shape::hull].map(|make| make(&cube, Vec3::ONE).unwrap());
    for shape in [unit_box(), Shape::sphere(0.5), Shape::capsule(0.5, 2.0), mesh, hull] {
        for (collider, follows) in [(Collider::solid(shape.clone()), false), (Collider::solid(shape).scaled(), true)] {
            let mut world = World::without_scene();
            let actor = world.spawn(Spawn::actor(()).at(Transform::IDENTITY.with_scale(Vec3::splat(2.0)))).unwrap();
            world.add_component(actor, collider, Transform::IDENTITY).unwrap();
            for scale in [Vec3::splat(2.0), Vec3::new(1.0, 1.0, 6.0), Vec3::new(-2.0, 1.0, 3.0), Vec3::ONE] {
                world.set_transform(actor, Transform::IDENTITY.with_scale(scale)).unwrap();
                let front = world.cast_ray(Vec3::new(0.01, 0.02, 9.0), Vec3::ZERO, Query::default()).unwrap().point.z;
                let expected = if follows { scale.z / 2.0 } else { 0.5 };
                assert!((front / expected - 1.0).abs() < 0.03, "{front} at {scale}");
            }
        }
    }
}

#[test]
fn a_maps_solids_are_as_large_as_they_are_drawn() {
    let doubled = xyz(0.0, 0.0, -9.0).with_scale(Vec3::splat(2.0));
    let mut game = Game::on(move || floor().with(Placement::block(Vec3::splat(2.0), Material::default()).at(doubled)));
    let impact = game.cast_ray(Vec3::new(0.0, 0.5, -3.0), Vec3::new(0.0, 0.5, -9.0), Query::default()).unwrap();
    assert_at(impact.point, [0.0, 0.5, -7.0], 1e-3);
}

/// Against boxes and upright capsules the sweep has a closed form. A hull, and a capsule that leans a hair, take the general way.
#[test]
fn a_capsule_meets_boxes_and_capsules_where_it_meets_their_like() {
    let (mut random, mut hits) = (fastrand::Rng::with_seed(8), 0);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    for index in 0..2000 {
        let (size, turn) = (vector().abs() * 3.0 + 0.2, Quat::from_scaled_axis(vector() * (index % 3) as f32));
        let pair = match index % 2 {
            0 => [Shape::cuboid(size), Shape::hull(&crate::support::cube(), size).unwrap()].map(|shape| (shape, turn)),
            _ => [0.0, 1e-3].map(|lean| (Shape::capsule(size.x / 3.0, size.x + size.y), Quat::from_rotation_x(lean))),
        };
        let (from, to) = (Transform::from_translation(vector().normalize() * 5.0), vector() * 2.5);
        let [fast, general] = pair.map(|(shape, turn)| {
            let mut world = World::without_scene();
            world.spawn(Spawn::component(Collider::solid(shape)).at(Transform::IDENTITY.with_rotation(turn))).unwrap();
            world.cast_shape(&Shape::capsule(0.35, 1.8), from, to, Query::default())
        });
        if let Some((fast, general)) = fast.zip(general) {
            let across = (to - from.translation).normalize().dot(fast.normal).abs();
            assert!(
                (fast.distance - general.distance).abs() * across < 0.01 && fast.normal.dot(general.normal) > 0.95,
                "{index}"
            );
            hits += 1;
        }
        assert_eq!(fast.is_some(), general.is_some(), "{index}");
    }
    assert!((500..1700).contains(&hits), "{hits}");
}
