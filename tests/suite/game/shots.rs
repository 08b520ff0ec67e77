//! The server's clock, pings, and shots that are judged as their shooter saw them.

use super::{stage::*, wire::*};

const FIRE: Rpc<(Shot, bool)> = Rpc::server("fire");

#[derive(Clone, Default)]
struct Gunner {
    /// On the server: whether each shot hit a pawn on the client, and here.
    verdicts: Vec<(bool, bool)>,
}
impl Actor for Gunner {}
impl Pawn for Gunner {}

fn query(shooter: ActorId) -> Query {
    Query::default().ignoring(shooter)
}

fn is_body(world: &World, impact: Option<Impact>) -> bool {
    impact.is_some_and(|impact| world.component::<HitShape>(impact.component).is_ok())
}

fn range() -> Project {
    project(|classes| {
        classes
            .pawn::<Gunner>("Gunner", "Character")
            .set("walk_speed", 4.0)
            .component(HitShape::new(Shape::capsule(0.3, 1.4)), xyz(0.0, 0.7, 0.0))
            .component(HitShape::new(Shape::sphere(0.15)), xyz(0.0, 1.6, 0.0))
            .rpc(FIRE, |this, (shot, has_hit)| {
                let impact = this.world.confirm_shot(&shot, query(this.id()));
                let verdict = (has_hit, is_body(this.world, impact));
                this.verdicts.push(verdict);
            });
        classes.variant("Range", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Gunner"));
    })
}

fn link(lag: f32, loss: f32) -> LinkConditions {
    let mut link = LinkConditions::default();
    (link.lag, link.loss, link.jitter) = (lag, loss, 0.01);
    link
}

fn trace(shooter: &mut Game, offset: Vec3) -> (Shot, bool) {
    let own = shooter.pawn().actor();
    let target = shooter.position(shooter.actors_of_class("Gunner").find(|&other| other != own).unwrap()).unwrap();
    let eye = shooter.place() + Vec3::Y * 1.6;
    let (shot, impact) = shooter.trace_shot(eye, eye + (target + offset - eye) * 2.0, query(own));
    (shot, is_body(shooter, impact))
}

fn send(shooter: &mut Game, shot: (Shot, bool)) {
    let pawn = shooter.pawn();
    shooter.call_rpc(pawn, FIRE, shot).unwrap();
}

fn verdicts(party: &mut Party) -> Vec<(bool, bool)> {
    party.run(90);
    let pawn = party.controller(0).pawn(&party.server).unwrap();
    std::mem::take(&mut party.server.actor_mut::<Gunner>(pawn.actor()).unwrap().verdicts)
}

#[test]
fn what_hit_a_strafing_player_on_the_client_hits_on_the_server_at_150_ms_and_5_percent_loss() {
    let mut party = Party::host(range, "Flat?game=Range").over(link(0.15, 0.05)).with(2);
    let (mut random, mut strafe) = (fastrand::Rng::with_seed(3), Vec3::Z);
    for frame in 0..6000 {
        let target = &mut party.clients[1];
        if random.f32() < 0.03 || target.place().dot(strafe) > 6.0 {
            strafe = -strafe;
        }
        target.pawn().add_movement_input(target, strafe);
        if frame % 3 == 0 {
            // All over the body and the head, their edges, and beside them.
            let shot = trace(&mut party.clients[0], Vec3::new(0.0, random.f32() * 1.9, random.f32() * 0.8 - 0.4));
            send(&mut party.clients[0], shot);
        }
        party.run(1);
    }
    let verdicts = verdicts(&mut party);
    let count = |verdict| verdicts.iter().filter(|&&own| own == verdict).count();
    let (agreed, denied) = (count((true, true)), count((true, false)));
    println!("the server agreed with {agreed} of {} hits", agreed + denied);
    assert!(
        agreed > 1000 && denied * 100 <= agreed + denied && count((false, false)) > 500 && count((false, true)) == 0
    );
}

#[test]
fn a_shot_is_denied_past_the_limit_behind_a_wall_and_where_the_target_never_was() {
    let mut party = Party::host(range, "Flat?game=Range").over(link(0.1, 0.0)).with(2);
    let (middle, target) = (Vec3::Y * 0.7, party.controller(1).pawn(&party.server).unwrap());
    for (frames_held, is_hit) in [(10, true), (45, false)] {
        let shot = trace(&mut party.clients[0], middle);
        let moved = party.server.position(target).unwrap() + Vec3::Z * 4.0;
        party.server.set_translation(target, moved).unwrap();
        party.run(frames_held);
        send(&mut party.clients[0], shot);
        assert_eq!(verdicts(&mut party), [(true, is_hit)]);
    }

    // A cheat pulls the target's shapes to where it aims.
    let cheat = &mut party.clients[0];
    let other = cheat.actors_of_class("Gunner").find(|&other| other != cheat.pawn().actor()).unwrap();
    let body = cheat.find_component::<HitShape>(other).unwrap();
    for (lift, is_hit) in [(1.0, false), (0.0, true)] {
        party.clients[0].set_translation(body, middle + Vec3::Y * lift).unwrap();
        let shot = trace(&mut party.clients[0], middle + Vec3::Y * lift * 1.4);
        send(&mut party.clients[0], shot);
        assert_eq!(verdicts(&mut party), [(true, is_hit)]);
    }

    let between = party.clients[0].place().midpoint(party.server.position(target).unwrap());
    let wall = Spawn::component(Collider::solid(Shape::cuboid(Vec3::new(1.0, 9.0, 1.0))));
    party.server.spawn(wall.at(Transform::from_translation(between))).unwrap();
    let shot = trace(&mut party.clients[0], middle);
    send(&mut party.clients[0], shot);
    assert_eq!(verdicts(&mut party), [(true, false)]);
}

#[test]
fn clients_know_the_servers_time_and_each_others_pings_and_notice_a_stall() {
    let mut party = Party::host(plain, "Flat?listen");
    party.run(600);
    let mut party = party.over(link(0.2, 0.05)).with(1).over(link(0.05, 0.0)).with(1);
    party.run(300);
    for client in &party.clients {
        assert!((client.server_time() - party.server.time()).abs() < 0.04 && client.time() < party.server.time() - 9.0);
        let states = client.game_state().unwrap().player_states(client);
        let ping = |name: &str| {
            states.iter().filter_map(|state| state.get(client)).find(|state| state.name == name).unwrap().ping
        };
        assert!((200..280).contains(&ping("0")) && (50..120).contains(&ping("1")) && ping("Player 1") == 0);
    }
    let is_stalled = |party: &Party| party.clients[0].net_stats(None).unwrap().is_stalled();
    assert!(!is_stalled(&party));
    party.clients[0].run(90);
    assert!(is_stalled(&party));
    party.run(30);
    assert!(!is_stalled(&party));
}
