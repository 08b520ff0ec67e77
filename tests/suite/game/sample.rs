//! The sample game as real processes, over loopback.

use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::support::*;

/// A process of the game, and its trace.
pub(super) struct Running {
    pub(super) process: Owned,
    trace: PathBuf,
    read: usize,
}

impl Running {
    pub(super) fn start(mut program: Command, folder: &Path, name: &str, line: &str) -> Self {
        let (trace, log) = (folder.join(name), std::fs::File::create(folder.join(name).with_extension("log")).unwrap());
        program
            .args(line.split(' ').map(|word| word.replace('~', " ")))
            .args(["--bind", "127.0.0.1:0", "--trace"])
            .arg(&trace);
        Self { process: Owned(program.stdout(Stdio::piped()).stderr(log).spawn().unwrap()), trace, read: 0 }
    }

    pub(super) fn address(&mut self) -> String {
        let line = BufReader::new(self.process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        line.strip_prefix("Listening on ").unwrap().into()
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.trace.with_extension("log")).unwrap()
    }

    /// Waits for each of these, as `Class.hook`, after the last that it waited for.
    #[track_caller]
    pub(super) fn expect(&mut self, hooks: &str) {
        let (started, mut wanted) = (Instant::now(), hooks.split_whitespace().peekable());
        while let Some(&next) = wanted.peek() {
            assert!(started.elapsed() < Duration::from_secs(80), "{next} never came: {}", self.log());
            let text = std::fs::read_to_string(&self.trace).unwrap_or_default();
            for line in text[self.read..].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
                self.read += line.len();
                let call: Value = serde_json::from_str(line).unwrap();
                assert!(call["frame"].is_u64() && call.get("actor").is_some());
                wanted.next_if_eq(
                    &format!("{}.{}", call["class"].as_str().unwrap(), call["hook"].as_str().unwrap()).as_str(),
                );
                if wanted.peek().is_none() {
                    return;
                }
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

fn headless(folder: &Path, name: &str, line: &str) -> Running {
    Running::start(program(folder), folder, name, line)
}

#[test]
fn a_bot_follows_a_dedicated_server_to_the_arena_and_back_over_a_bad_link() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = headless(folder.path(), "server", "serve Lobby?Score=2?Bots=1");
    let line = format!("play {}?name=Ada --headless --bot --net-loss 20 --net-lag 200", server.address());
    let mut client = headless(folder.path(), "client", &line);
    server.expect(
        "LobbyMode.pre_login LobbyMode.post_login Portal.begin_overlap ArenaMode.handle_seamless_travel_player Pickup.chime
        ArenaMode.handle_match_has_ended LobbyMode.swap_player_controllers Pilot.destroyed",
    );
    client.expect("SampleHud.begin_play Pilot.notify_loaded_world SampleHud.begin_play RoundState.handle_match_has_ended SampleHud.begin_play");
    assert_eq!(server.log().matches("\"Ada\" has joined").count(), 1);
}

#[test]
fn two_bots_hold_the_outpost_over_a_bad_link_keep_their_scores_and_can_be_watched_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut server =
        headless(folder.path(), "server", "serve Outpost?Waves=1?Allies=0?Reserves=50 --record-match match");
    let address = server.address();
    let mut bots = ["Ada", "Bo"].map(|name| {
        headless(
            folder.path(),
            name,
            &format!("play {address}?name={name} --headless --bot --net-loss 5 --net-lag 150"),
        )
    });
    server.expect("OutpostMode.handle_match_has_started Raider.begin_play Trooper.fire Raider.burst OutpostMode.handle_match_has_ended");
    server.expect("LobbyMode.handle_starting_new_player LobbyMode.handle_starting_new_player Hero.tick");
    bots.iter_mut().for_each(|bot| {
        bot.expect("ShooterHud.begin_play Raider.burst RoundState.handle_match_has_ended Dance.started Hero.begin_play")
    });
    let log = server.log();
    assert!(log.contains("The outpost stands") && !log.contains("warning"), "{log}");
    let records =
        log.lines().filter_map(|line| line.strip_suffix(". Wins: 1.")?.rsplit(' ').next()?.parse::<u32>().ok());
    assert_eq!(records.sum::<u32>(), 8, "each raider was somebody's point: {log}");

    // The server is killed, and its replay is whole all the same.
    drop((server, bots));
    let mut viewer = headless(folder.path(), "viewer", "play --replay match --headless --exec 2:seek~8");
    viewer.expect("SampleHud.begin_play Trooper.show_shot Raider.burst");
    let failed = program(folder.path()).args(["play", "--headless", "--replay", "server.log"]).output().unwrap();
    assert!(
        failed.status.code() == Some(1)
            && String::from_utf8_lossy(&failed.stderr).contains("error: server.log: it is not a replay")
    );
}

#[test]
fn raiders_find_a_player_in_the_fort_who_comes_back_once_and_then_loses() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = headless(folder.path(), "game", "play Outpost?Allies=0?Reserves=1?Countdown=0 --headless");
    game.expect("Hunter.on_stimulus Swipe.on_event Trooper.burst Trooper.begin_play Trooper.burst OutpostMode.handle_match_has_ended Hunter.tick");
    assert!(game.log().contains("The outpost has fallen"));
}

// LOAD-8, LOGIN-8
#[test]
fn a_killed_client_is_logged_out_and_a_killed_server_sends_the_other_home() {
    let folder = tempfile::tempdir().unwrap();
    let config = include_str!("../../../assets/game/project.toml").to_owned() + "[net]\ntimeout = 3\n";
    std::fs::write(folder.path().join("quick.toml"), config).unwrap();
    let mut server = headless(folder.path(), "server", "play Arena?listen?Bots=0 --headless --config quick.toml");
    let line = format!("play {} --headless --config quick.toml", server.address());
    let [mut doomed, mut survivor] = ["doomed", "survivor"].map(|name| headless(folder.path(), name, &line));
    doomed.expect("Hero.begin_play");
    survivor.expect("Hero.begin_play");
    drop(doomed);
    server.expect("ArenaMode.logout");
    drop(server);
    survivor.expect("Event.failure LobbyMode.post_login");
    assert!(survivor.log().contains("has been silent for 3 seconds"));
}

#[test]
fn the_commands_run_their_frames_take_tokens_and_name_their_failures() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |line: &str| program(folder.path()).args(line.split(' ').map(|word| word.replace('~', " "))).output().unwrap();
    let played =
        run("play --headless --frames 400 --size 480x270 --exec 1:open~Arena --exec 9:quit --screenshot out.png");
    assert!(played.status.success() && String::from_utf8_lossy(&played.stderr).contains("Entered Arena."));
    assert!(count_where(&read_png(folder.path().join("out.png")), |rgb| rgb[0] > 60) > 50_000);
    let failed = run("serve Arina --bind 127.0.0.1:0");
    assert_eq!(failed.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&failed.stderr)
            .contains(r#"error: there is no map named "Arina"; the nearest is "Arena""#)
    );

    std::fs::write(folder.path().join("key"), [5; 32]).unwrap();
    let mut server = headless(folder.path(), "server", "serve Lobby --key key");
    let address = server.address();
    succeeded(run(&format!("token {address} --key key --id 9 -o token")));
    headless(folder.path(), "client", &format!("play {address} --headless --token token")).expect("Hero.begin_play");

    let report: Value =
        serde_json::from_str(&succeeded(run("bench server --n 100 --players 3 --frames 30 --json"))).unwrap();
    assert!(report["client_bytes_per_second"].as_u64() > Some(1000) && report["actors_per_client"].as_u64() > Some(5));
}
