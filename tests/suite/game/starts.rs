//! Where players start.

use super::stage::*;

fn respawn(game: &mut Game) -> Option<Vec3> {
    let (player, mode) = (game.player(), game.mode().unwrap());
    player.pawn(game).map(|pawn| game.destroy(pawn.actor()));
    game.take_hook_log();
    mode.restart_player(game, player);
    player.pawn(game).map(|pawn| game.position(pawn).unwrap())
}

// START-1, START-2
#[test]
fn only_a_player_who_may_play_is_started() {
    trace_hooks();
    let register = |classes: &mut Classes| {
        _ = classes.variant("Seated", "Rules").defaults(|mode: &mut BaseMode| mode.start_players_as_spectators = true)
    };
    for (url, restarts) in [("", 1), ("?game=Seated", 0), ("?SpectatorOnly", 0)] {
        assert_eq!(times(&Game::new(project(register), url).hooks(), "Rules.restart_player"), restarts, "{url}");
    }
    let mut game = Game::new(plain(), "");
    assert_order(
        &game.hooks(),
        "Rules.handle_starting_new_player Rules.player_can_restart Pilot.can_restart_player Rules.restart_player",
    );
    let (player, mode) = (game.player(), game.mode().unwrap());
    assert!(mode.player_can_restart(&mut game, player));
    game.state().spectator_only = true;
    assert!(!mode.player_can_restart(&mut game, player));
    game.state().spectator_only = false;
    let state = player.player_state(&game).unwrap();
    game.destroy(state.actor());
    assert!(!mode.player_can_restart(&mut game, player));
}

// START-3, START-7, START-9
#[test]
fn a_respawn_takes_the_same_path_to_the_same_spot() {
    trace_hooks();
    let mut game = Game::new(plain(), "#s5");
    assert_eq!(respawn(&mut game), Some(Vec3::X * 20.0));
    assert_order(
        &game.hooks(),
        "Rules.find_player_start Rules.restart_player_at_player_start Rules.pawn_class_for Character.begin_play Pilot.possess",
    );
    switch_on(&["find nothing"]);
    assert_eq!(respawn(&mut game), Some(Vec3::X * 20.0));
    game.assert_said("the last start spot is used");

    // START-10
    game.player().reset(&mut game);
    assert_eq!(respawn(&mut game), None);
    game.assert_said("has no start");
    game.hooks();
    game.mode().unwrap().restart_player(&mut game, ControllerId::default());
    assert_eq!(game.hooks(), ["Rules.restart_player"]);
}

// START-4, START-6
#[test]
fn a_tag_beats_the_start_spot_which_beats_a_choice() {
    let mut game = Game::on(|| {
        floor()
            .with(start("A", xyz(1.0, 0.0, 0.0)))
            .with(start("A", xyz(5.0, 0.0, 0.0)))
            .with(prop(0.0).at(xyz(9.0, 0.0, 0.0)))
    });
    let (player, mode, spot) = (game.player(), game.mode().unwrap(), game.first("Prop"));
    let pawn = game.pawn();
    game.set_translation(pawn, Vec3::X).unwrap();
    player.get_mut(&mut game).unwrap().start_spot = Some(spot);
    let find =
        |game: &mut Game, tag| mode.find_player_start(game, player, tag).map(|start| game.position(start).unwrap().x);
    assert_eq!(["a", "B", ""].map(|tag| find(&mut game, tag)), [Some(1.0), Some(9.0), Some(9.0)]);
    game.destroy(spot);
    assert!(!mode.should_spawn_at_start_spot(&mut game, player));
    switch_on(&["insist on the spot"]);
    assert_eq!(find(&mut game, ""), Some(5.0));
    game.assert_said("the start spot is empty or gone");
}

// START-4, START-5
#[test]
fn with_no_start_or_none_free_the_pawn_is_at_the_origin() {
    let buried = || floor().with(start("", xyz(20.0, 0.0, 0.0))).with(block([10.0, 0.0, -10.0], [30.0, 9.0, 10.0]));
    for mut game in [Game::on(floor), Game::on(buried)] {
        assert_eq!(
            (game.place(), game.player().get(&game).unwrap().start_spot),
            (Vec3::ZERO, Some(game.first("WorldSettings")))
        );
        game.assert_said("the origin is used");
    }
}

// START-8, START-9
#[test]
fn the_choice_is_random_among_free_starts_and_players_never_spawn_inside_each_other() {
    let mut game = Game::on(|| {
        let starts = [0.0, 10.0, 20.0].into_iter().fold(floor(), |map, x| map.with(start("", xyz(x, 0.0, 5.0))));
        starts.with(block([19.8, 0.0, 4.8], [20.2, 3.0, 5.2]))
    });
    let chosen = (0..30).map(|_| {
        game.player().reset(&mut game);
        respawn(&mut game).unwrap().x as i32
    });
    assert_eq!(chosen.collect::<std::collections::BTreeSet<_>>(), [0, 10].into());

    let (first, pawn) = (game.player(), game.pawn());
    game.mode()
        .unwrap()
        .find_player_start(&mut game, first, "")
        .map(|start| first.get_mut(&mut game).map(|own| own.start_spot = Some(start)));
    let held = game.position(first.get(&game).unwrap().start_spot.unwrap()).unwrap();
    game.set_translation(pawn, Vec3::Z * -20.0).unwrap();
    let places = [(); 3].map(|()| {
        let pawn = game.add_local_player().unwrap().controller(&game).unwrap().pawn(&game).unwrap();
        game.position(pawn).unwrap()
    });
    assert_eq!((places[0].x, places[1]), (10.0 - held.x, held), "a start that nobody holds comes first");
    assert!((0.55..2.0).contains(&places[2].distance(Vec3::new(20.0, 0.0, 5.0))), "{places:?}");
}

// START-10
#[test]
fn a_pawn_takes_only_the_yaw_and_one_that_exists_stays() {
    trace_hooks();
    let tilted =
        xyz(2.0, 0.0, 3.0).with_rotation(Quat::from_euler(EulerRot::YXZ, 1.0, 0.3, 0.5)).with_scale(Vec3::splat(3.0));
    let mut game = Game::on(move || floor().with(start("", tilted)));
    let (player, pawn, mode) = (game.player(), game.pawn(), game.mode().unwrap());
    let (at, gaze) = (game.transform(pawn).unwrap(), player.get(&game).unwrap().control_rotation());
    assert!(at.rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-5) && at.scale == Vec3::ONE);
    assert!(gaze.abs_diff_eq(Quat::from_euler(EulerRot::YXZ, 1.0, 0.3, 0.0), 1e-5));
    game.set_translation(pawn, Vec3::X * 9.0).unwrap();
    mode.restart_player(&mut game, player);
    assert_eq!((game.pawn(), game.place()), (pawn, Vec3::X * 9.0));
    for switch in ["no pawn class", "bad pawn class"] {
        switch_on(&[switch]);
        assert_eq!((respawn(&mut game), times(&game.hooks(), "failed_to_restart_player")), (None, 1));
    }
    switch_on(&[]);
    game.state().spectator_only = true;
    assert_eq!((respawn(&mut game), times(&game.hooks(), "failed_to_restart_player")), (None, 0));
}
