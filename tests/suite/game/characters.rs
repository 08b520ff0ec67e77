//! Walking, jumping, swimming, flying, and an AI at the same controls.

use super::stage::*;

fn movement(game: &mut Game) -> &mut CharacterMovement {
    game.pawn().movement_mut(game).unwrap()
}

fn on(blocks: &[([f32; 3], [f32; 3])]) -> Game {
    let blocks = blocks.to_vec();
    let mut game = Game::on(move || blocks.iter().fold(floor(), |map, &(min, max)| map.with(block(min, max))));
    game.run(1);
    game.take_hook_log();
    game
}

/// It rises along +X from x = 2.
fn slope(degrees: f32, is_mesh: bool) -> Game {
    let rotation = Quat::from_rotation_z(degrees.to_radians());
    let at = Transform::from_translation(Vec3::X * 2.0 - rotation * Vec3::Y * 0.5).with_rotation(rotation);
    let size = Vec3::new(40.0, 1.0, 20.0);
    let shape = if is_mesh {
        Shape::mesh(&Mesh::new(shapes::cuboid(size)).unwrap(), Vec3::ONE).unwrap()
    } else {
        Shape::cuboid(size)
    };
    Game::on(move || floor().with(Placement::default().with_collider(Collider::solid(shape.clone())).at(at)))
}

// CHAR-1, CHAR-3, CHAR-4
#[test]
fn walking_accelerates_to_six_metres_a_second_and_brakes() {
    trace_hooks();
    let mut game = on(&[]);
    game.walk(Vec3::X * 5.0, 2);
    assert!((0.1..2.0).contains(&movement(&mut game).velocity().x));
    game.pawn().add_movement_input(&mut game, Vec3::Z * 5.0);
    game.walk(Vec3::NEG_Z * 5.0 + Vec3::X, 1);
    game.walk(Vec3::X * 5.0, 57);
    assert_at(movement(&mut game).velocity(), [6.0, 0.0, 0.0], 1e-3);
    assert_at(game.transform(game.pawn()).unwrap().rotation * Vec3::NEG_Z, [1.0, 0.0, 0.0], 1e-3);
    game.run(20);
    let rest = game.place();
    game.run(20);
    assert!(game.place() == rest && rest.abs_diff_eq(Vec3::X * 6.0, 0.02), "{rest}");
    assert_eq!(times(&game.hooks(), "on_movement_mode_changed"), 0);
}

// CHAR-3, CHAR-4
#[test]
fn a_jump_needs_a_floor_has_the_same_height_at_any_frame_rate_and_lands() {
    trace_hooks();
    for rate in [20.0, 60.0, 240.0] {
        let (mut game, mut highest) = (on(&[]), 0.0f32);
        for _ in 0..(0.8 * rate) as usize {
            movement(&mut game).jump();
            game.engine.tick(1.0 / rate).unwrap();
            highest = highest.max(game.place().y);
        }
        assert!((highest - 4.2 * 4.2 / 19.6).abs() < 0.02, "{highest} at {rate}");
        game.run(30);
        assert_order(
            &game.hooks(),
            "Character.on_movement_mode_changed Character.landed Character.on_movement_mode_changed",
        );
        assert_at(game.place(), [0.0; 3], 0.005);
    }
}

// CHAR-4
#[test]
fn it_slides_along_walls_and_stops_in_corners() {
    trace_hooks();
    let mut game = on(&[([2.0, 0.0, -9.0], [3.0, 3.0, 9.0]), ([-9.0, 0.0, 6.0], [9.0, 3.0, 7.0])]);
    game.walk(Vec3::new(1.0, 0.0, 1.0), 60);
    assert!((game.place().x - 1.64).abs() < 0.02 && game.place().z > 3.0, "{}", game.place());
    game.walk(Vec3::new(1.0, 0.0, 1.0), 200);
    assert_at(game.place(), [1.64, 0.0, 5.64], 0.02);
    let hooks = game.hooks();
    assert!(times(&hooks, "Character.hit") > 0 && times(&hooks, "on_movement_mode_changed") == 0);
}

// CHAR-3, CHAR-4
#[test]
fn it_climbs_steps_and_slopes_within_the_limits_and_falls_off_what_is_higher() {
    trace_hooks();
    for (height, speed, climbs) in [
        (0.05, 1.0, true),
        (0.3, 1.0, true),
        (0.44, 1.0, true),
        (0.44, 0.1, true),
        (0.47, 1.0, false),
        (0.7, 0.1, false),
    ] {
        let mut game = on(&[([1.0, 0.0, -9.0], [3.0, height, 9.0])]);
        game.walk(Vec3::X * speed, if speed < 1.0 { 200 } else { 26 });
        assert!(
            (game.place().y - if climbs { height } else { 0.0 }).abs() < 0.01 && (game.place().x > 1.5) == climbs,
            "{height}: {}",
            game.place()
        );
        game.walk(Vec3::X, 60);
        assert_eq!(times(&game.hooks(), "on_movement_mode_changed"), 0, "{height}");
    }
    for (degrees, is_mesh, climbs) in
        [(20.0, false, true), (44.0, false, true), (44.0, true, true), (47.0, false, false), (70.0, true, false)]
    {
        let mut game = slope(degrees, is_mesh);
        game.walk(Vec3::X, 90);
        assert_eq!((game.place().y > 2.0, game.place().y < 0.1), (climbs, !climbs), "{degrees}: {}", game.place());
        game.walk(Vec3::NEG_X, 120);
        assert!(game.place().x < 1.0 && times(&game.hooks(), "on_movement_mode_changed") == 0, "{degrees}");
    }
    let mut game = on(&[([2.0, 0.0, -9.0], [4.0, 0.7, 9.0])]);
    let pawn = game.pawn();
    game.set_translation(pawn, Vec3::new(3.0, 0.7, 0.0)).unwrap();
    game.walk(Vec3::X, 60);
    assert_eq!((times(&game.hooks(), "landed"), game.place().y.abs() < 0.005), (1, true));
}

// CHAR-4
#[test]
fn it_stands_up_only_where_there_is_room() {
    let mut game = on(&[([2.0, 1.2, -9.0], [6.0, 2.0, 9.0])]);
    game.walk(Vec3::X, 60);
    assert!(game.place().x < 2.0);
    movement(&mut game).wants_crouch = true;
    game.walk(Vec3::X, 50);
    movement(&mut game).wants_crouch = false;
    game.run(10);
    assert!(game.place().x > 3.0 && movement(&mut game).is_crouched());
    game.walk(Vec3::X, 60);
    assert!(!movement(&mut game).is_crouched());
}

// CHAR-4
#[test]
fn it_rides_a_floor_that_moves_rises_and_turns_and_lands_on_it_again() {
    let mut game = on(&[]);
    let lift = game
        .spawn(Spawn::component(Collider::solid(Shape::cuboid(Vec3::new(4.0, 0.2, 4.0)))).at(xyz(0.0, 0.9, 0.0)))
        .unwrap();
    let pawn = game.pawn();
    game.set_translation(pawn, Vec3::new(1.0, 1.0, 0.0)).unwrap();
    for step in 0..=200 {
        let share = step as f32 / 200.0;
        game.set_transform(
            lift,
            xyz(8.0 * share, 0.9 + 3.0 * share, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI * share)),
        )
        .unwrap();
        (step == 50).then(|| movement(&mut game).jump());
        game.run(1);
    }
    assert_at(game.place(), [7.0, 4.0, 0.0], 0.06);
}

// CHAR-1, CHAR-3
#[test]
fn it_swims_floats_flies_and_obeys_a_custom_mode() {
    #[derive(Clone, Default)]
    struct Rocket;
    impl Actor for Rocket {}
    impl Pawn for Rocket {
        fn custom_velocity(_: &mut ThisActor<'_, Self>, _: Vec3, _: f32) -> Vec3 {
            Vec3::Z * 3.0
        }
    }
    let register = |classes: &mut Classes| {
        classes.pawn::<Rocket>("Rocket", "Character");
        classes.variant("Space", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Rocket"));
    };
    let pool = || {
        floor().with(
            Placement::default().with_collider(Collider::water(Shape::cuboid(Vec3::splat(6.0)))).at(xyz(5.0, 0.0, 0.0)),
        )
    };
    let mut game = Game::new(project(register).with_map("Pool", pool), "Pool?game=Space");
    game.walk(Vec3::X, 35);
    game.run(400);
    assert!(
        movement(&mut game).mode() == MovementMode::Swimming && (game.place().y - 2.0).abs() < 0.1,
        "{}",
        game.place()
    );
    game.walk(Vec3::NEG_Y, 30);
    assert!(game.place().y < 1.2);
    game.walk(Vec3::NEG_X, 120);
    assert_eq!(movement(&mut game).mode(), MovementMode::Walking);

    for (mode, expected) in [
        (MovementMode::Flying, [0.0, 6.0, 0.0]),
        (MovementMode::Custom, [0.0, 0.0, 3.0]),
        (MovementMode::None, [0.0; 3]),
    ] {
        game.pawn().set_movement_mode(&mut game, mode);
        game.walk(Vec3::Y, 60);
        let before = game.place();
        game.walk(Vec3::Y, 60);
        assert_at(game.place() - before, expected, 0.01);
    }
}

#[test]
fn it_pushes_bodies_and_starts_again_when_it_falls_out_of_the_world() {
    let mut game = Game::on(|| floor().set("kill_y", -5));
    let body = game
        .spawn(Spawn::component(Collider::simulated(Shape::cuboid(Vec3::ONE), 10.0)).at(xyz(2.0, 0.5, 0.0)))
        .unwrap();
    game.walk(Vec3::X, 120);
    assert!(game.position(body).unwrap().x > 4.0, "{}", game.position(body).unwrap());
    let first = game.pawn();
    game.set_translation(first, Vec3::X * 60.0).unwrap();
    game.run(90);
    assert!(!game.is_alive(first) && game.place().length() < 0.01);
}

#[test]
fn random_input_among_random_solids_never_ends_inside_one() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = on(&[]);
        game.log_hooks(false);
        for _ in 0..60 {
            let mut spread = |most: f32| Vec3::new(random.f32(), random.f32(), random.f32()) * most;
            let at = Transform::from_translation(spread(16.0) * Vec3::new(1.0, 0.05, 1.0) - Vec3::new(8.0, 0.4, 8.0))
                .with_rotation(Quat::from_scaled_axis(spread(1.0)));
            let collider = Collider::solid(Shape::cuboid(spread(2.5) + 0.1));
            (at.translation.length() > 3.0).then(|| game.spawn(Spawn::component(collider).at(at)));
        }
        let mut heading = Vec3::X;
        for frame in 0..1500 {
            if frame % 25 == 0 {
                heading = Quat::from_rotation_y(random.f32() * 6.3) * Vec3::X - game.place() * 0.07;
                random.bool().then(|| movement(&mut game).jump());
            }
            game.walk(heading, 1);
            let (centre, pawn) = (Transform::from_translation(game.place() + Vec3::Y * 0.92), game.pawn());
            assert_eq!(
                game.blockers(&Shape::capsule(0.33, 1.76), centre, Query::default().ignoring(pawn)),
                [],
                "seed {seed}, frame {frame}"
            );
        }
    }
}

// CHAR-7
#[test]
fn an_ai_walks_to_a_point_and_knows_when_it_is_stuck() {
    #[derive(Clone, Default)]
    struct Scout;
    impl Actor for Scout {}
    impl Controller for Scout {
        fn on_move_completed(_: &mut ThisActor<'_, Self>, has_arrived: bool) {
            note(has_arrived);
        }
    }
    let walled = || floor().with(start("", xyz(0.0, 0.0, 0.0))).with(block([-50.0, 0.0, 9.0], [50.0, 3.0, 10.0]));
    let mut game = Game::new(
        project(|classes| _ = classes.controller::<Scout>("Scout", "AiController")).with_map("Test", walled),
        "Test?SpectatorOnly",
    );
    let scout = game.make("Scout");
    let scout = ControllerId::of(&game, scout).unwrap();
    game.mode().unwrap().restart_player(&mut game, scout);
    for (goal, end) in [([5.0, 0.0, 0.0], [5.0, 0.0, 0.0]), ([5.0, 0.0, 20.0], [5.0, 0.0, 8.6])] {
        scout.move_to(&mut game, goal.into(), 0.5);
        game.run(200);
        assert_at(scout.focal_location(&game), end, 0.3);
    }
    assert_eq!(notes(), ["true", "false"]);
}

#[test]
fn a_character_and_its_camera_with_origins_move_as_those_without() {
    let places = [DVec3::ZERO, DVec3::new(20.0, -7.0, 3.0)].map(|origin| {
        let mut game = on(&[([2.0, 0.0, -5.0], [3.0, 3.0, 5.0])]);
        let (pawn, camera) = (game.pawn(), game.player().camera(&game).unwrap());
        let start = game.place();
        game.set_origin(pawn, origin).and(game.set_origin(camera, origin)).unwrap();
        game.set_world_transform(pawn, Transform::from_translation(start)).unwrap();
        game.walk(Vec3::X, 60);
        [game.place(), game.position(camera).unwrap()]
    });
    assert!((1.5..2.0).contains(&places[0][0].x), "it stops at the wall");
    places[1].into_iter().zip(places[0]).for_each(|(found, expected)| assert_at(found, expected.into(), 1e-3));
}
