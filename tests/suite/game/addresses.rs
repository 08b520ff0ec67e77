//! Which names reach the resolver.

use std::{
    net::Ipv4Addr,
    sync::{Arc, Mutex},
};

use super::{stage::*, wire::*};

/// A game whose resolver knows every name as loopback, and the names that it has been asked for.
fn with_resolver(party: &Party) -> (Game, Arc<Mutex<Vec<String>>>) {
    let (asked, mut own) = (Arc::<Mutex<Vec<String>>>::default(), launch("Flat"));
    let kept = asked.clone();
    own.net = party.net.clone();
    own.net.resolver = Resolver::new(move |host| {
        kept.lock().unwrap().push(host.into());
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    });
    (Game::boot(plain().with_map("Cave.v2", floor), &own, None).unwrap(), asked)
}

// LOAD-6
#[test]
fn a_mistyped_map_is_no_host_name() {
    let (mut game, asked) = with_resolver(&Party::host(plain, "Other"));
    let slips =
        "Arena. arena.. Arena.gbl Arina.map?listen Arena.glb. Arena/ maps/Arena Arena1.2 .Arena ./Arena Arena.glb.bak";
    for typed in slips.split(' ') {
        game.exec(&format!("open {typed}")).unwrap();
        game.run(1);
        let said = game.said();
        assert!(
            said.contains("there is no map named") && said.contains(r#"the nearest is "Arena""#),
            "{typed}: {said}"
        );
    }
    ["Cave.v2.gbl", "Cave.v2.old", "levels/Arena"].into_iter().for_each(|typed| {
        game.exec(&format!("open {typed}")).unwrap();
        game.run(1);
        game.assert_said("there is no map named");
    });
    game.exec("open Cave.v2").unwrap();
    game.run(1);
    assert_eq!((game.map_name(), asked.lock().unwrap().len()), (Some("Cave.v2"), 0));
}

// LOAD-6
#[test]
fn a_host_name_goes_to_the_resolver_and_an_ip_address_does_not() {
    for (typed, host) in [
        ("games.test", Some("games.test")),
        ("arena.games.test", Some("arena.games.test")),
        ("arena.test:7777", Some("arena.test")),
        ("arena.lan", Some("arena.lan")),
        ("attic/Arena", Some("attic")),
        ("localhost", Some("localhost")),
        ("127.0.0.1", None),
    ] {
        let mut party = Party::host(plain, "Other");
        let (mut game, asked) = with_resolver(&party);
        game.exec(&format!("open {typed}")).unwrap();
        party.clients.push(game);
        party.run_until(|party| is_playing(&party.clients[0]));
        assert_eq!(*asked.lock().unwrap(), Vec::from_iter(host));
    }
}
