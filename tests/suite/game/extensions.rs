//! A game's own predicted movement, and characters that pass through each other.

use serde::{Deserialize, Serialize};

use super::{stage::*, wire::*};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Sprint {
    stamina: f32,
}

impl MovementExtension for Sprint {
    type Input = bool;

    fn step(&mut self, is_held: &mut bool, step: &mut MoveStep, _: &mut World, _: PawnId) {
        if *is_held && self.stamina > 0.0 {
            (self.stamina, step.speed_scale) = (self.stamina - step.seconds, 1.5);
        }
    }
}

/// A movement mode of its own: straight through the air, for a quarter of a second.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Dash {
    seconds_left: f32,
}

impl MovementExtension for Dash {
    type Input = bool;

    fn step(&mut self, is_pressed: &mut bool, step: &mut MoveStep, _: &mut World, _: PawnId) {
        if std::mem::take(is_pressed) {
            (self.seconds_left, step.mode) = (0.25, MovementMode::Custom);
            note(if step.is_replay { "replayed" } else { "dashed" });
        }
        if step.mode == MovementMode::Custom {
            self.seconds_left -= step.seconds;
            match self.seconds_left > 0.0 {
                true => step.forced_velocity = Some(Vec3::new(0.0, 4.0, 16.0)),
                false => (step.mode, step.velocity) = (MovementMode::Falling, Vec3::ZERO),
            }
        }
    }
}

struct Wave;
impl SpecialMove for Wave {}

fn athletes() -> Project {
    project(|classes| {
        let class = classes.variant("Athlete", "Character").special_move("Wave", Wave);
        class.movement_extension("sprint", Sprint { stamina: 1.0 }).movement_extension("dash", Dash::default());
        classes.variant("Track", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Athlete"));
    })
}

fn walk(party: &mut Party, inputs: &[Vec3], frames: usize) {
    for _ in 0..frames {
        party
            .clients
            .iter_mut()
            .zip(inputs)
            .for_each(|(client, &input)| client.pawn().add_movement_input(client, input));
        party.run(1);
    }
}

fn corrections(client: &Game) -> u32 {
    client.pawn().movement(client).unwrap().corrections()
}

fn hold_sprint(game: &mut Game) {
    *game.pawn().extension_input::<Sprint>(game).unwrap() = true;
}

fn press_dash(game: &mut Game) {
    *game.pawn().extension_input::<Dash>(game).unwrap() = true;
}

#[test]
fn a_sprint_and_a_dash_are_predicted_over_a_bad_link_beside_a_special_move() {
    let mut party = Party::host(athletes, "Flat?game=Track").over(bad_link()).with(2);
    let (before, speed) =
        (corrections(&party.clients[0]), |game: &Game| game.pawn().movement(game).unwrap().velocity().length());
    let owner = &mut party.clients[0];
    owner.player().do_special_move(owner, "Wave", false).unwrap();
    hold_sprint(owner);
    walk(&mut party, &[Vec3::Z], 30);
    assert!((speed(&party.clients[0]) - 9.0).abs() < 0.01);
    walk(&mut party, &[Vec3::Z], 60);
    assert!((speed(&party.clients[0]) - 6.0).abs() < 0.01, "its stamina is spent");

    let start = party.clients[0].place();
    press_dash(&mut party.clients[0]);
    party.run(14);
    assert_at(party.clients[0].place() - start, [0.0, 0.93, 3.73], 0.1);
    party.run(150);
    let pawn = party.controller(0).pawn(&party.server).unwrap();
    assert_at(party.server.position(pawn).unwrap(), party.clients[0].place().into(), 0.005);
    assert_eq!((corrections(&party.clients[0]), pawn.special_move(&party.server)), (before, Some("Wave")));
    assert_eq!(notes(), ["dashed"; 2], "once on the owner, and once on the server");
    let watcher = &party.clients[1];
    let mut seen =
        watcher.actors_of_class("Athlete").filter_map(|one| PawnId::of(watcher, one)?.extension::<Sprint>(watcher));
    assert!(seen.any(|sprint| sprint.stamina <= 0.0));
}

#[test]
fn the_servers_state_overrules_the_owners_and_later_steps_are_replayed_on_it() {
    let mut party = Party::host(athletes, "Flat?game=Track").over(slow_link()).with(1);
    let pawn = party.controller(0).pawn(&party.server).unwrap();
    let stamina = |game: &Game| game.pawn().extension::<Sprint>(game).unwrap().stamina;
    // It stands still, so only the state tells the two apart.
    pawn.extension_mut::<Sprint>(&mut party.server).unwrap().stamina = 5.0;
    party.run(3);
    hold_sprint(&mut party.clients[0]);
    press_dash(&mut party.clients[0]);
    party.run(30);
    assert!((stamina(&party.clients[0]) - 4.5).abs() < 0.01, "{}", stamina(&party.clients[0]));
    assert!(notes().contains(&"replayed".into()));

    let owner = &mut party.clients[0];
    owner.pawn().extension_mut::<Sprint>(owner).unwrap().stamina = 100.0;
    party.run(60);
    assert!((stamina(&party.clients[0]) - 3.5).abs() < 0.01, "a cheat gains nothing");
}

#[test]
fn an_extension_moves_a_character_that_plays_alone() {
    let mut game = Game::new(athletes(), "Flat?game=Track");
    hold_sprint(&mut game);
    game.walk(Vec3::Z, 60);
    assert!((game.place().z - 7.7).abs() < 0.15, "{}", game.place());
}

#[test]
fn team_mates_pass_through_each_other_without_a_correction_and_others_bump() {
    const RED: Channels = Channels(1 << 8);
    for is_team in [true, false] {
        let teams = move || {
            project(move |classes| {
                classes.variant("Mate", "Character").defaults(move |own: &mut CharacterMovement| {
                    own.passes_through = if is_team { RED } else { Channels::NONE };
                });
                classes.variant("Team", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Mate"));
            })
        };
        let mut link = LinkConditions::default();
        link.lag = 0.12;
        let mut party = Party::host(teams, "Flat?game=Team").over(link).with(2);
        for machine in party.machines_mut() {
            for mate in machine.actors_of_class("Mate").collect::<Vec<_>>() {
                PawnId::of(machine, mate).unwrap().movement_mut(machine).unwrap().channels = Channels::PAWN | RED;
            }
        }
        let (way, before) =
            (party.clients[1].place() - party.clients[0].place(), party.clients.iter().map(corrections).sum::<u32>());
        walk(&mut party, &[way.normalize(), -way.normalize()], (way.length() * 5.0) as usize + 20);
        party.run(40);
        let has_passed = (party.clients[1].place() - party.clients[0].place()).dot(way) < 0.0;
        assert_eq!((has_passed, party.clients.iter().map(corrections).sum::<u32>() == before), (is_team, is_team));
    }
}
