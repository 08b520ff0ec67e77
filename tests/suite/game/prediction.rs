//! A character that its owner predicts, the server decides, and others see smoothed.

use proscenium::animation::Animator;

use super::{special_moves::acrobats, stage::*, wire::*};

#[derive(Clone, Default)]
struct Ferry(f32);
impl Actor for Ferry {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if this.world.has_authority(this.id()) {
            this.0 += seconds;
            this.set_transform(xyz(3.0 * (this.0 * 0.7).sin(), 0.1, -12.0));
        }
    }
}

fn course() -> Project {
    let ferry = ("Ferry", |classes: &mut Classes| {
        _ = classes.actor::<Ferry>("Ferry", "Actor").replicates(|net| net.has_movement = true)
    });
    let map = || {
        let deck = Placement::of_class("Ferry")
            .at(xyz(0.0, 0.1, -12.0))
            .with_collider(Collider::solid(Shape::cuboid(Vec3::new(30.0, 0.2, 14.0))));
        let map = floor().with(start("", xyz(0.0, 0.0, 0.0))).with(start("", xyz(0.0, 0.0, 40.0))).with(deck);
        map.with(block([4.0, 0.0, -3.0], [6.0, 0.3, 9.0])).with(block([9.0, 0.0, -3.0], [10.0, 3.0, 9.0]))
    };
    acrobats().with_module(ferry).with_map("Course", map)
}

fn on_course(link: LinkConditions) -> Party {
    let mut party = Party::host(course, "Course").over(link).with(2);
    party.clients.sort_by_key(|client| client.place().z as i32);
    party
}

fn walk(party: &mut Party, input: Vec3, frames: usize) {
    for _ in 0..frames {
        let owner = &mut party.clients[0];
        owner.pawn().add_movement_input(owner, input);
        party.run(1);
    }
}

fn corrections(party: &Party) -> u32 {
    party.clients[0].pawn().movement(&party.clients[0]).unwrap().corrections()
}

/// The first client's pawn, on the server, on itself and on the other.
fn pawns(party: &Party) -> Vec<PawnId> {
    let index =
        name_of(&party.clients[0], party.clients[0].player().player_state(&party.clients[0])).unwrap().parse().unwrap();
    party.machines().map(|machine| pawn_of(machine, index)).collect()
}

fn places(party: &Party) -> Vec<Vec3> {
    party.machines().zip(pawns(party)).map(|(machine, pawn)| machine.position(pawn).unwrap()).collect()
}

fn assert_agreed(party: &Party) {
    places(party).iter().for_each(|&place| assert_at(place, places(party)[0].into(), 0.005));
}

// CHAR-2, CHAR-5, CHAR-7
#[test]
fn the_owner_moves_at_once_and_is_never_corrected_for_steps_walls_jumps_or_root_motion() {
    for link in [LinkConditions::default(), bad_link()] {
        let mut party = on_course(link);
        walk(&mut party, Vec3::X, 1);
        assert!(places(&party)[1].x > 0.0 && places(&party)[0].x == 0.0);
        walk(&mut party, Vec3::new(1.0, 0.0, 0.3), 120);
        let owner = &mut party.clients[0];
        owner.pawn().movement_mut(owner).unwrap().jump();
        walk(&mut party, Vec3::NEG_X, 70);
        switch_on(&["chains"]);
        let owner = &mut party.clients[0];
        (0..2).for_each(|_| _ = owner.player().do_special_move(owner, "Roll", false).unwrap());
        walk(&mut party, Vec3::NEG_X, 60);
        party.run(240);
        assert!(
            corrections(&party) == 0 && places(&party)[0].x < -4.0,
            "{} at {:?}",
            corrections(&party),
            places(&party)
        );
        assert_agreed(&party);
    }
}

// CHAR-5
#[test]
fn walking_onto_over_and_off_a_moving_floor_causes_no_correction() {
    for link in [LinkConditions::default(), slow_link()] {
        let mut party = on_course(link);
        walk(&mut party, Vec3::NEG_Z, 110);
        walk(&mut party, Vec3::X, 40);
        let owner = &mut party.clients[0];
        owner.pawn().movement_mut(owner).unwrap().jump();
        walk(&mut party, Vec3::NEG_X, 60);
        party.run(100);
        let aboard = party
            .machines()
            .zip(places(&party))
            .map(|(machine, place)| place - machine.position(machine.first("Ferry")).unwrap());
        let aboard: Vec<_> = aboard.collect();
        aboard.iter().for_each(|&place| assert_at(place, aboard[0].with_y(0.1).into(), 0.021));
        walk(&mut party, Vec3::Z, 130);
        party.run(60);
        assert_eq!(corrections(&party), 0);
        assert_agreed(&party);
    }
}

// CHAR-5
#[test]
fn boarding_a_moving_floor_gains_no_more_than_the_floors_own_motion() {
    let end_of_walk = |jump: Vec3| {
        let mut party = on_course(LinkConditions::default());
        while places(&party)[1].z > -4.7 {
            walk(&mut party, Vec3::NEG_Z, 1);
        }
        let (pawn, place) = (party.clients[0].pawn(), party.clients[0].place());
        party.clients[0].set_translation(pawn, place + jump).unwrap();
        walk(&mut party, Vec3::NEG_Z, 20);
        party.run(120);
        places(&party)[0] - party.server.position(party.server.first("Ferry")).unwrap()
    };
    let honest = end_of_walk(Vec3::ZERO);
    for jump in [Vec3::NEG_Z * 0.8, Vec3::NEG_Z * 0.3, Vec3::new(0.9, 0.0, -0.3)] {
        let gain = end_of_walk(jump) - honest;
        assert!(gain.z.abs() < 0.05 && gain.x.abs() < 0.5, "{jump} gains {gain}");
    }
}

// CHAR-5
#[test]
fn a_corrected_owner_takes_the_servers_state_and_replays_its_later_moves() {
    let mut party = on_course(slow_link());
    walk(&mut party, Vec3::NEG_X, 60);
    let (pawn, before) = (pawns(&party)[0], places(&party));
    party.server.set_translation(pawn, before[0] + Vec3::Z * 2.0).unwrap();
    walk(&mut party, Vec3::NEG_X, 30);
    assert_at(places(&party)[1], [before[1].x - 3.0, 0.0, 2.0], 0.01);
    assert!(corrections(&party) > 0);
    pawn.set_movement_mode(&mut party.server, MovementMode::Flying);
    walk(&mut party, Vec3::Y, 60);
    party.run(60);
    assert!(places(&party)[0].y > 4.0);
    assert_agreed(&party);
}

// CHAR-5
#[test]
fn no_speed_clock_or_teleport_cheat_gains_ground_and_silence_does_not_hold_one_up() {
    let cheats: [fn(&mut Game); 3] = [
        |owner| owner.pawn().movement_mut(owner).unwrap().walk_speed = 60.0,
        |owner| owner.walk(Vec3::NEG_X, 3),
        |owner| {
            let (pawn, place) = (owner.pawn(), owner.place());
            owner.set_translation(pawn, place - Vec3::X).unwrap();
        },
    ];
    for (cheat, most) in cheats.into_iter().zip([30.0, 30.0 + 6.0 * 0.8, 30.0]) {
        let mut party = on_course(LinkConditions::default());
        for _ in 0..300 {
            cheat(&mut party.clients[0]);
            walk(&mut party, Vec3::NEG_X, 1);
        }
        assert!((20.0..most).contains(&-places(&party)[0].x) && corrections(&party) > 0, "{:?}", places(&party));
    }
    let mut party = on_course(LinkConditions::default());
    let owner = &mut party.clients[0];
    owner.pawn().movement_mut(owner).unwrap().jump();
    party.run(20);
    party.server.run(30);
    assert!(places(&party)[0].y > 0.5);
    party.server.run(90);
    assert!(places(&party)[0].y < 0.01);
}

// CHAR-6
#[test]
fn others_extrapolate_and_their_capsule_snaps_while_the_mesh_glides() {
    let mut party = on_course(LinkConditions::default());
    walk(&mut party, Vec3::NEG_X, 60);
    let (copy, before) = (pawns(&party)[2], places(&party)[2]);
    party.clients[1].run(6);
    assert_at(places(&party)[2] - before, [-0.6, 0.0, 0.0], 0.02);

    party.run(60);
    let (pawn, rest) = (pawns(&party)[0], places(&party)[0]);
    party.server.set_translation(pawn, rest + Vec3::Z).unwrap();
    party.run_until(|party| places(party)[2].z > 0.5);
    let mesh = party.clients[1].find_component::<Animator>(copy.actor()).unwrap();
    assert!(places(&party)[2].z > 0.99 && party.clients[1].position(mesh).unwrap().z < 0.4);
    party.run(60);
    assert_at(party.clients[1].position(mesh).unwrap(), places(&party)[2].into(), 1e-3);
}
