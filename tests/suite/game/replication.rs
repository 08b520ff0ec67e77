//! Properties, relevancy, calls and movement, from a server to its clients.

use proscenium::animation::{Animator, Playback};

use super::{stage::*, wire::*};

#[derive(Clone, Default)]
pub struct Beacon {
    pub count: u32,
    secret: u32,
    public: u32,
    first: u32,
    level: Rounded<10>,
    friend: ActorId,
    pub calls: Vec<u32>,
    count_at_beginning: u32,
    changes: u32,
}

impl Actor for Beacon {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        this.count_at_beginning = this.count;
    }
}

pub const UP: Rpc<u32> = Rpc::server("up").validated(|&number| number != 666);
pub const TEXT: Rpc<String> = Rpc::server("text");
const DOWN: Rpc<u32> = Rpc::client("down");
const ALL: Rpc<u32> = Rpc::multicast("all");
const MAYBE: Rpc<u32> = Rpc::multicast("maybe").unreliable();
const BLAST: Rpc<()> = Rpc::multicast("blast").unreliable();
const BULK: Rpc<Vec<u8>> = Rpc::multicast("bulk").unreliable();
const POINT: Rpc<ActorId> = Rpc::client("point");

pub fn beacons() -> Project {
    let register = |classes: &mut Classes| {
        let class = classes
            .actor::<Beacon>("Beacon", "Actor")
            .replicates(|net| (net.cull_distance, net.has_movement) = (30.0, true))
            .replicated("count", |own: &mut Beacon| &mut own.count)
            .on_rep("count", |this| this.changes += 1)
            .replicated_when(Condition::OwnerOnly, "secret", |own: &mut Beacon| &mut own.secret)
            .replicated_when(Condition::SkipOwner, "public", |own: &mut Beacon| &mut own.public)
            .replicated_when(Condition::InitialOnly, "first", |own: &mut Beacon| &mut own.first)
            .replicated("level", |own: &mut Beacon| &mut own.level)
            .replicated("friend", |own: &mut Beacon| &mut own.friend)
            .rpc(TEXT, |_, _| {})
            .rpc(BLAST, |this, ()| note(format!("{} at {}", this.count, this.world.position(this.id()).unwrap().x)))
            .rpc(BULK, |this, bytes| this.calls.push(bytes.len() as u32))
            .rpc(POINT, |this, actor| this.friend = actor);
        [UP, DOWN, ALL, MAYBE]
            .into_iter()
            .fold(class, |class, rpc| class.rpc(rpc, |this, number| this.calls.push(number)));
        classes.variant("Everywhere", "Beacon").replicates(|net| net.is_always_relevant = true);
        classes.variant("Urgent", "Beacon").replicates(|net| net.priority = 50.0);
        classes.variant("Private", "Beacon").replicates(|net| net.is_owner_only = true);
        classes
            .variant("Ball", "Beacon")
            .component(Collider::simulated(Shape::cuboid(Vec3::ONE), 1.0), Transform::IDENTITY);
    };
    let beacon = || Placement::of_class("Beacon").at(xyz(0.0, 0.0, 5.0));
    project(register)
        .with_map("Placed", move || {
            floor().with(beacon()).with(beacon()).with(prop(1.0)).with_sublevel(Sublevel::new("Wing"))
        })
        .with_map("Wing", || Map::default().with(Placement::of_class("Everywhere")))
}

pub fn beacon(world: &mut World, actor: ActorId) -> &mut Beacon {
    world.actor_mut(actor).unwrap()
}

fn only(game: &mut Game) -> &mut Beacon {
    let actor = game.first("Beacon");
    beacon(game, actor)
}

pub fn owned_beacon(party: &mut Party, client: usize) -> ActorId {
    let owner = party.controller(client).pawn(&party.server).unwrap();
    let actor = party.server.spawn_class(SpawnClass::new("Beacon").at(xyz(14.0, 0.0, 9.0)).owned_by(owner)).unwrap();
    party.run_until(|party| party.clients.iter().all(|client| client.count("Beacon") == 1));
    actor
}

// NET-1, NET-2, LOGIN-3, LOGIN-7, HUD-3
#[test]
fn each_machine_has_its_mode_its_roles_and_only_its_share_of_the_cast() {
    for (url, mode, hosts) in [("Flat", NetMode::DedicatedServer, 0), ("Flat?listen", NetMode::ListenServer, 1)] {
        let mut party = Party::host(plain, url).with(2);
        party.server.make("Bot");
        party.run(10);
        let cast = |game: &Game| {
            ["Rules", "GameSession", "NetworkManager", "GameState", "Badge", "Pilot", "Bot", "Hud"]
                .map(|class| game.count(class))
        };
        assert_eq!((party.server.net_mode(), party.server.local_players().len()), (mode, hosts));
        assert_eq!(
            (cast(&party.server), cast(&party.clients[1])),
            ([1, 1, 1, 1, 3 + hosts, 2 + hosts, 1, hosts], [0, 0, 0, 1, 3 + hosts, 1, 0, 1])
        );
        let roles: Vec<_> = party.machines().map(|machine| machine.role(pawn_of(machine, 0))).collect();
        assert_eq!(roles, [Role::Authority, Role::AutonomousProxy, Role::SimulatedProxy]);
        let (controller, server) = (party.controller(0), &party.server);
        assert_eq!(server.owning_connection(pawn_of(server, 0)).map(Player::Remote), controller.player(server));
        let client = &mut party.clients[0];
        let (own, other) = (client.player(), pawn_of(client, 1));
        assert!(!own.possess(client, other) && client.net_mode() == NetMode::Client);

        let taken = pawn_of(&party.server, 1);
        controller.possess(&mut party.server, taken);
        party.run(10);
        let client = &mut party.clients[0];
        assert_eq!((client.pawn(), client.role(other)), (other, Role::AutonomousProxy));
        assert!(party.clients[1].player().pawn(&party.clients[1]).is_none());
    }
    assert_eq!(Game::new(plain(), "").net_mode(), NetMode::Standalone);
}

// NET-3
#[test]
fn properties_converge_over_a_bad_link_under_their_conditions() {
    let mut party = Party::host(beacons, "Flat").over(bad_link()).with(2);
    let owner = party.controller(0);
    let first = |own: &mut Beacon| (own.count, own.first) = (7, 1);
    let actor = party.server.spawn_class(SpawnClass::new("Everywhere").owned_by(owner).with(first)).unwrap();
    party.run_until(|party| party.clients.iter().all(|client| client.count("Beacon") == 1));
    let mut seen = 0;
    for step in 8..200 {
        let own = beacon(&mut party.server, actor);
        (own.count, own.secret, own.public, own.first, own.level) =
            (step, step, step, step, Rounded(step as f32 / 7.0));
        party.run(1);
        assert!(std::mem::replace(&mut seen, only(&mut party.clients[0]).count) <= seen);
    }
    party.run(120);
    let values = |own: &mut Beacon| [own.count, own.secret, own.public, own.first, own.count_at_beginning];
    assert_eq!(
        [0, 1].map(|client| values(only(&mut party.clients[client]))),
        [[199, 199, 0, 1, 7], [199, 0, 199, 1, 7]]
    );
    let client = &mut party.clients[1];
    assert!((20..150).contains(&only(client).changes) && only(client).level.0 == 28.4);

    let copy = client.first("Beacon");
    only(client).count = 5;
    assert!(!client.destroy(copy));
    party.server.set_owner(actor, None).unwrap();
    party.run(120);
    assert_eq!((beacon(&mut party.server, actor).count, only(&mut party.clients[0]).public), (199, 199));
    party.server.destroy(actor);
    party.run_until(|party| party.clients.iter().all(|client| client.count("Beacon") == 0));
}

// NET-3, NET-4
#[test]
fn only_relevant_actors_are_sent_and_a_reference_follows_one_that_comes_and_goes() {
    let mut party = Party::host(beacons, "Flat").with(2);
    let (owner, far) = (party.controller(0), xyz(0.0, 0.0, 500.0));
    let spawns = [
        SpawnClass::new("Everywhere").at(far),
        SpawnClass::new("Beacon").at(far),
        SpawnClass::new("Private").owned_by(owner),
        SpawnClass::new("Urgent").at(far).owned_by(owner),
    ];
    let [holder, wanderer, ..] = spawns.map(|spawn| party.server.spawn_class(spawn).unwrap());
    beacon(&mut party.server, holder).friend = wanderer;
    for (z, is_near) in [(500.0, false), (0.0, true), (500.0, false), (1.0, true)] {
        party.server.set_translation(wanderer, Vec3::new(14.0, 0.0, z)).unwrap();
        party.run(10);
        assert_eq!([0, 1].map(|client| party.clients[client].count("Beacon") - usize::from(is_near)), [3, 1]);
        let client = &mut party.clients[1];
        let holder = client.first("Everywhere");
        let friend = beacon(client, holder).friend;
        assert_eq!(client.position(friend).ok(), is_near.then_some(Vec3::new(14.0, 0.0, z)));
    }
}

// NET-3, NET-6, LOAD-9
#[test]
fn a_late_joiner_gets_placed_actors_as_they_are_now_and_no_past_call() {
    let mut party = Party::host(beacons, "Placed").over(bad_link());
    let placed: Vec<_> = party.server.actors_of_class("Beacon").collect();
    party.server.destroy(placed[0]);
    let prop = party.server.first("Prop");
    (beacon(&mut party.server, placed[1]).count, beacon(&mut party.server, placed[1]).friend) = (9, prop);
    party.server.call_rpc(placed[1], ALL, 1).unwrap();
    let client = &mut party.with(1).clients[0];
    let (count, prop, own) = (client.count("Beacon"), client.first("Prop"), only(client));
    assert_eq!((count, own.count_at_beginning, own.calls.len(), own.friend), (1, 9, 0, prop));
}

// NET-5
#[test]
fn each_kind_of_call_runs_where_it_should() {
    let mut party = Party::host(beacons, "Flat").with(2);
    let actor = owned_beacon(&mut party, 0);
    // From the server, the owner and the other: on which of the three it runs.
    for (rpc, expected) in [(UP, ["S", "S", ""]), (DOWN, ["O", "O", "X"]), (ALL, ["SOX", "O", "X"])] {
        for (caller, expected) in expected.into_iter().enumerate() {
            let machine = party.machines_mut().nth(caller).unwrap();
            let own = machine.first("Beacon");
            assert_eq!(machine.call_rpc(own, rpc, 1).is_ok(), !expected.is_empty());
            party.run(6);
            let ran = party
                .machines_mut()
                .zip(["S", "O", "X"])
                .map(|(machine, name)| name.repeat(std::mem::take(&mut only(machine).calls).len()));
            assert_eq!(ran.collect::<String>(), expected, "{} from machine {caller}", rpc.name());
        }
    }
    // A call can name an actor that the client has not been sent yet.
    let new = party.server.make("Everywhere");
    party.server.call_rpc(actor, POINT, new).unwrap();
    party.run(4);
    let client = &mut party.clients[0];
    let (own, friend) = (client.first("Beacon"), only(client).friend);
    assert!(client.is_a(friend, "Everywhere"));

    // The client still takes it for its own.
    client.call_rpc(own, UP, 2).unwrap();
    client.run(1);
    party.server.set_owner(actor, None).unwrap();
    party.server.call_rpc(actor, DOWN, 3).unwrap();
    party.run(6);
    assert_eq!(beacon(&mut party.server, actor).calls, [3]);
}

// NET-6
#[test]
fn reliable_calls_arrive_once_and_in_order_and_unreliable_ones_may_not() {
    let mut party = Party::host(beacons, "Flat").over(bad_link()).with(1);
    let (actor, copy) = (owned_beacon(&mut party, 0), party.clients[0].first("Beacon"));
    for number in 0..200 {
        party.server.call_rpc(actor, DOWN, number).and(party.clients[0].call_rpc(copy, UP, number)).unwrap();
        party.server.call_rpc(actor, MAYBE, 1000 + number).unwrap();
        party.run(1);
    }
    party.run(200);
    for (machine, arrived) in party.machines_mut().zip([200..201, 100..195]) {
        let (reliable, unreliable): (Vec<u32>, Vec<u32>) =
            only(machine).calls.iter().partition(|&&number| number < 1000);
        assert!(reliable.into_iter().eq(0..200) && arrived.contains(&unreliable.len()), "{}", unreliable.len());
    }
}

// NET-7
#[test]
fn movement_is_smoothed_attachment_replicates_and_only_the_server_simulates() {
    let mut party = Party::host(beacons, "Flat").with(1);
    let [ball, rider] = [("Ball", 9.0), ("Everywhere", 0.0)]
        .map(|(class, y)| party.server.spawn_class(SpawnClass::new(class).at(xyz(14.0, y, 9.0))).unwrap());
    party.run(20);
    let [ball_copy, rider_copy] = ["Ball", "Everywhere"].map(|class| party.clients[0].first(class));
    let mut last = party.clients[0].position(ball_copy).unwrap().y;
    for _ in 0..40 {
        party.run(1);
        let now = party.clients[0].position(ball_copy).unwrap().y;
        assert!(
            (0.005..0.2).contains(&(std::mem::replace(&mut last, now) - now)),
            "it moves in every frame, though updates come in every other"
        );
    }
    party.server.attach(rider, ball).and(party.server.set_transform(rider, xyz(0.0, 2.0, 0.0))).unwrap();
    party.run(300);
    let client = &mut party.clients[0];
    assert!(
        client.body_velocity(ball_copy).is_err()
            && client.parent(rider_copy).and_then(|parent| client.actor_of(parent)) == Some(ball_copy)
    );
    assert_at(client.position(rider_copy).unwrap(), party.server.position(rider).unwrap().into(), 0.003);
}

// NET-7
#[test]
fn an_actor_on_a_node_follows_the_clients_own_pose() {
    let model = crate::animation::waving_model();
    let wave = |world: &mut World, carrier| {
        let animator = world.add_model(carrier, &model, xyz(0.0, 1.0, 0.0)).unwrap();
        world.component_mut::<Animator>(animator).unwrap().play(Playback::looping(&model.clips[0])).unwrap();
        animator
    };
    for is_direct in [true, false] {
        let mut party = Party::host(beacons, "Flat").over(slow_link()).with(1);
        let [carrier, gun] = ["Urgent", "Everywhere"]
            .map(|class| party.server.spawn_class(SpawnClass::new(class).at(xyz(14.0, 0.0, 9.0))).unwrap());
        let (server, grip) = (&mut party.server, xyz(0.0, 0.0, 0.25));
        let animator = wave(server, carrier);
        if is_direct {
            server.attach_to_node(gun, animator, 0).and(server.set_transform(gun, grip)).unwrap();
        } else {
            let holster = server.add_component(carrier, SceneComponent, grip).unwrap();
            server.attach_to_node(holster, animator, 0).and(server.attach(gun, holster)).unwrap();
            server.set_transform(gun, Transform::IDENTITY).unwrap();
        }
        party.run(40);

        // The client adds its model late, so its clip is at another time than the server's.
        let [carrier, gun] = ["Urgent", "Everywhere"].map(|class| party.clients[0].first(class));
        let animator = wave(&mut party.clients[0], carrier);
        for _ in 0..70 {
            party.run(1);
            let client = &party.clients[0];
            let model_from_hand = client.component::<Animator>(animator).unwrap().model_from_node(0).unwrap();
            let hand = (client.world_transform(animator).unwrap() * model_from_hand).transform_point3(grip.translation);
            assert_at(client.position(gun).unwrap(), hand.into(), 0.002);
        }
    }
}

// NET-10
#[test]
fn an_actors_last_values_and_unreliable_calls_arrive_before_its_destruction() {
    for (link, frames) in
        [(LinkConditions::default(), 0), (LinkConditions::default(), 9), (bad_link(), 90), (bad_link(), 1)]
    {
        let mut party = Party::host(beacons, "Flat").over(link).with(1);
        let rocket = party.server.spawn_class(SpawnClass::new("Everywhere")).unwrap();
        party.run(frames);
        party.server.set_translation(rocket, Vec3::X * 3.0).unwrap();
        beacon(&mut party.server, rocket).count = 7;
        party.server.call_rpc(rocket, BLAST, ()).unwrap();
        party.server.destroy(rocket);
        party.run(180);
        assert_eq!((notes(), party.clients[0].count("Beacon")), (vec!["7 at 3".to_owned(); 2], 0));
    }
}

// NET-10
#[test]
fn a_slow_client_gets_an_unreliable_call_before_a_later_destruction() {
    let mut party = Party::host(beacons, "Flat").with(1);
    let rocket = party.server.make("Everywhere");
    party.run(10);
    party.server.call_rpc(rocket, BLAST, ()).unwrap();
    party.server.run(4);
    party.server.destroy(rocket);
    party.server.run(4);
    party.run(1);
    assert_eq!(notes().len(), 2);
}

// NET-6
#[test]
fn a_long_unreliable_call_arrives_or_is_refused() {
    let mut party = Party::host(beacons, "Flat").with(1);
    let actor = party.server.make("Everywhere");
    let refused = party.server.call_rpc(actor, BULK, vec![0; 60_001]);
    assert!(matches!(refused, Err(RpcError::TooLarge { limit: 60_000, .. })));
    [59_900, 10, 40_000].into_iter().for_each(|bytes| party.server.call_rpc(actor, BULK, vec![0; bytes]).unwrap());
    party.run(10);
    assert_eq!(only(&mut party.clients[0]).calls, [59_900, 10, 40_000]);
}

// NET-8
#[test]
fn clients_show_the_servers_sublevels_and_get_their_actors_only_then() {
    let mut party = Party::host(beacons, "Placed").over(bad_link()).with(1);
    for count in [3, 4] {
        party.server.stream_level("Wing", LevelState::Visible).unwrap();
        party.server.flush_streaming();
        let actor = party.server.first("Everywhere");
        beacon(&mut party.server, actor).count = count;
        party = party.with(1);
        let has_it = |client: &Game| {
            client.actors_of_class("Everywhere").any(|own| client.actor::<Beacon>(own).unwrap().count == count)
        };
        party.run_until(|party| party.clients.iter().all(has_it));
        party.server.stream_level("Wing", LevelState::Unloaded).unwrap();
        party.run_until(|party| party.clients.iter().all(|client| client.count("Everywhere") == 0));
    }
}

#[test]
fn a_client_is_sent_only_changes_within_its_cap_and_the_urgent_first() {
    let mut party = Party::host(beacons, "Flat").with(1);
    let spawn =
        |party: &mut Party, class| party.server.spawn_class(SpawnClass::new(class).at(xyz(14.0, 0.0, 0.0))).unwrap();
    let all: Vec<_> =
        (0..1500).map(|index| spawn(&mut party, if index == 700 { "Urgent" } else { "Beacon" })).collect();
    party.run(300);
    let mut bytes_in_two_seconds = |is_changing: bool| {
        let before = party.clients[0].net_stats(None).unwrap().bytes_to_client;
        for _ in 0..120 {
            all.iter().for_each(|&actor| beacon(&mut party.server, actor).count += u32::from(is_changing));
            party.run(1);
        }
        party.clients[0].net_stats(None).unwrap().bytes_to_client - before
    };
    let [still, changing] = [false, true].map(&mut bytes_in_two_seconds);
    assert!(still < 8000 && (45_000..54_000).contains(&changing), "{still} {changing}");
    let client = &party.clients[0];
    let changes = |actor| client.actor::<Beacon>(actor).unwrap().changes;
    let (least, urgent) =
        (client.actors_of_class("Beacon").map(changes).min().unwrap(), changes(client.first("Urgent")));
    assert!(least > 1 && urgent > 5 * least, "{least} {urgent}");
}
