//! Seamless and hard travel, on one machine.

use std::sync::{Arc, Barrier};

use proscenium::{input::Event, render::Backend};

use super::stage::*;
use crate::support::options;

/// With something in its controller and its player state to lose or keep.
fn decorated(project: Project, url: &str) -> Game {
    let mut game = Game::new(project, url);
    let (player, state) = (game.player(), game.player().player_state(&game).unwrap());
    *game.actor_mut(player.actor()).unwrap() = Pilot { copied: 1, lost: 1, rebuilt_in: None };
    game.actor_mut::<Badge>(state.actor()).unwrap().color = 9;
    (game.state().name, game.state().score) = ("Ada".into(), 5);
    game.take_hook_log();
    game.events();
    game
}

fn assert_state_was_copied(game: &mut Game) {
    let state = game.player().player_state(game).unwrap();
    assert_eq!((game.actor::<Badge>(state.actor()).unwrap().color, game.count("Badge")), (9, 1));
    let own = game.state();
    assert_eq!((&*own.name, own.score, own.player_id), ("Ada", 0, 1));
    assert!(!game.events().iter().any(|event| matches!(event, GameEvent::PostLogin(_) | GameEvent::Logout(_))));
}

// TRAVEL-1, TRAVEL-2, TRAVEL-6, TRAVEL-7, TRAVEL-8, TRAVEL-12, TRAVEL-13, HUD-1, HUD-2, HUD-4
#[test]
fn a_match_mode_keeps_a_controller_of_its_class_and_gives_it_a_new_state_hud_and_pawn() {
    trace_hooks();
    switch_on(&["rebuild widgets"]);
    let mut game = decorated(plain(), "Flat#S1");
    let (player, old_state, old_hud) = (game.player(), game.player().player_state(&game), game.player().hud(&game));
    game.travel("Arena#S6");
    let hooks = game.hooks();
    assert_order(
        &hooks,
        "Pilot.notify_loaded_world Contest.post_actor_created Contest.init_game Contest.post_initialize_components Pilot.notify_loaded_world
        Contest.post_seamless_travel Contest.handle_seamless_travel_player Badge.reset Badge.post_actor_created Badge.seamless_travel_to
        Badge.copy_properties Badge.destroyed Contest.init_seamless_travel_player Contest.find_player_start Pilot.post_seamless_travel
        Contest.generic_player_initialization Pilot.client_set_hud Hud.destroyed Hud.post_actor_created Contest.handle_starting_new_player
        Pilot.rebuild World.begin_play Pilot.possess Hud.begin_play",
    );
    assert_eq!(
        ["post_login", "handle_seamless_travel_player", "Pilot.begin_play", "Pilot.end_play"]
            .map(|hook| times(&hooks, hook)),
        [0, 1, 0, 0]
    );
    assert!(game.player() == player && player.player_state(&game) != old_state && player.hud(&game) != old_hud);
    assert_eq!(
        game.actor::<Pilot>(player.actor()).map(|pilot| (pilot.lost, pilot.rebuilt_in)),
        Some((1, player.hud(&game)))
    );
    assert_eq!(notes(), ["had a HUD: true"]);
    assert_at(game.place(), [24.0, 0.0, 0.0], 0.01);
    assert_state_was_copied(&mut game);
}

// TRAVEL-2, TRAVEL-3, TRAVEL-14, TRAVEL-15
#[test]
fn a_base_mode_or_another_class_swaps_the_controller() {
    trace_hooks();
    let register = |classes: &mut Classes| {
        classes.variant("Ace", "Pilot");
        classes.variant("Finals", "Contest").defaults(|mode: &mut BaseMode| mode.controller_class = "Ace");
    };
    for (url, mode, class) in [("Other", "Rules", "Pilot"), ("Arena?game=Finals", "Finals", "Ace")] {
        let mut game = decorated(project(register), "Flat#S2");
        let old = game.player();
        old.set_control_rotation(&mut game, 0.5, 0.0);
        game.travel(url);
        let order = format!(
            "{mode}.handle_seamless_travel_player {class}.post_actor_created Pilot.seamless_travel_to {class}.seamless_travel_from Badge.reset
            Badge.copy_properties Badge.destroyed {mode}.swap_player_controllers Pilot.destroyed {class}.post_seamless_travel {class}.possess"
        );
        assert_order(&game.hooks(), &order);
        let (new, at) = (game.player(), game.transform(game.player()).unwrap());
        assert!(!game.is_alive(old) && game.remote_role(new) == Role::SimulatedProxy && game.count("Hud") == 1);
        assert!(
            at.translation.distance(Vec3::X * 8.0) < 0.01 && at.rotation.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-5)
        );
        assert_eq!(game.actor::<Pilot>(new.actor()).map(|pilot| (pilot.copied, pilot.lost)), Some((1, 0)));
        assert_state_was_copied(&mut game);
    }
}

// TRAVEL-4
#[test]
fn a_swap_that_cannot_spawn_warns_and_ends_there() {
    trace_hooks();
    let mut game = decorated(plain(), "");
    switch_on(&["bad controller class"]);
    game.travel("Other");
    game.assert_said(r#""Ada" loses its Pilot"#);
    assert_eq!((game.controllers().len(), times(&game.hooks(), "init_seamless_travel_player")), (0, 0));
}

// TRAVEL-2, TRAVEL-5, TRAVEL-6, TRAVEL-7
#[test]
fn a_controller_without_a_player_is_kept_or_destroyed_and_a_bot_is_always_kept() {
    trace_hooks();
    for (url, is_kept) in [("Arena", true), ("Other", false)] {
        let mut game = Game::new(plain(), "");
        let (player, bot, drone) = (game.player(), game.make("Bot"), game.make("AiController"));
        let bot = ControllerId::of(&game, bot).unwrap();
        let old_state = bot.player_state(&game).unwrap();
        player.detach_player(&mut game);
        game.hooks();
        game.travel(url);
        let hooks = game.hooks();
        assert_eq!(
            ["init_seamless_travel_player", "generic_player_initialization", "handle_starting_new_player"]
                .map(|hook| times(&hooks, hook)),
            [2, 2, 1]
        );
        assert_eq!(
            (game.is_alive(player), times(&hooks, "Pilot.post_seamless_travel"), game.count("Character")),
            (is_kept, 1, 0)
        );
        assert!(
            !game.is_alive(drone)
                && !game.is_alive(old_state)
                && bot.player_state(&game).unwrap().get(&game).unwrap().is_bot
        );
    }
}

// TRAVEL-9
#[test]
fn a_request_waits_for_the_next_frame_and_hard_travel_logs_in_anew() {
    trace_hooks();
    let mut game = decorated(plain(), "?game=Hard");
    game.exec("servertravel Other").unwrap();
    assert_eq!(game.map_name(), Some("Flat"));
    game.run(1);
    assert_order(&game.hooks(), "Engine.load_map Pilot.end_play Hard.post_login");
    assert_eq!((game.map_name(), game.actor::<Pilot>(game.player().actor()).unwrap().copied), (Some("Other"), 0));
    game.player().client_travel(&mut game, "Arena", Travel::Absolute);
    game.run(1);
    assert_eq!((times(&game.hooks(), "Contest.post_login"), game.map_name()), (1, Some("Arena")));
}

// TRAVEL-10, TRAVEL-11, ACTOR-8
#[test]
fn the_world_ticks_in_the_transition_map_with_only_what_is_carried() {
    trace_hooks();
    for (switch, arrives) in [("carry props", true), ("carry props halfway", false)] {
        switch_on(&[switch, "props note their end"]);
        let gate = Arc::new(Barrier::new(2));
        let waiting = gate.clone();
        let slow = move || (waiting.wait(), floor()).1;
        let mut project = plain()
            .with_map("Home", || floor().with(prop(1.0)))
            .with_map("Between", || Map::default().with(start("", xyz(0.0, 0.0, 0.0))))
            .with_map("Slow", slow);
        project.config.transition_map = Some("Between".into());
        let mut game = Game::new(project, "Home");
        let (placed, pawn, spawned, player) = (game.first("Prop"), game.pawn(), game.make("Prop"), game.player());
        game.travel("Nowhere");
        game.assert_said(r#"no map named "Nowhere""#);
        assert!(game.is_alive(pawn));

        let halfway = ["Rules", "GameState", "GameSession"].map(|class| game.first(class));
        let all_the_way = [
            player.hud(&game).unwrap().actor(),
            player.camera(&game).unwrap(),
            player.player_state(&game).unwrap().actor(),
        ];
        game.server_travel("Slow", Travel::Absolute);
        game.run_until(|world| world.map_name() == Some("Between"));
        assert!(
            halfway.iter().chain(&all_the_way).all(|&actor| game.is_alive(actor))
                && !game.is_alive(placed)
                && !game.is_alive(pawn)
        );
        let ticks = game.actor::<Prop>(spawned).unwrap().ticks;
        game.run(5);
        assert_eq!((game.actor::<Prop>(spawned).unwrap().ticks, notes()), (ticks + 5, vec!["LevelTransition".into()]));
        game.hooks();
        gate.wait();
        game.run_until(|world| world.map_name() == Some("Slow"));
        assert!(halfway.iter().all(|&actor| !game.is_alive(actor)) && game.count("PlayerStart") == 0);
        assert_eq!(
            (game.is_alive(spawned), times(&game.hooks(), "Prop.begin_play"), notes().len()),
            (arrives, 0, usize::from(!arrives))
        );
        switch_on(&[]);
    }
}

// PROXY-25
#[test]
fn a_hundred_travels_leave_no_actor_proxy_or_gpu_memory_and_what_is_carried_gets_a_new_proxy() {
    trace_hooks();
    switch_on(&["carry props"]);
    let renderer = Renderer::new(&options(|options| options.backend = Backend::Noop)).unwrap();
    let mut game = Game::boot(plain(), &launch("Flat"), Some(renderer)).unwrap();
    game.engine.handle(&Event::Resized((64, 64).into()));
    let carried = game.make("Prop");
    let mesh = game
        .add_component(carried, StaticMesh::new(&crate::support::cube(), Material::new(Vec3::X)), Transform::IDENTITY)
        .unwrap();
    let (mut first, mut proxies) = (None, std::collections::HashSet::new());
    for _ in 0..50 {
        game.travel("Arena");
        game.travel("Flat");
        game.run(2);
        game.hooks();
        let (actors, renderer) = (game.actor_count(), game.engine.renderer().unwrap());
        let stats = renderer.flush().map(|()| *renderer.stats()).unwrap();
        let held = [
            actors as u64,
            stats.scenes,
            stats.static_meshes,
            stats.meshes,
            stats.materials,
            stats.textures,
            stats.scene_bytes,
        ];
        assert_eq!(held, *first.get_or_insert(held));
        assert!(proxies.insert(game.scene_data(mesh).unwrap().proxy.unwrap()) && held[1..3] == [1, 2]);
    }
    game.engine.exit().unwrap();
    let stats = game.engine.renderer().unwrap().stats();
    assert_eq!([stats.scenes, stats.static_meshes, stats.meshes, stats.materials], [0; 4]);
}
