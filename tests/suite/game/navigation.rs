//! Navigation meshes, and characters that follow them.

use proscenium::nav::*;

use super::stage::*;

#[derive(Clone, Default)]
struct Scout;
impl Actor for Scout {}

impl Controller for Scout {
    fn on_move_completed(_: &mut ThisActor<'_, Self>, has_arrived: bool) {
        note(has_arrived);
    }
}

fn on(map: impl Fn() -> Map + Send + Sync + 'static) -> Game {
    let project = project(|classes| _ = classes.controller::<Scout>("Scout", "AiController"));
    Game::new(project.with_map("Test", map), "Test?SpectatorOnly")
}

fn send(game: &mut Game, from: [f32; 3], to: [f32; 3]) -> ControllerId {
    let pawn = game.spawn_class(SpawnClass::new("Character").at(Transform::from_translation(from.into()))).unwrap();
    let scout = game.make("Scout");
    let (scout, pawn) = (ControllerId::of(game, scout).unwrap(), PawnId::of(game, pawn).unwrap());
    scout.possess(game, pawn);
    scout.move_to(game, to.into(), 0.3);
    scout
}

/// Returns the seconds until all have arrived or are stuck.
#[track_caller]
fn finish(game: &mut Game) -> f32 {
    let is_done = |game: &Game| game.controllers().iter().all(|one| one.goal(game).is_none());
    (0..3600).find(|_| (game.run(1), is_done(game)).1).expect("they never stop") as f32 * FRAME
}

fn add_block(world: &mut World, min: [f32; 3], max: [f32; 3]) -> ActorId {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    world
        .spawn(
            Spawn::component(Collider::solid(Shape::cuboid(max - min)))
                .at(Transform::from_translation(min.midpoint(max))),
        )
        .unwrap()
}

fn length(world: &mut World, from: Vec3, to: Vec3, agent: NavAgent) -> Option<f32> {
    let path = world.find_path(from, to, agent).filter(|path| path.is_complete)?;
    Some(path.corners.iter().fold((from, 0.0), |(last, sum), next| (next.point, sum + last.distance(next.point))).1)
}

#[test]
fn paths_among_random_blocks_are_clear_and_those_in_the_open_are_straight() {
    let (mut world, mut random) = (World::without_scene(), fastrand::Rng::with_seed(4));
    let mut point = || Vec3::new(random.f32() * 56.0 - 28.0, 0.0, random.f32() * 56.0 - 28.0);
    add_block(&mut world, [-30.0, -1.0, -30.0], [30.0, 0.0, 30.0]);
    for _ in 0..20 {
        assert_eq!(world.find_path(point(), point(), NavAgent::default()).unwrap().corners.len(), 1);
    }
    for _ in 0..60 {
        let wall = Collider::solid(Shape::cuboid(Vec3::new(5.0, 4.0, 0.5)));
        let at = Transform::from_translation(point()).with_rotation(Quat::from_rotation_y(point().x));
        world.spawn(Spawn::component(wall).at(at)).unwrap();
    }
    let mut turns = 0;
    for _ in 0..200 {
        let [mut from, to] = [point(), point()].map(|point| world.nearest_floor(point, NavAgent::default()).unwrap());
        let (path, straight) = (world.find_path(from, to, NavAgent::default()).unwrap(), from.distance(to));
        assert!(path.is_complete && length(&mut world, from, to, NavAgent::default()).unwrap() < straight * 1.3 + 12.0);
        turns += path.corners.len() - 1;
        for corner in path.corners {
            let start = Transform::from_translation(from + Vec3::Y);
            assert_eq!(world.cast_shape(&Shape::sphere(0.15), start, corner.point + Vec3::Y, Query::default()), None);
            from = corner.point;
        }
        assert_at(from, to.into(), 0.01);
    }
    assert!(turns > 400);
}

#[test]
fn a_path_suits_its_agent_and_follows_changes_to_the_scenery() {
    let mut world = World::without_scene();
    add_block(&mut world, [-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]);
    add_block(&mut world, [-10.0, 0.0, 0.0], [-0.7, 3.0, 0.5]);
    add_block(&mut world, [0.7, 0.0, 0.0], [7.0, 3.0, 0.5]);
    add_block(&mut world, [-0.7, 2.0, 0.0], [0.7, 3.0, 0.5]);
    let (from, to, usual) = (Vec3::Z * -4.0, Vec3::Z * 4.0, NavAgent::default());
    world.build_navigation(Aabb::around([Vec3::splat(-10.0), Vec3::splat(10.0)]), usual);
    let way = |world: &mut World, agent| {
        length(world, from, to, agent).map(|length| if length < 8.1 { "door" } else { "round" })
    };
    let (mut wide, mut tall) = (usual, usual);
    (wide.radius, tall.height) = (0.8, 2.2);
    assert_eq!([usual, wide, tall].map(|agent| way(&mut world, agent).unwrap()), ["door", "round", "round"]);

    let door = add_block(&mut world, [-2.0, 0.0, 0.0], [2.0, 2.0, 0.5]);
    assert_eq!(way(&mut world, usual), Some("round"));
    let gate = add_block(&mut world, [7.0, 0.0, 0.0], [10.0, 2.0, 0.5]);
    let path = world.find_path(from, to, usual).unwrap();
    assert!(!path.is_complete && path.corners.last().unwrap().point.distance(Vec3::Z * -0.45) < 0.2, "{path:?}");
    world.destroy(gate);
    assert_eq!(way(&mut world, usual), Some("round"));
    world.set_translation(door, Vec3::new(-5.0, 1.0, 0.25)).unwrap();
    assert_eq!(way(&mut world, usual), Some("door"));
    for nowhere in [Vec3::X * 50.0, Vec3::NAN, Vec3::splat(1e30)] {
        assert_eq!(world.find_path(nowhere, to, usual), None);
    }
}

#[test]
fn a_character_goes_round_a_wall_up_steps_and_over_a_narrow_bridge_to_the_storey_above() {
    let mut game = on(|| {
        let steps = (1..=8).map(|step| block([10.0, 0.0, step as f32], [12.0, step as f32 * 0.35, 9.0]));
        let bridge = [block([10.3, 2.6, 9.0], [11.7, 2.8, 15.0]), block([-2.0, 2.6, 13.6], [11.7, 2.8, 15.0])];
        steps.chain(bridge).fold(floor().with(block([5.0, 0.0, -6.0], [6.0, 2.0, 12.0])), Map::with)
    });
    let scout = send(&mut game, [0.0, 0.0, 14.3], [0.0, 2.8, 14.3]);
    assert!(finish(&mut game) < 12.0);
    assert_at(scout.focal_location(&game), [0.0, 2.8, 14.3], 0.35);
    assert_eq!(notes(), ["true"]);
}

#[test]
fn a_character_crosses_hills_made_of_triangles() {
    let mut game = on(Map::default);

    let height = |x: f32, z: f32| 1.5 * (x * 0.3).sin() + 1.2 * (z * 0.25).cos();
    let positions = (0..61 * 61)
        .map(|index| [index % 61, index / 61].map(|cell| cell as f32 - 30.0))
        .map(|[x, z]| Vec3::new(x, height(x, z), z))
        .collect();
    let indices = (0..60 * 61)
        .filter(|index| index % 61 < 60)
        .flat_map(|index| [0, 61, 1, 1, 61, 62].map(|step| index + step))
        .collect();
    let shape =
        Shape::mesh(&Mesh::new(MeshData::new(Topology::Triangles, positions, indices)).unwrap(), Vec3::ONE).unwrap();
    game.spawn(Spawn::component(Collider::solid(shape))).unwrap();
    add_block(&mut game, [-30.0, -5.0, 0.0], [18.0, 9.0, 0.5]);
    // The goal's height is a guess.
    let scout = send(&mut game, [-20.0, height(-20.0, -20.0) + 0.2, -20.0], [-20.0, 0.0, 25.0]);
    assert!(finish(&mut game) < 18.0);
    assert_at(scout.focal_location(&game), [-20.0, height(-20.0, 25.0), 25.0], 0.4);
}

#[test]
fn a_character_turns_back_when_a_door_slides_shut() {
    let mut game =
        on(|| floor().with(block([-50.0, 0.0, 0.0], [-1.0, 3.0, 1.0])).with(block([1.0, 0.0, 0.0], [12.0, 3.0, 1.0])));
    let door = add_block(&mut game, [1.0, 0.0, 0.0], [5.0, 3.0, 1.0]);
    let scout = send(&mut game, [0.0, 0.0, -15.0], [0.0, 0.0, 8.0]);
    for frame in 0..=60 {
        game.set_translation(door, Vec3::new(3.0 - frame as f32 / 20.0, 1.5, 0.5)).unwrap();
        game.run(1);
    }
    assert!(scout.focal_location(&game).x.abs() < 0.1, "it was heading for the door");
    assert!(finish(&mut game) < 7.0);
    assert_eq!(notes(), ["true"]);
}

#[test]
fn a_link_in_a_map_takes_a_character_over_a_gap_in_its_own_direction() {
    let mut game = on(|| {
        let link = Placement::of_class("NavLink").set("end", [4.0, 1.0, 0.0]).at(xyz(-0.5, 0.0, 6.0));
        Map::default()
            .with(block([-9.0, -1.0, -9.0], [0.0, 0.0, 9.0]))
            .with(block([3.0, -1.0, -9.0], [9.0, 1.0, 9.0]))
            .with(link)
    });
    let scout = send(&mut game, [-5.0, 0.0, 0.0], [6.0, 1.0, 0.0]);
    assert!(finish(&mut game) < 5.0);
    assert_at(scout.focal_location(&game), [6.0, 1.0, 0.0], 0.35);
    let (near, far) = (Vec3::X * -5.0, Vec3::new(6.0, 1.0, 0.0));
    assert!(game.find_path(near, far, NavAgent::default()).unwrap().corners[0].link_end.is_some());
    assert!(length(&mut game, far, near, NavAgent::default()).is_none());
    let link = game.first("NavLink");
    game.destroy(link);
    assert!(length(&mut game, near, far, NavAgent::default()).is_none());
}

#[test]
fn a_game_keeps_a_class_of_its_own_that_is_named_like_the_built_in_link() {
    let register = |classes: &mut Classes| {
        classes.variant("Ladder", "NavLink");
        classes.actor::<Prop>("NavLink", "Actor");
    };
    let mut game = Game::new(project(register), "Flat");
    let ladder = game.make("Ladder");
    assert!(game.actor::<Prop>(ladder).is_some());
}

#[test]
fn characters_that_swap_places_avoid_each_other() {
    let mut game = on(floor);
    let circle =
        (0..16).map(|index| Quat::from_rotation_y(index as f32 * std::f32::consts::TAU / 16.0) * Vec3::X * 10.0);
    let scouts: Vec<_> = circle.map(|from| send(&mut game, from.into(), (-from).into())).collect();
    assert!(finish(&mut game) < 9.0);
    assert_eq!(notes(), vec!["true"; scouts.len()]);

    // Two that meet head on never touch, and without avoidance they are stuck.
    for avoids in [true, false] {
        let mut game = on(floor);
        let pair =
            [send(&mut game, [-8.0, 0.0, 5.0], [8.0, 0.0, 5.0]), send(&mut game, [8.0, 0.0, 5.0], [-8.0, 0.0, 5.0])];
        pair.iter().for_each(|scout| scout.get_mut(&mut game).unwrap().avoids_others = avoids);
        let gaps =
            (0..400).map(|_| (game.run(1), pair[0].focal_location(&game).distance(pair[1].focal_location(&game))).1);
        assert_eq!((gaps.fold(f32::MAX, f32::min) > 0.73, notes()), (avoids, vec![avoids.to_string(); 2]));
    }
}

#[test]
fn a_character_that_is_sent_anew_in_each_frame_catches_a_goal_that_moves_behind_a_wall() {
    let mut game = on(|| floor().with(block([-10.0, 0.0, 0.0], [10.0, 3.0, 1.0])));
    let scout = send(&mut game, [0.0, 0.0, -3.0], [0.0, 0.0, 3.0]);
    let is_caught = (0..400).any(|frame| {
        scout.move_to(&mut game, Vec3::new(frame as f32 * -0.02, 0.0, 3.0 + frame as f32 * 0.02), 1.0);
        game.run(1);
        notes() == ["true"]
    });
    assert!(is_caught && scout.focal_location(&game).z > 3.0);
}

#[test]
fn a_ring_of_floor_leads_round_its_block_which_has_no_floor_inside() {
    for width in [1.2, 1.5, 2.0, 3.0] {
        let (mut world, usual) = (World::without_scene(), NavAgent::default());
        add_block(&mut world, [4.5 - width, -1.0, 4.5 - width], [7.5 + width, 0.0, 7.5 + width]);
        let block = add_block(&mut world, [4.5, 0.0, 4.5], [7.5, 3.0, 7.5]);
        for _ in 0..3 {
            // That changes nothing that a path could mind.
            world.component_mut::<Collider>(block).unwrap().friction += 0.1;
            world.tick(FRAME);
            let way = length(&mut world, Vec3::new(6.0, 0.0, 3.9), Vec3::new(6.0, 0.0, 8.1), usual);
            assert!(way.is_some_and(|way| (6.5..8.5).contains(&way)), "{width}: {way:?} {:?}", world.take_warnings());
        }
        assert!(world.nearest_floor(Vec3::new(6.0, 0.0, 6.0), usual).unwrap().distance(Vec3::new(6.0, 0.0, 6.0)) > 1.5);
    }
}

#[test]
fn every_tile_of_random_stacked_and_tilted_scenery_is_built() {
    let (mut world, mut random) = (World::without_scene(), fastrand::Rng::with_seed(7));
    add_block(&mut world, [0.0, -1.0, 0.0], [72.0, 0.0, 72.0]);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32());
    for index in 0..700 {
        let shape = if index % 5 == 0 {
            Shape::sphere(vector().x * 2.0)
        } else {
            Shape::cuboid(vector().powf(2.0) * Vec3::new(7.0, 2.0, 7.0))
        };
        let turn = Quat::from_scaled_axis((vector() - 0.5) * Vec3::new(0.6, 6.0, 0.6));
        let at = Transform::from_translation(vector() * Vec3::new(72.0, 7.0, 72.0)).with_rotation(turn);
        world.spawn(Spawn::component(Collider::solid(shape)).at(at)).unwrap();
    }
    world.build_navigation(Aabb::around([Vec3::ZERO, Vec3::splat(71.0)]), NavAgent::default());
    assert_eq!(world.take_warnings(), []);
    let ends = (0..100).map(|_| [vector(), vector()].map(|point| point * Vec3::new(70.0, 0.0, 70.0)));
    let found = ends.filter(|&[from, to]| length(&mut world, from, to, NavAgent::default()).is_some());
    assert!(found.count() > 60);
}

#[test]
fn a_character_on_a_vast_floor_gives_up_a_goal_that_is_out_of_reach() {
    let mut game = on(|| {
        Map::default()
            .with(block([-900.0, -1.0, -900.0], [900.0, 0.0, 900.0]))
            .with(block([4.0, 0.0, -2.0], [8.0, 2.0, 2.0]))
    });
    let scout = send(&mut game, [0.0; 3], [6.0, 2.0, 0.0]);
    assert!(finish(&mut game) < 4.0 && scout.focal_location(&game).x > 3.5);
    assert_eq!(notes(), ["false"]);
}

#[test]
fn a_character_on_a_slope_arrives_at_the_edge_of_a_wide_goal() {
    let mut game = on(floor);
    let ramp = Transform::IDENTITY.with_rotation(Quat::from_rotation_z(0.6));
    game.spawn(Spawn::component(Collider::solid(Shape::cuboid(Vec3::new(40.0, 0.1, 6.0)))).at(ramp)).unwrap();
    let (scout, goal) = (send(&mut game, [-3.0, 0.0, 0.0], [0.0; 3]), Vec3::new(14.0, 14.0 * 0.6f32.tan(), 0.0));
    scout.move_to(&mut game, goal, 8.0);
    finish(&mut game);
    assert!((scout.focal_location(&game).x - 6.0).abs() < 0.3, "{}", scout.focal_location(&game));
    assert_eq!(notes(), ["true"]);
}
