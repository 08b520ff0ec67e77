//! Boot, modules, subsystems, the frame and exit.

use std::any::TypeId;

use super::stage::*;

struct Phased(&'static str, LoadingPhase);

impl Module for Phased {
    fn name(&self) -> &'static str {
        self.0
    }

    fn phase(&self) -> LoadingPhase {
        self.1
    }
}

#[derive(Default)]
struct Mine(u32);
impl GameEngine for Mine {}
impl ViewportClient for Mine {}
impl LocalPlayer for Mine {}
impl GameInstance for Mine {
    fn preload_content(this: &mut ThisObject<'_, Self>, _: &Url) {
        this.0 += 1;
    }
}

macro_rules! subsystems {
    ($($name:ident $owner:ident [$($dependency:ident)?],)*) => {$(
        #[derive(Default)]
        struct $name(u32);
        impl Subsystem for $name {
            const OWNER: SubsystemOwner = SubsystemOwner::$owner;
            const DEPENDENCIES: &'static [TypeId] = &[$(TypeId::of::<$dependency>())?];

            fn should_create_subsystem(_: &World) -> bool {
                !is_on(stringify!($name))
            }

            fn initialize(this: &mut ThisObject<'_, Self>) {
                this.0 += 1;
            }
        }
    )*};
}

subsystems! {
    Clock Engine [],
    Saves GameInstance [Disk],
    Disk GameInstance [],
    Weather World [],
    Shy World [],
    Hints LocalPlayer [],
}

fn own_objects() -> Project {
    let mut project = project(|classes| {
        classes.engine::<Mine>("MyEngine");
        classes.game_instance::<Mine>("MyInstance");
        classes.viewport_client::<Mine>("MyViewport");
        classes.local_player::<Mine>("MyPlayer");
        classes.variant("MySettings", "WorldSettings").set("gravity", 3.0);
        classes.subsystem::<Clock>();
        classes.subsystem::<Saves>();
        classes.subsystem::<Disk>();
        classes.subsystem::<Weather>();
        classes.subsystem::<Shy>();
        classes.subsystem::<Hints>();
    });
    let names = &mut project.config.classes;
    (names.engine, names.game_instance, names.viewport_client) =
        ("MyEngine".into(), "MyInstance".into(), "MyViewport".into());
    (names.local_player, names.world_settings) = ("MyPlayer".into(), "MySettings".into());
    project
}

// BOOT-2, BOOT-3, BOOT-8
#[test]
fn modules_load_once_by_phase_and_shut_down_in_reverse() {
    trace_hooks();
    use LoadingPhase::*;
    let phases =
        [("A", EarliestPossible), ("B", PostConfigInit), ("C", PostSplashScreen), ("D", PreEarlyLoadingScreen)];
    let later = [
        ("E", PreLoadingScreen),
        ("F", PreDefault),
        ("G", PostDefault),
        ("H", PostEngineInit),
        ("Asked", None),
        ("Never", None),
    ];
    let modules = phases.into_iter().chain(later).rev().chain([("A", Default)]);
    let mut game =
        Game::new(modules.fold(plain(), |project, (name, phase)| project.with_module(Phased(name, phase))), "");
    game.load_module("Asked").and(game.load_module("Asked")).unwrap();
    assert_eq!(
        game.load_module("Nevr").unwrap_err().to_string(),
        r#"there is no module named "Nevr"; the nearest is "Never""#
    );
    game.engine.exit().unwrap();
    let hooks = game.hooks();
    let of = |hook: &str| hooks.iter().filter_map(|call| call.strip_suffix(hook)).collect::<Vec<_>>();
    let mut order = ["Core", "A", "B", "C", "D", "Framework", "E", "F", "Common", "Test", "G", "H", "Asked"];
    assert_eq!(of(".startup_module"), order);
    order.reverse();
    assert_eq!(of(".shutdown_module"), order);
    assert_order(&hooks, "Common.register_classes Prop.build_defaults Bot.build_defaults Common.startup_module");
}

// BOOT-1, BOOT-5, BOOT-7, BOOT-9
#[test]
fn the_engine_boots_the_configured_classes_in_order_runs_and_exits() {
    trace_hooks();
    let quit = |world: &mut World, event: &GameEvent| {
        if *event == GameEvent::EndFrame && world.frame() == 3 {
            world.exec("quit").unwrap();
        }
    };
    let mut game = Game::new(
        own_objects().with_module(Phased("Late", LoadingPhase::PostEngineInit)).with_subscriber(quit),
        "Other",
    );
    assert_eq!((game.map_name(), game.gravity()), (Some("Other"), 3.0));
    game.engine.run().unwrap();
    let hooks = game.hooks();
    assert_eq!(times(&hooks, "MyEngine.tick"), 3);
    assert_order(
        &hooks,
        "Engine.pre_init Test.startup_module MyEngine.init MyInstance.init MyViewport.init MyPlayer.player_added Event.post_engine_init
        Late.startup_module MyEngine.start MyEngine.browse Engine.load_map MySettings.post_load MyEngine.tick Engine.exit
        Character.end_play MyPlayer.player_removed MyInstance.shutdown MyEngine.shutdown Late.shutdown_module",
    );
    assert_eq!(game.actor_count(), 0);
}

// BOOT-7
#[test]
fn a_mode_names_its_cast_and_a_wrong_name_in_the_config_is_an_error() {
    let kinds = ["GameSession", "GameState", "PlayerController", "PlayerState", "Hud", "Pawn", "SpectatorPawn"];
    let names = ["S", "G", "C", "P", "H", "W", "V"];
    let register = move |classes: &mut Classes| {
        names.into_iter().zip(kinds).for_each(|(name, kind)| _ = classes.variant(name, kind));
        classes.variant("Cast", "BaseMode").defaults(|mode: &mut BaseMode| {
            (mode.session_class, mode.game_state_class, mode.controller_class, mode.player_state_class) =
                ("S", "G", "C", "P");
            (mode.hud_class, mode.pawn_class, mode.spectator_class) = (Some("H"), Some("W"), "V");
        });
    };
    let [player, watcher] =
        ["", "?SpectatorOnly"].map(|option| Game::new(project(register), &format!("?game=Cast{option}")));
    assert_eq!(names.map(|name| player.count(name)), [1, 1, 1, 1, 1, 1, 0]);
    assert_eq!([watcher.count("W"), watcher.count("V")], [0, 1]);

    let mut project = own_objects();
    project.config.classes.game_instance = "MyInstanse".into();
    let error = Game::boot(project, &launch(""), None).err().unwrap().to_string();
    assert_eq!(
        error,
        r#"the config: classes.game_instance: there is no class named "MyInstanse"; the nearest is "MyInstance""#
    );
}

// BOOT-6, SUB-1, SUB-3
#[test]
fn subsystems_live_as_long_as_their_owners_and_only_actors_die_with_a_map() {
    trace_hooks();
    switch_on(&["Shy"]);
    let mut game = Game::new(own_objects(), "");
    let hooks = game.hooks();
    assert_order(
        &hooks,
        "Clock.initialize Disk.initialize Saves.initialize Hints.initialize World.init_world Weather.initialize Rules.init_game",
    );
    assert_order(&hooks, "World.begin_play Weather.on_world_begin_play Rules.start_play");
    assert_eq!((times(&hooks, "Disk.initialize"), game.subsystem::<Shy>().is_some()), (1, false));

    let (players, controller) = (game.local_players(), game.player());
    (
        game.subsystem::<Saves>().unwrap().0,
        game.subsystem::<Weather>().unwrap().0,
        game.subsystem::<Hints>().unwrap().0,
    ) = (7, 7, 7);
    game.exec("open Other").unwrap();
    game.run(1);
    assert_eq!([game.subsystem::<Saves>().unwrap().0, game.subsystem::<Weather>().unwrap().0], [7, 1]);
    assert_eq!(
        (game.game_instance::<Mine>().unwrap().0, game.local_players(), game.is_alive(controller)),
        (2, players.clone(), false)
    );

    let second = game.add_local_player().unwrap();
    assert_eq!([players[0], second].map(|player| game.player_subsystem::<Hints>(player).unwrap().0), [7, 1]);
    game.remove_local_player(second);
    assert!(game.player_subsystem::<Hints>(second).is_none());
    game.hooks();
    game.engine.exit().unwrap();
    let ends: Vec<_> =
        game.hooks().into_iter().filter_map(|hook| Some(hook.strip_suffix(".deinitialize")?.to_owned())).collect();
    assert_eq!(ends, ["Weather", "Hints", "Saves", "Disk", "Clock"]);
}

// SUB-2
#[test]
fn code_hears_of_the_engine_maps_worlds_and_logins_until_it_unsubscribes() {
    use GameEvent::*;
    let mut game = Game::new(plain(), "Flat");
    let expected = [
        PostEngineInit,
        PreLoadMap("Flat".parse().unwrap()),
        WorldInit,
        PostLogin(game.player()),
        WorldBeginPlay,
        PostLoadMap("Flat".into()),
    ];
    assert_eq!(game.events(), expected);
    let subscription = game.subscribe(|world, event| {
        note(format!("{event:?}"));
        (*event == Message("ping".into())).then(|| world.print("pong"));
    });
    game.print("ping");
    game.unsubscribe(subscription);
    game.print("ping");
    assert_eq!(notes(), [r#"Message("ping")"#, r#"Message("pong")"#]);
}

#[derive(Clone, Default)]
struct Late<const GROUP: u8>;
impl<const GROUP: u8> Actor for Late<GROUP> {
    const TICK: Tick = Tick::EVERY_FRAME
        .in_group([TickGroup::DuringPhysics, TickGroup::PostPhysics, TickGroup::PostUpdateWork][GROUP as usize]);

    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        note(this.transform().translation.y < 5.0);
    }
}

// TICK-2, TICK-3
#[test]
fn a_frame_has_its_order_and_a_controller_ticks_before_its_pawn() {
    trace_hooks();
    let register = |classes: &mut Classes| {
        classes
            .actor::<Late<0>>("During", "Actor")
            .component(Collider::simulated(Shape::sphere(0.1), 1.0), Transform::IDENTITY);
        classes.actor::<Late<1>>("Post", "During");
        classes.actor::<Late<2>>("Last", "Actor");
    };
    let placed = |class, z| Placement::of_class(class).at(xyz(9.0, 5.0, z));
    let map = move || {
        floor()
            .with(placed("Last", 0.0))
            .with(placed("Post", 1.0))
            .with(placed("During", 2.0))
            .with(Placement::of_class("Character").at(xyz(-9.0, 0.0, 0.0)))
    };
    let mut game = Game::new(project(register).with_map("Test", map), "");
    game.open_url("Test?SpectatorOnly", Travel::Absolute);
    game.hooks();
    game.run(1);
    assert_order(
        &game.hooks(),
        "Engine.load_map Engine.net_receive During.tick Post.tick Pilot.calc_camera Last.tick Engine.net_send Engine.send_render_updates",
    );
    assert_eq!(notes(), ["false", "true", "false"], "a body falls between the two groups");

    let (bot, pawn) = (game.make("Bot"), PawnId::of(&game, game.first("Character")).unwrap());
    ControllerId::of(&game, bot).unwrap().possess(&mut game, pawn);
    game.run(1);
    let calls = game.take_hook_log();
    let tick_of = |actor| calls.iter().position(|call| call.hook == "tick" && call.actor == Some(actor)).unwrap();
    assert!(tick_of(bot) < tick_of(pawn.actor()));
}
