//! A server with more actors than one sweep tests, and more clients than one frame serves.

use super::{stage::*, wire::*};

#[derive(Clone, Default)]
struct Beacon {
    number: u32,
    value: u32,
}

impl Actor for Beacon {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        if is_on("beacons are lit") {
            this.value += u32::from(this.world.has_authority(this.id()));
            note(this.value);
        }
    }
}

fn beacons() -> Project {
    project(|classes| {
        let class = classes
            .actor::<Beacon>("Beacon", "Actor")
            .replicates(|net| (net.cull_distance, net.has_movement) = (12.0, true));
        class
            .replicated("number", |own: &mut Beacon| &mut own.number)
            .replicated("value", |own: &mut Beacon| &mut own.value);
    })
}

#[test]
fn every_client_converges_on_what_is_near_it_through_spawns_jumps_and_loss() {
    let mut link = LinkConditions::default();
    (link.loss, link.lag) = (0.1, 0.05);
    let mut party = Party::host(beacons, "Flat?MaxPlayers=40").over(link);
    (0..36).for_each(|index| party.dial(&format!("?name={index}")));
    party.run_until(|party| party.clients.iter().all(|client| is_playing(client)));
    let (mut random, mut all) = (fastrand::Rng::with_seed(6), Vec::new());
    let place = |random: &mut fastrand::Rng| Vec3::new(random.f32() * 96.0 - 48.0, 0.0, random.f32() * 96.0 - 48.0);
    for number in 0..3600 {
        let spawn = SpawnClass::new("Beacon").at(Transform::from_translation(place(&mut random)));
        all.push(party.server.spawn_class(spawn.with(|own: &mut Beacon| own.number = number)).unwrap());
        let other = all[random.usize(..all.len())];
        match random.u8(..6) {
            0 => _ = party.server.destroy(other),
            1 => _ = party.server.set_translation(other, place(&mut random)),
            2 => _ = party.server.position(other).map(|at| party.server.set_translation(other, at + Vec3::X * 5.0)),
            _ => party.server.actor_mut::<Beacon>(other).into_iter().for_each(|own| own.value += 1),
        }
        if number % 30 == 0 {
            let pawn = party.controller(random.usize(..36)).pawn(&party.server).unwrap();
            party.server.set_translation(pawn, place(&mut random)).unwrap();
            party.run(1);
        }
    }
    party.run(150);
    for (index, client) in party.clients.iter().enumerate() {
        let viewer = party.controller(index).focal_location(&party.server);
        let within = |world: &World, reach: f32| {
            let near =
                world.actors_of_class("Beacon").filter(|&one| world.position(one).unwrap().distance(viewer) < reach);
            near.map(|one| world.actor::<Beacon>(one).map(|own| (own.number, own.value)).unwrap())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let (least, has, most) = (within(&party.server, 12.0), within(client, f32::MAX), within(&party.server, 13.3));
        assert!(least.len() > 10 && least.is_subset(&has) && has.is_subset(&most), "client {index}");
    }
}

#[test]
fn after_travel_each_of_many_clients_has_a_placed_actors_values_before_it_begins_play() {
    switch_on(&["beacons are lit"]);
    let lit = || floor().with(start("", xyz(0.0, 0.0, 0.0))).with(Placement::of_class("Lighthouse"));
    let lighthouse = |classes: &mut Classes| {
        classes.variant("Lighthouse", "Beacon").replicates(|net| net.is_always_relevant = true);
    };
    let mut party =
        Party::host(move || beacons().with_module(("Lit", lighthouse)).with_map("Lit", lit), "Flat?MaxPlayers=40");
    (0..36).for_each(|index| party.dial(&format!("?name={index}")));
    party.run_until(|party| party.clients.iter().all(|client| is_playing(client)));
    for frames in 0..2 {
        party.run(frames);
        party.travel("Lit");
        assert_eq!(notes(), ["1"; 37]);
    }
}
