//! Casts, overlaps and bodies, in a bare world.

use super::stage::*;

#[derive(Default)]
struct Sensor;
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

fn unit_box() -> Shape {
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
