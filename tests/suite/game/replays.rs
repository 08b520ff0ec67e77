//! Recording a match, and playing it back.

use std::path::{Path, PathBuf};

use proscenium::input::{Event, Key};

use super::{stage::*, wire::*};

#[derive(Clone, Default)]
struct Counter {
    count: u32,
    label: String,
}
impl Actor for Counter {}

const RING: Rpc<u32> = Rpc::multicast("ring");

fn counters(is_later_version: bool) -> Project {
    let register = move |classes: &mut Classes| {
        let mut class = classes.actor::<Counter>("Counter", "Actor");
        if is_later_version {
            class = class
                .replicated("label", |own: &mut Counter| &mut own.label)
                .rpc(Rpc::<()>::multicast("new"), |_, ()| note("new"));
        }
        class
            .replicated("count", |own: &mut Counter| &mut own.count)
            .rpc(RING, |_, second| note(format!("ring {second}")));
        if !is_later_version {
            classes.variant("Relic", "Counter");
        }
    };
    let yard = || {
        floor()
            .with(start("", xyz(0.0, 0.0, 0.0)))
            .with(Placement::of_class("Counter"))
            .with(Placement::of_class("Counter"))
    };
    project(register).with_map("Yard", yard)
}

/// For six seconds in `Yard`, a player walks along +Z and a counter counts. A second counter goes after two seconds, and a
/// relic is there from the third to the fifth. Then all travel to `Flat`. Returns the player's id, and its place after each second.
fn record(file: &Path) -> (u64, Vec<Vec3>) {
    let mut party = Party::host(|| counters(false), "Yard").with(2);
    party.clients.pop();
    party.run(10);
    party.server.start_recording(file).unwrap();
    assert!(party.clients[0].start_recording(file).unwrap_err().to_string().contains("only the server"));
    let (player, placed) = (party.controller(0), party.server.actors_of_class("Counter").collect::<Vec<_>>());
    let id = player.player_state(&party.server).unwrap().get(&party.server).unwrap().unique_id.unwrap();
    let places = (1..=6).map(|second| {
        for _ in 0..60 {
            let client = &mut party.clients[0];
            client.pawn().add_movement_input(client, Vec3::Z);
            party.run(1);
        }
        let server = &mut party.server;
        server.actor_mut::<Counter>(placed[0]).unwrap().count = second;
        server.call_rpc(placed[0], RING, second).unwrap();
        match second {
            2 => _ = server.destroy(placed[1]),
            3 => _ = server.spawn_class(SpawnClass::new("Relic").at(xyz(900.0, 0.0, 0.0))).unwrap(),
            5 => server
                .actors_of_class("Relic")
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|relic| _ = server.destroy(relic)),
            _ => {}
        }
        player.focal_location(server)
    });
    let places = places.collect();
    party.run(10);
    party.travel("Flat");
    party.run(120);
    notes();
    (id, places)
}

fn watch(file: &Path, is_later_version: bool) -> Game {
    let mut game = Game::new(counters(is_later_version), "Other");
    game.play_replay(file).unwrap();
    game.run(1);
    game
}

/// The highest count, and how many counters and relics there are.
fn counts(game: &Game) -> (u32, usize, usize) {
    let highest = game.actors_of_class("Counter").map(|one| game.actor::<Counter>(one).unwrap().count).max();
    (highest.unwrap(), game.count("Counter") - game.count("Relic"), game.count("Relic"))
}

fn temporary() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("final é.replay");
    (folder, file)
}

#[test]
fn a_match_plays_back_with_its_moves_calls_and_travel_and_lists_its_players() {
    let (_folder, file) = temporary();
    let (id, places) = record(&file);
    let info = ReplayInfo::read(&file).unwrap();
    assert_eq!(
        (info.users, Vec::from_iter(info.maps.iter().map(|(_, map)| map.as_str()))),
        (vec![id], vec!["Yard", "Flat"])
    );

    let mut game = watch(&file, false);
    assert_eq!(
        (game.net_mode(), game.map_name(), game.mode(), game.count("PlayerState")),
        (NetMode::Client, Some("Yard"), None, 1)
    );
    for place in places {
        game.run(60);
        assert_at(game.position(game.first("Character")).unwrap(), place.into(), 0.35);
    }
    game.run(1000);
    assert_eq!(notes(), [1, 2, 3, 4, 5, 6].map(|second| format!("ring {second}")));
    assert_eq!(
        (game.map_name(), game.count("Character"), game.replay().unwrap().seconds),
        (Some("Flat"), 1, info.seconds)
    );
    game.open_url("Other", Travel::Absolute);
    game.run(1);
    assert!(game.replay().is_none() && game.net_mode() == NetMode::Standalone && game.player().pawn(&game).is_some());
    assert_eq!(game.said(), "");
}

#[test]
fn a_seek_goes_either_way_and_the_camera_flies_at_any_speed() {
    let (_folder, file) = temporary();
    let (_, places) = record(&file);
    let mut game = watch(&file, false);
    game.set_replay_speed(0.0);
    game.engine.handle(&Event::Key(Key::Character('w'), true));
    game.run(60);
    game.engine.handle(&Event::Key(Key::Character('w'), false));
    for (second, expected) in [(4, (4, 1, 1)), (1, (1, 2, 0)), (5, (5, 1, 0)), (3, (3, 1, 1))] {
        game.exec(&format!("seek {second}.5")).unwrap();
        game.run(30);
        assert_eq!((counts(&game), game.replay().unwrap().seconds), (expected, second as f32 + 0.5));
        assert_at(game.position(game.first("Character")).unwrap(), (places[second - 1] + Vec3::Z * 3.0).into(), 0.4);
        assert_at(game.position(game.player().camera(&game).unwrap()).unwrap(), [0.0, 3.0, -10.0], 0.01);
    }
    assert_eq!(notes(), [""; 0], "a seek runs none of the calls on its way");
    game.set_replay_speed(4.0);
    game.run(30);
    assert_eq!((counts(&game), notes().len()), ((5, 1, 0), 2));
}

#[test]
fn a_stored_replay_plays_in_a_game_whose_classes_have_changed() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/replay-1/yard.replay");
    if std::env::var_os("PROSCENIUM_WRITE_REPLAY").is_some() {
        record(&file);
    }
    let mut game = watch(&file, true);
    game.run(270);
    assert_eq!((counts(&game), notes().last().map(String::as_str)), ((4, 1, 0), Some("ring 4")));
    assert_at(game.position(game.first("Character")).unwrap(), [0.0, 0.0, 26.4], 0.4);
    game.assert_said("class \"Relic\"");
}

#[test]
fn a_replay_that_was_cut_short_plays_and_a_damaged_one_does_no_harm() {
    let (_folder, file) = temporary();
    record(&file);
    let (bytes, mut game) = (std::fs::read(&file).unwrap(), Game::new(counters(false), "Other"));
    let mut play = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        game.play_replay(&file).map_err(|error| error.to_string())?;
        game.set_replay_speed(16.0);
        game.run(40);
        Ok::<_, String>(game.replay().map(|replay| replay.seconds))
    };
    assert!(play(&bytes[..bytes.len() / 2]).unwrap().is_some_and(|seconds| (2.0..5.0).contains(&seconds)));
    assert!(play(b"glTF").unwrap_err().ends_with("final é.replay: it is not a replay of a match"));
    assert!(play(&[&bytes[..8], &[9, 0, 0, 0]].concat()).unwrap_err().contains("version 9"));
    assert!(play(&bytes[..12]).unwrap_err().contains("nothing was recorded"));
    let mut random = fastrand::Rng::with_seed(5);
    let played = (0..300).filter(|_| {
        let mut bytes = bytes.clone();
        let at = random.usize(12..bytes.len());
        bytes[at] = random.u8(..);
        play(&bytes).is_ok()
    });
    assert!((30..300).contains(&played.count()));
}

#[test]
fn a_replay_has_what_lived_for_one_frame_and_what_changed_in_its_last() {
    let (_folder, file) = temporary();
    let mut game = Game::new(counters(false), "Yard");
    game.start_recording(&file).unwrap();
    game.run(10);
    let relic = game.make("Relic");
    game.call_rpc(relic, RING, 7).unwrap();
    game.destroy(relic);
    let counter = game.first("Counter");
    game.actor_mut::<Counter>(counter).unwrap().count = 9;
    game.stop_recording().unwrap();
    notes();
    let mut game = watch(&file, false);
    game.run(20);
    assert_eq!((notes(), counts(&game)), (vec!["ring 7".into()], (9, 2, 0)));
}

#[test]
fn a_replay_follows_a_sublevel_that_loses_an_actor_and_is_loaded_anew() {
    let with_wing = || {
        let main = || floor().with(start("", xyz(0.0, 0.0, 0.0))).with_sublevel(Sublevel::new("Wing"));
        counters(false).with_map("Main", main).with_map("Wing", || Map::default().with(Placement::of_class("Counter")))
    };
    let ((_folder, file), mut game, mut times) = (temporary(), Game::new(with_wing(), "Main"), Vec::new());
    game.start_recording(&file).unwrap();
    for (count, state) in
        [(1, LevelState::Visible), (0, LevelState::Visible), (0, LevelState::Unloaded), (2, LevelState::Visible)]
    {
        game.stream_level("Wing", state).unwrap();
        game.run_until(|world| world.level_state("Wing") == Some(state));
        for counter in game.actors_of_class("Counter").collect::<Vec<_>>() {
            game.actor_mut::<Counter>(counter).unwrap().count = count;
            _ = count == 0 && game.destroy(counter);
        }
        game.run(20);
        times.push((game.time() as f32 - 0.1, state, Vec::from_iter((count > 0).then_some(count))));
    }
    drop(game);
    let mut game = Game::new(with_wing(), "Flat");
    game.play_replay(&file).unwrap();
    game.set_replay_speed(0.0);
    for (seconds, state, counts) in times.into_iter().rev() {
        game.seek_replay(seconds);
        game.run_until(|world| world.level_state("Wing") == Some(state));
        assert_eq!(
            Vec::from_iter(game.actors_of_class("Counter").map(|one| game.actor::<Counter>(one).unwrap().count)),
            counts
        );
    }
}

#[test]
fn an_actor_in_a_replay_ends_where_the_server_last_had_it() {
    #[derive(Clone, Default)]
    struct Rocket;
    impl Actor for Rocket {
        fn end_play(this: &mut ThisActor<'_, Self>, _: EndPlayReason) {
            note(this.transform().translation.x);
        }
    }
    let rockets =
        || project(|classes| _ = classes.actor::<Rocket>("Rocket", "Actor").replicates(|net| net.has_movement = true));
    let ((_folder, file), mut game) = (temporary(), Game::new(rockets(), "Flat"));
    game.start_recording(&file).unwrap();
    let rocket = game.make("Rocket");
    for metres in 1..=20 {
        game.run(1);
        game.set_translation(rocket, Vec3::X * metres as f32).unwrap();
    }
    game.destroy(rocket);
    game.stop_recording().unwrap();
    game.play_replay(&file).unwrap();
    game.run(30);
    assert_eq!(notes(), ["20", "20"]);
}
