//! What a server does not let a client do, and a client a server.

use super::{replication::*, stage::*, wire::*};

// NET-5
#[test]
fn a_client_past_a_limit_is_dropped_with_the_reason_and_the_others_play_on() {
    type Offence = fn(&mut Game, ActorId);
    let offences: [(Offence, &str); 2] = [
        (|client, own| client.call_rpc(own, UP, 666).unwrap(), "the call up failed its validation"),
        (|client, own| (0..2500).for_each(|_| client.call_rpc(own, UP, 1).unwrap()), "more than 400 messages a second"),
    ];
    for (offend, reason) in offences {
        let mut party = Party::host(beacons, "Other").with(2);
        owned_beacon(&mut party, 1);
        let own = party.clients[1].first("Beacon");
        assert!(matches!(
            party.clients[1].call_rpc(own, TEXT, "x".repeat(5000)),
            Err(RpcError::TooLarge { limit: 4096, .. })
        ));
        offend(&mut party.clients[1], own);
        assert!(party.refusal().contains(reason));
        party.run(10);
        assert!(is_playing(&party.clients[0]) && party.server.count("Pilot") == 1);
    }
}

#[test]
fn a_project_sets_how_long_a_message_may_be() {
    let config =
        Config::parse("roomy.toml", "version = 1\ndefault_map = 'Other'\n[net]\nclient_message_bytes = 20000").unwrap();
    let roomy = move || {
        let mut project = beacons();
        project.config.net = config.net;
        project
    };
    let mut party = Party::host(roomy, "Other").with(1);
    owned_beacon(&mut party, 0);
    let own = party.clients[0].first("Beacon");
    party.clients[0].call_rpc(own, TEXT, "x".repeat(15_000)).unwrap();
    party.run(60);
    assert!(is_playing(&party.clients[0]));
    assert!(matches!(
        party.clients[0].call_rpc(own, TEXT, "x".repeat(25_000)),
        Err(RpcError::TooLarge { limit: 20_000, .. })
    ));
}

#[test]
fn a_clients_options_choose_no_mode_or_map_and_its_name_is_short_plain_text() {
    let mut party = Party::host(plain, "Other?MaxPlayers=2");
    party.dial("/Arena?game=Contest?MaxPlayers=99?listen?name=%1B[2J<b>é%0A%E2%80%AE");
    party.run_until(|party| is_playing(&party.clients[0]));
    assert_eq!(party.clients[0].state().name, "[2J<b>é");
    let (server, mode) = (&party.server, party.server.mode().unwrap());
    assert_eq!(
        (
            server.map_name(),
            server.class_name(mode.actor()),
            mode.session(server).unwrap().get(server).unwrap().max_players
        ),
        (Some("Other"), Some("Rules"), 2)
    );
    party.dial(&format!("?name={}", "가".repeat(33)));
    assert!(party.refusal().contains("at most 32 characters"));
}

#[test]
fn a_server_cannot_name_a_file_outside_a_clients_maps() {
    let folder = tempfile::tempdir().unwrap();
    crate::gltf_file::write(folder.path(), "Secret.glb", crate::gltf_file::File::square().glb());
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    // A sublevel's name is the one that no URL has checked.
    let home = || floor().with_sublevel(Sublevel::new("../Secret"));
    let mut party = Party::host(move || plain().with_map("Home", home).with_map("../Secret", floor), "Home");
    party.server.stream_level("../Secret", LevelState::Visible).unwrap();
    let mut own = plain().with_map("Home", home);
    own.config.maps = Some(folder.path().join("maps"));
    party.dial_with(own, "");
    party.run(90);
    party.clients[0].assert_said(r#"no map named "../Secret""#);
    party.dial_with(plain(), "");
    assert!(party.refusal().contains(r#"no map named "Home""#));
}

#[test]
fn another_list_of_classes_is_refused_by_name() {
    let mut party = Party::host(beacons, "Other");
    party.dial_with(plain(), "");
    assert!(party.refusal().contains("its Ball is missing or different"));
}
