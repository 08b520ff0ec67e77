//! Joining, leaving and travelling together.

use std::sync::{Arc, Mutex};

use super::{stage::*, wire::*};

// LOAD-9, LOGIN-1, LOGIN-4, LOGIN-8, HUD-1, HUD-4
#[test]
fn a_client_joins_in_order_and_leaves_nothing_behind() {
    trace_hooks();
    let mut party = Party::host(plain, "Other");
    let before = party.server.actor_count();
    party.forget_hooks();
    party.dial("?name=Ada#S3");
    party.run_until(|party| is_playing(&party.clients[0]));
    assert_order(
        &party.server.hooks(),
        "Rules.pre_login GameSession.approve_login Rules.login Pilot.set_player Rules.post_login GameInstance.add_replay_user Pilot.possess",
    );
    let client = &mut party.clients[0];
    let hooks = client.hooks();
    assert_order(
        &hooks,
        "Engine.load_map World.initialize_actors_for_play Pilot.client_set_hud Pilot.client_cap_bandwidth World.begin_play Hud.begin_play",
    );
    assert_order(&hooks, "GameState.post_initialize_components World.begin_play WorldSettings.begin_play");
    assert!(
        client.map_name() == Some("Other")
            && hooks.iter().all(|hook| !hook.starts_with("Rules.") || hook.ends_with("build_defaults"))
    );
    assert_at(client.place(), [12.0, 0.0, 0.0], 0.01);
    assert_eq!(client.state().name, "Ada");

    party.clients.clear();
    party.run(2);
    assert_eq!((times(&party.server.hooks(), "Rules.logout"), party.server.actor_count()), (1, before));
}

// LOGIN-1, LOGIN-6, LOAD-8
#[test]
fn a_refused_client_learns_why_even_over_a_bad_link() {
    let mut party = Party::host(plain, "Other?MaxPlayers=1").over(bad_link());
    party.dial("?banned");
    assert!(party.refusal().contains("you are banned"));
    // Both are let in before either has loaded.
    party.dial("");
    party.dial("");
    party.run_until(|party| party.clients.iter().any(|client| is_playing(client)));
    party.clients.sort_by_key(|client| !is_playing(client));
    assert!(party.refusal().contains("the server is full"));
    assert_eq!(["Pilot", "Badge", "Character"].map(|class| party.server.count(class)), [1; 3]);
}

// LOGIN-5
#[test]
fn a_remote_spectator_has_its_pawn_on_its_own_machine() {
    let mut party = Party::host(plain, "Flat");
    party.dial("?SpectatorOnly=1");
    party.run(90);
    assert_eq!(
        party
            .machines()
            .map(|machine| [machine.count("SpectatorPawn"), machine.count("Character")])
            .collect::<Vec<_>>(),
        [[0, 0], [1, 0]]
    );
}

// LOAD-8, LOGIN-8
#[test]
fn silence_ends_a_connection_on_both_sides_and_a_shutdown_says_so() {
    let mut party = Party::host(plain, "Other").with(2);
    let mut frozen = party.clients.pop().unwrap();
    party.run(11 * 60);
    party.server.assert_said("silent for 10 seconds");
    assert_eq!((party.server.count("Pilot"), party.clients[0].count("Character")), (1, 1));
    frozen.run(1);
    assert_eq!(frozen.map_name(), Some("Flat"));

    party.clients[0].run(11 * 60);
    assert!(party.refusal().contains("127.0.0.1:7777 has been silent"));
    let mut party = Party::host(plain, "Other").with(1);
    party.server.engine.exit().unwrap();
    assert!(party.refusal().contains("the server has shut down"));
    party.dial("");
    assert!(party.refusal().contains("does not answer"));
}

// MATCH-2
#[test]
fn a_match_runs_its_handlers_on_clients() {
    trace_hooks();
    let mut party = Party::host(plain, "Arena").with(1);
    party.server.mode().unwrap().end_match(&mut party.server);
    party.run(5);
    assert_order(&party.clients[0].hooks(), "GameState.handle_match_has_started GameState.handle_match_has_ended");
}

// TRAVEL-3, TRAVEL-6, TRAVEL-8, TRAVEL-11, TRAVEL-14, TRAVEL-15, HUD-1, HUD-2
#[test]
fn seamless_travel_keeps_connections_through_kept_and_swapped_controllers() {
    trace_hooks();
    for (url, link) in [("Flat", LinkConditions::default()), ("Flat?listen", bad_link())] {
        switch_on(&["rebuild widgets", "clients carry props"]);
        let mut party = Party::host(plain, url).over(link).with(2);
        let (state, local_prop) =
            (party.controller(0).player_state(&party.server).unwrap(), party.clients[0].make("Prop"));
        party.server.actor_mut::<Badge>(state.actor()).unwrap().color = 9;
        for (map, is_kept) in [("Arena", true), ("Other", false), ("Flat", false), ("Arena", true)] {
            let (old, connection) = (party.clients[0].player(), party.controller(0).player(&party.server));
            let old_hud = old.hud(&party.clients[0]);
            party.forget_hooks();
            party.travel(map);
            party.run(150);
            let hooks = party.server.hooks();
            assert_eq!(
                [times(&hooks, "login"), times(&hooks, "logout"), times(&hooks, "handle_seamless_travel_player")],
                [0, 0, party.server.count("Pilot")]
            );
            assert_eq!(
                (party.controller(0).player(&party.server), party.server.remote_role(party.controller(0))),
                (connection, Role::AutonomousProxy)
            );
            let (players, client) = (party.server.count("Pilot"), &mut party.clients[0]);
            assert_order(
                &client.hooks(),
                "Pilot.notify_loaded_world Pilot.notify_loaded_world Pilot.client_set_hud Pilot.rebuild",
            );
            let (new, state) = (client.player(), client.player().player_state(client).unwrap());
            assert!((new == old) == is_kept && new.hud(client) != old_hud && client.is_alive(local_prop));
            assert_eq!(
                (
                    client.actor::<Pilot>(new.actor()).unwrap().rebuilt_in,
                    client.actor::<Badge>(state.actor()).unwrap().color
                ),
                (new.hud(client), 9)
            );
            assert_eq!(
                ["Pilot", "Hud", "GameState", "Badge", "Character"].map(|class| client.count(class)),
                [1, 1, 1, players, players]
            );
        }
    }
}

// TRAVEL-15, START-2
#[test]
fn a_swapped_controller_waits_until_its_client_answers_or_goes() {
    for answers in [true, false] {
        let mut party = Party::host(plain, "Flat").over(slow_link()).with(1);
        let old = party.controller(0);
        party.server.server_travel("Other", Travel::Absolute);
        party.run_until(|party| old.is_swap_pending(&party.server));
        assert!(party.server.count("Pilot") == 2 && !old.can_restart_player(&mut party.server));
        party.clients.retain(|_| answers);
        party.run(30);
        assert_eq!((party.server.is_alive(old), party.server.count("Pilot")), (false, usize::from(answers)));
    }
}

// TRAVEL-10, TRAVEL-12, START-2
#[test]
fn slow_loaders_leavers_and_newcomers_are_each_handled_once() {
    trace_hooks();
    let gates = [(); 2].map(|()| Arc::new(Mutex::new(())));
    let gated = |gate: &Arc<Mutex<()>>| {
        let gate = gate.clone();
        move || {
            let gate = gate.clone();
            plain().with_map("Big", move || (drop(gate.lock()), floor().set("mode", "Contest")).1)
        }
    };
    let mut party = Party::host(gated(&gates[0]), "Flat");
    party.project = Box::new(|| plain().with_map("Big", floor));
    party = party.with(2);
    party.project = Box::new(gated(&gates[1]));
    party = party.with(1);
    party.project = Box::new(|| plain().with_map("Big", floor));
    // One has been told the old map, and has not answered yet.
    party.dial("?name=3");
    party.run_until(|party| party.clients[3].map_name().is_some());
    let [server_waits, client_waits] = gates.each_ref().map(|gate| gate.lock().unwrap());
    party.server.server_travel("Big", Travel::Absolute);
    party.forget_hooks();
    party.run_until(|party| party.clients[0].map_name() == Some("Big"));
    party.dial("?name=4");
    drop(party.clients.remove(1));
    party.run(90);
    assert!(party.server.is_travelling() && !party.clients[0].has_begun_play());

    drop(server_waits);
    party.run_until(|party| [0, 2, 3].iter().all(|&client| is_playing(&party.clients[client])));
    let (slow, mode) = (party.controller(2), party.server.mode().unwrap());
    assert!(party.clients[1].is_travelling() && !mode.player_can_restart(&mut party.server, slow));
    drop(client_waits);
    party.run_until(|party| party.clients.iter().all(|client| is_playing(client) && client.map_name() == Some("Big")));
    party.run(30);
    let hooks = party.server.hooks();
    assert_eq!(
        ["handle_seamless_travel_player", "Contest.post_login", "Rules.logout"].map(|hook| times(&hooks, hook)),
        [2, 2, 1]
    );
    assert!(party.machines().all(|machine| machine.count("Badge") == 4 && machine.count("Character") == 4));
}

// TRAVEL-9
#[test]
fn hard_travel_reconnects_and_client_travel_moves_one_client() {
    trace_hooks();
    let mut party = Party::host(plain, "Flat?game=Hard").over(bad_link()).with(2);
    let connection = party.controller(0).player(&party.server);
    party.forget_hooks();
    party.travel("Other");
    assert_eq!(times(&party.server.hooks(), "Hard.post_login"), 2);
    assert_ne!(party.controller(0).player(&party.server), connection);
    party.controller(1).client_travel(&mut party.server, "Arena?listen", Travel::Absolute);
    party.run_until(|party| party.server.count("Pilot") == 1);
    assert_eq!((party.clients[1].map_name(), party.clients[1].net_mode()), (Some("Arena"), NetMode::Standalone));
}

#[test]
fn eight_bots_play_through_ten_travels_on_a_bad_link_and_end_as_the_server_has_it() {
    let mut party = Party::host(super::special_moves::acrobats, "Flat").over(bad_link()).with(8);
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..10 {
        party.travel(["Other", "Arena", "Flat"][round % 3]);
        for frame in 0..90 {
            for (index, client) in party.clients.iter_mut().enumerate() {
                client
                    .pawn()
                    .add_movement_input(client, Quat::from_rotation_y((index + frame / 30 + round) as f32) * Vec3::X);
                (random.u8(..50) == 0).then(|| client.pawn().movement_mut(client).unwrap().jump());
                (random.u8(..80) == 0).then(|| client.player().do_special_move(client, "Roll", false));
            }
            let scorer = party.controller(random.usize(..8)).player_state(&party.server).unwrap();
            scorer.get_mut(&mut party.server).unwrap().score += 1;
            party.run(1);
        }
    }
    party.run(300);
    for index in 0..8 {
        let of = |world: &World| {
            let pawn = pawn_of(world, index);
            let state = pawn.player_state(world).unwrap().get(world).unwrap();
            (
                world.position(pawn).unwrap(),
                (
                    state.score,
                    state.player_id,
                    pawn.special_move(world),
                    pawn.movement(world).unwrap().mode(),
                    world.actors_of_class("Pawn").count(),
                ),
            )
        };
        for client in &party.clients {
            assert_at(of(client).0, of(&party.server).0.into(), 0.021);
            assert_eq!(of(client).1, of(&party.server).1);
        }
    }
}

// WIN-4
#[test]
fn a_client_plays_on_while_its_window_blocks() {
    let (mut party, (rig, screen)) = (Party::host(plain, "Other"), crate::threads::windowed(|_| {}));
    let mut own = launch("127.0.0.1");
    own.net = party.net.clone();
    party.clients.push(Game::boot(plain(), &own, Some(rig.renderer)).unwrap());
    party.clients[0].engine.handle(&proscenium::input::Event::Resized((64, 64).into()));
    party.run_until(|party| is_playing(&party.clients[0]));

    let (_opener, presented) = (screen.gate(), screen.get().presented);
    party.run(10);
    assert!(is_playing(&party.clients[0]) && presented > 0 && screen.get().presented <= presented + 1);
}
