//! Browsing, and a map's way into play.

use super::stage::*;

// LOAD-1, LOAD-2, LOAD-3, LOAD-4, LOAD-5
#[test]
fn a_map_loads_in_order() {
    trace_hooks();
    let register = |classes: &mut Classes| _ = classes.variant("Far", "Prop");
    let project = project(register)
        .with_map("Test", || floor().with(prop(1.0)).with_sublevel(Sublevel::new("Sub").always_loaded()))
        .with_map("Sub", || Map::default().with(Placement::of_class("Far")));
    let mut game = Game::new(project, "Flat");
    game.hooks();
    game.exec("open test?MaxPlayers=3").unwrap();
    assert_eq!(game.map_name(), Some("Flat"));
    game.run(1);
    let hooks = game.hooks();
    assert_order(
        &hooks,
        "Engine.browse Event.pre_load_map World.destroy_world Character.end_play GameInstance.preload_content World.read_map
        Prop.create_components World.init_world Rules.post_actor_created Far.create_components World.initialize_actors_for_play
        Prop.pre_register_all_components Prop.post_load Prop.on_construction Far.post_load Rules.init_game GameSession.post_actor_created
        WorldSettings.pre_initialize_components Prop.pre_initialize_components Rules.pre_initialize_components
        GameState.post_actor_created NetworkManager.post_actor_created Rules.init_game_state Far.pre_initialize_components
        Prop.post_initialize_components Far.post_initialize_components Rules.login Rules.post_login Pilot.possess World.begin_play
        Rules.start_play WorldSettings.begin_play Prop.begin_play CharacterMovement.begin_play Character.begin_play Event.post_load_map",
    );
    assert!(["Prop", "Far", "Rules", "Character", "GameState"].iter().all(|class| times(
        &hooks,
        &format!("{class}.begin_play")
    ) == 1 + usize::from(
        *class == "GameState"
    )));
    assert_eq!(game.mode().unwrap().session(&game).unwrap().get(&game).unwrap().max_players, 3);
}

// LOAD-7
#[test]
fn the_mode_comes_from_the_url_then_the_map_then_the_project() {
    for (url, mode, warning) in [
        ("Arena?game=Hard", "Hard", ""),
        ("Arena", "Contest", ""),
        ("Flat", "Rules", ""),
        ("Arena?game=Hart", "Contest", r#"nearest is "Hard""#),
        ("Flat?game=Prop", "Rules", "passed over"),
    ] {
        let mut game = Game::new(plain(), url);
        assert_eq!(game.class_name(game.mode().unwrap().actor()), Some(mode));
        let said = game.said();
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{said}");
    }
}

// LOAD-8
#[test]
fn a_failure_keeps_the_world_if_it_can_falls_back_if_not_and_ends_the_engine_at_last() {
    let with_broken = || plain().with_map("Broken", MapSource::Bytes(b"glTF"));
    let mut game = Game::new(with_broken(), "Other");
    for (url, reason, map) in [
        ("Othr", r#"no map named "Othr"; the nearest is "Other""#, "Other"),
        ("a:b", "is not a URL", "Other"),
        ("Broken", "Broken: ", "Flat"),
    ] {
        game.open_url(url, Travel::Absolute);
        game.run(1);
        assert!(
            game.events().iter().any(|event| matches!(event, GameEvent::Failure(text) if text.contains(reason))),
            "{url}"
        );
        assert!(game.map_name() == Some(map) && game.is_alive(game.pawn()));
    }
    assert_eq!(Game::new(plain(), "Nowhere").map_name(), Some("Flat"));
    let mut project = with_broken();
    project.config.default_map = "Broken".into();
    assert!(
        matches!(Game::boot(project, &launch("Nowhere"), None), Err(EngineError::NoWorld(reason)) if reason.starts_with("Broken"))
    );
}

#[derive(Clone, Default)]
struct Meddler;
impl Actor for Meddler {
    fn pre_initialize_components(this: &mut ThisActor<'_, Self>) {
        let doomed =
            this.world.actors().find(|&actor| this.world.actor::<Prop>(actor).is_some_and(|prop| prop.size == 2.0));
        this.world.destroy(doomed.unwrap());
        this.world.spawn_class(SpawnClass::new("Prop").set("size", 4)).unwrap();
    }
}

// LOAD-10
#[test]
fn passes_go_level_by_level_in_file_order_then_in_spawn_order() {
    trace_hooks();
    switch_on(&["props note their beginning"]);
    let project = project(|classes| _ = classes.actor::<Meddler>("Meddler", "Actor"))
        .with_map("Test", || {
            floor()
                .with(prop(1.0))
                .with(Placement::of_class("Meddler"))
                .with(prop(2.0))
                .with(prop(3.0))
                .with_sublevel(Sublevel::new("Sub").always_loaded())
        })
        .with_map("Sub", || Map::default().with(prop(5.0)).with(prop(6.0)));
    let hooks = Game::new(project, "Test").hooks();
    assert_eq!(notes(), ["1", "3", "4", "5", "6"]);
    assert_eq!(
        ["Prop.pre_initialize_components", "Prop.post_initialize_components"].map(|hook| times(&hooks, hook)),
        [5, 5]
    );
}
