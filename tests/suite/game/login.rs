//! Joining, possessing, leaving and the HUD, on one machine.

use super::stage::*;

#[derive(Default)]
struct Known;
impl LocalPlayer for Known {
    fn unique_id(_: &mut ThisObject<'_, Self>) -> Option<u64> {
        Some(42)
    }
}

fn with_unique_id(url: &str) -> Game {
    let mut project = project(|classes| classes.local_player::<Known>("Known"));
    project.config.classes.local_player = "Known".into();
    Game::new(project, url)
}

// LOGIN-1, LOGIN-2, LOGIN-4, HUD-1, HUD-4
#[test]
fn a_local_player_logs_in_in_order() {
    trace_hooks();
    let mut game = with_unique_id("?name=Ada");
    let hooks = game.hooks();
    assert_order(
        &hooks,
        "Rules.login Pilot.post_actor_created Pilot.post_initialize_components Badge.post_actor_created GameState.add_player_state
        GameSession.register_player Pilot.set_player Rules.post_login Rules.generic_player_initialization Rules.initialize_hud_for_player
        Pilot.client_set_hud Hud.post_actor_created Pilot.client_cap_bandwidth Rules.must_spectate GameInstance.add_replay_user
        GameSession.post_login Event.post_login_event Rules.handle_starting_new_player Hud.begin_play",
    );
    assert_eq!((times(&hooks, "pre_login"), game.replay_users(), game.controllers().len()), (0, &[42][..], 1));
    assert_eq!(game.game_state().unwrap().player_states(&game), [game.player().player_state(&game).unwrap()]);
    assert_eq!(game.state().name, "Ada");
}

// LOGIN-4, LOGIN-5, LOGIN-6
#[test]
fn a_spectator_flies_through_the_world_and_is_no_replay_user() {
    trace_hooks();
    let mut game = with_unique_id("?SpectatorOnly=1");
    assert_order(
        &game.hooks(),
        "Pilot.client_cap_bandwidth Rules.must_spectate Pilot.client_spectate GameSession.post_login",
    );
    assert!(game.state().spectator_only && game.replay_users().is_empty() && game.player().pawn(&game).is_none());
    let ghost = game.player().spectator_pawn(&game).unwrap();
    for _ in 0..60 {
        ghost.add_movement_input(&mut game, Vec3::NEG_Y);
        game.run(1);
    }
    assert!(game.position(ghost).unwrap().y < -7.0 && game.find_component::<Collider>(ghost.actor()).is_none());
}

// LOGIN-6, LOGIN-8, LOGIN-9, HUD-3
#[test]
fn a_second_local_player_joins_at_once_and_neither_a_refusal_nor_leaving_leaves_an_actor() {
    trace_hooks();
    let mut game = Game::new(plain(), "?MaxPlayers=2");
    let before = game.actor_count();
    switch_on(&["refuse late"]);
    assert_eq!(
        (game.add_local_player(), game.actor_count(), game.local_players().len()),
        (Err("on second thoughts".into()), before, 1)
    );
    switch_on(&[]);
    let second = game.add_local_player().unwrap();
    let controller = second.controller(&game).unwrap();
    assert!(controller.pawn(&game).is_some() && controller.hud(&game).is_some());
    assert!(game.add_local_player().unwrap_err().contains("full"));
    game.hooks();
    game.remove_local_player(second);
    assert_order(
        &game.hooks(),
        "Rules.logout GameSession.notify_logout Character.destroyed Hud.destroyed Badge.destroyed GameState.remove_player_state",
    );
    assert_eq!((game.actor_count(), game.game_state().unwrap().player_states(&game).len()), (before, 1));
}

// LOGIN-5, LOGIN-7, HUD-3
#[test]
fn possession_is_one_to_one_and_a_controller_outlives_its_pawn() {
    trace_hooks();
    let mut game = Game::new(plain(), "");
    let (player, first, bot) = (game.player(), game.pawn(), game.make("AiController"));
    let bot = ControllerId::of(&game, bot).unwrap();
    game.mode().unwrap().restart_player(&mut game, bot);
    let second = bot.pawn(&game).unwrap();
    game.hooks();
    assert!(player.possess(&mut game, second));
    assert_order(&game.hooks(), "Pilot.on_unpossess AiController.on_unpossess Pilot.on_possess Character.possessed_by");
    assert_eq!((bot.pawn(&game), first.controller(&game), game.owner(first.actor())), (None, None, None));
    assert_eq!(
        (game.pawn(), game.owner(second.actor()), second.player_state(&game)),
        (second, Some(player.actor()), player.player_state(&game))
    );
    game.destroy(second.actor());
    assert!(game.is_alive(player) && player.pawn(&game).is_none() && !player.possess(&mut game, second));

    bot.client_set_hud(&mut game, Some("Hud"));
    player.client_set_hud(&mut game, None);
    assert_eq!(game.count("Hud"), 0);
}
