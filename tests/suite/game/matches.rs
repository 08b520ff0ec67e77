//! The match mode.

use super::stage::*;

fn delayed() -> Game {
    Game::new(
        project(|classes| {
            _ = classes.variant("Delayed", "Contest").defaults(|mode: &mut BaseMode| mode.delayed_start = true)
        }),
        "?game=Delayed",
    )
}

fn match_state(game: &Game) -> Option<MatchState> {
    let state = game.game_state().unwrap().get(game).unwrap().match_state();
    assert_eq!(state, game.mode().unwrap().match_state(game));
    state
}

// MATCH-1
#[test]
fn a_base_mode_has_no_match() {
    trace_hooks();
    let mut game = Game::new(plain(), "");
    game.mode().unwrap().start_match(&mut game);
    game.run(2);
    assert!(
        match_state(&game).is_none()
            && game.hooks().iter().all(|hook| !hook.contains("handle_match") && !hook.contains("ready_to"))
    );
}

// MATCH-2, MATCH-3, MATCH-4
#[test]
fn a_match_waits_starts_ends_and_leaves_and_ignores_what_is_out_of_turn() {
    trace_hooks();
    let mut game = delayed();
    let (mode, player) = (game.mode().unwrap(), game.player());
    assert_order(
        &game.hooks(),
        "Delayed.start_play Delayed.handle_match_is_waiting_to_start Pilot.begin_play GameState.handle_match_is_waiting_to_start",
    );
    assert!(player.pawn(&game).is_none() && !mode.player_can_restart(&mut game, player));
    mode.end_match(&mut game);
    game.run(3);
    game.add_local_player().unwrap();
    assert_eq!(
        (times(&game.hooks(), "ready_to_start_match"), match_state(&game)),
        (4, Some(MatchState::WaitingToStart))
    );

    mode.get_mut(&mut game).unwrap().delayed_start = false;
    game.run(3);
    mode.start_match(&mut game);
    let hooks = game.hooks();
    assert_order(
        &hooks,
        "Delayed.handle_match_has_started Delayed.restart_player Delayed.restart_player GameState.handle_match_has_started",
    );
    assert_eq!(
        (times(&hooks, "handle_match_has_started"), times(&hooks, "ready_to_end_match"), game.count("Character")),
        (2, 2, 2)
    );

    switch_on(&["end the match"]);
    game.run(2);
    mode.abort_match(&mut game);
    assert!(match_state(&game) == Some(MatchState::WaitingPostMatch) && !mode.player_can_restart(&mut game, player));
    game.travel("Flat");
    assert_order(
        &game.hooks(),
        "Delayed.handle_match_has_ended GameState.handle_match_has_ended Delayed.handle_leaving_map GameState.handle_leaving_map",
    );

    let mut game = delayed();
    game.mode().unwrap().abort_match(&mut game);
    assert_order(&game.hooks(), "Delayed.handle_match_aborted GameState.handle_match_aborted");
    assert_eq!(match_state(&game), Some(MatchState::Aborted));
}

// MATCH-3, MATCH-4
#[test]
fn a_match_that_starts_at_once_restarts_its_players_before_play_begins() {
    trace_hooks();
    let mut game = Game::new(plain(), "Arena");
    assert_order(
        &game.hooks(),
        "Contest.start_play Contest.handle_match_is_waiting_to_start Contest.handle_match_has_started Pilot.possess WorldSettings.begin_play",
    );
    assert_eq!(match_state(&game), Some(MatchState::InProgress));
    assert_eq!(match_state(&Game::new(plain(), "Arena?SpectatorOnly")), Some(MatchState::WaitingToStart));
}
