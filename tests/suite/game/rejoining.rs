//! Coming back to a match, restarting it, and pausing it.

use std::any::Any;

use super::{stage::*, wire::*};

#[derive(Clone, Default)]
struct Record {
    deaths: u32,
}
impl Actor for Record {}

impl PlayerState for Record {
    fn save_for_rejoin(this: &mut ThisActor<'_, Self>) -> Option<Box<dyn Any>> {
        Some(Box::new(this.deaths))
    }

    fn restore_after_rejoin(this: &mut ThisActor<'_, Self>, saved: Box<dyn Any>) {
        this.deaths = *saved.downcast().unwrap();
    }

    fn reset(this: &mut ThisActor<'_, Self>) {
        if !is_on("keep scores") {
            BasePlayerState::reset(this);
        }
    }
}

fn league() -> Project {
    project(|classes| {
        classes
            .player_state::<Record>("Record", "PlayerState")
            .replicated("deaths", |own: &mut Record| &mut own.deaths);
        let rules = |mode: &mut BaseMode| (mode.player_state_class, mode.rejoin_seconds) = ("Record", 8.0);
        classes.variant("League", "Contest").defaults(rules);
    })
}

fn record(client: &Game) -> (i32, u32) {
    let state = client.player().player_state(client).unwrap();
    (state.get(client).unwrap().score, client.actor::<Record>(state.actor()).unwrap().deaths)
}

fn scored(url: &str) -> Party {
    let mut party = Party::host(league, url).with(1);
    let state = party.controller(0).player_state(&party.server).unwrap();
    state.get_mut(&mut party.server).unwrap().score = 7;
    party.server.actor_mut::<Record>(state.actor()).unwrap().deaths = 2;
    party
}

fn join(party: &mut Party, options: &str) -> (i32, u32) {
    party.dial(options);
    party.run_until(|party| is_playing(party.clients.last().unwrap()));
    party.run(10);
    record(party.clients.last().unwrap())
}

#[test]
fn a_player_who_comes_back_in_time_has_its_score_and_nobody_else_does() {
    let mut party = scored("Flat?game=League");
    party.clients.clear();
    party.run(60);
    assert_eq!(join(&mut party, "?name=Other"), (0, 0));
    assert_eq!(join(&mut party, "?name=0"), (7, 2));
    assert_eq!(join(&mut party, "?name=0"), (0, 0), "a namesake takes nothing from one who is playing");
    party.clients.truncate(2);
    party.run(10);

    // The same game is known again under any name.
    party.clients[1].open_url("Flat", Travel::Absolute);
    party.run(30);
    party.clients[1].open_url("127.0.0.1?name=New", Travel::Absolute);
    party.run_until(|party| is_playing(&party.clients[1]));
    party.run(10);
    assert_eq!(record(&party.clients[1]), (7, 2));

    party.clients.clear();
    party.run(9 * 60);
    assert_eq!(join(&mut party, "?name=New"), (0, 0));
}

#[test]
fn a_player_whose_game_has_crashed_takes_over_from_its_silent_connection() {
    let mut party = scored("Flat?game=League?MaxPlayers=1");
    let _frozen = party.clients.pop();
    party.run(120);
    assert_eq!((join(&mut party, "?name=0"), party.server.count("Record")), ((7, 2), 1));
}

#[test]
fn a_restart_plays_the_map_again_with_its_options_and_a_score_can_be_kept() {
    for (switches, score) in [(&[][..], 0), (&["keep scores"], 7)] {
        switch_on(switches);
        let mut party = scored("Flat?game=League?Rounds=3");
        let old = party.server.mode().unwrap();
        old.end_match(&mut party.server);
        party.server.exec("restart").unwrap();
        party.run_until(|party| party.server.mode().is_some_and(|mode| mode != old));
        party.run_until(|party| !party.clients[0].is_travelling() && is_playing(&party.clients[0]));
        party.run(10);
        assert_eq!(party.server.mode().unwrap().match_state(&party.server), Some(MatchState::InProgress));
        assert_eq!((party.server.url().unwrap().option("Rounds"), record(&party.clients[0]).0), (Some("3"), score));
        assert!(party.clients[0].exec("restart").is_err());
    }
}

#[test]
fn a_player_who_is_alone_can_pause_until_another_joins() {
    let paused = |party: &mut Party| {
        party.run(20);
        party.machines().map(|machine| machine.is_paused()).collect::<Vec<_>>()
    };
    let mut party = Party::host(plain, "Arena?listen");
    party.server.exec("pause").unwrap();
    assert_eq!(paused(&mut party), [true]);
    let mut party = party.with(1);
    party.machines_mut().for_each(|machine| machine.exec("pause").unwrap());
    assert_eq!(paused(&mut party), [false; 2]);

    let mut party = Party::host(plain, "Arena").with(1);
    party.server.set_paused(true);
    [true, false]
        .into_iter()
        .for_each(|is_paused| party.clients[0].player().request_pause(&mut party.clients[0], is_paused));
    assert_eq!(paused(&mut party), [true, false], "the game's own pause is not the player's to end");
    party.server.set_paused(false);
    for is_paused in [true, false, true] {
        party.clients[0].exec("pause").unwrap();
        assert_eq!(paused(&mut party), [is_paused; 2]);
    }
    assert_eq!(paused(&mut party.with(1)), [false; 3]);
}
