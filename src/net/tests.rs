//! What no honest peer can send, and so no test of the public API.

use std::net::SocketAddr;

use super::{
    Client, ConnectionId, MemoryNetwork, Net, NetEvent, NetOptions, Replication, Rpc, Server,
    encoding::{Encoded, NetId},
    message::{Ack, Call, Open, ToClient, ToServer, bytes_of},
    transport::RELIABLE,
};
use crate::{
    class::{Classes, SpawnClass},
    world::{Actor, ActorId, World},
};

type Value = (Vec<String>, Option<ActorId>, f32);

#[derive(Clone, Default)]
struct Target(Value);
impl Actor for Target {}

/// A server, and a client that has joined it and owns the actor with the first id.
fn pair() -> (World, World, ConnectionId) {
    let options = NetOptions { memory: Some(MemoryNetwork::default()), ..NetOptions::default() };
    let [mut server, mut client] = [(); 2].map(|()| {
        let (mut world, mut classes) = (World::without_scene(), Classes::default());
        let class = classes.actor::<Target>("Target", "Actor").replicated("value", |own: &mut Target| &mut own.0);
        class.rpc(Rpc::<Value>::server("up"), |_, _| {}).rpc(Rpc::<Value>::client("down"), |_, _| {});
        world.register_classes(classes).unwrap();
        world.resource_mut::<Net>().options = options.clone();
        world
    });
    server.resource_mut::<Net>().server.insert(Server::listen(&options).unwrap()).arrive("Map");
    client.resource_mut::<Net>().client =
        Some(Client::connect(&mut client, SocketAddr::from(([127, 0, 0, 1], 7777)), String::new()).unwrap());
    let mut joined = None;
    for _ in 0..60 {
        for world in [&mut server, &mut client] {
            match frame(world).pop() {
                Some(NetEvent::Hello(id, _)) => world.resource_mut::<Net>().server.as_mut().unwrap().approve(id),
                Some(NetEvent::Welcome(_)) => Client::report_loaded(world),
                Some(NetEvent::Loaded(id)) => {
                    joined = world
                        .spawn_class(SpawnClass::new("Target").with(|own: &mut Replication| own.connection = Some(id)))
                        .ok()
                        .and(Some(id))
                }
                _ => {}
            }
        }
    }
    assert_eq!(client.actor_count(), 1);
    (server, client, joined.unwrap())
}

fn frame(world: &mut World) -> Vec<NetEvent> {
    Net::receive(world, 0.05);
    let events = std::iter::from_fn(|| Net::poll(world)).collect();
    Net::send(world, 0.05);
    events
}

fn call(rpc: u8, bytes: Vec<u8>) -> Call {
    Call { actor: NetId::spawned(1), rpc, arguments: Encoded { actors: vec![NetId::spawned(1)], bytes } }
}

#[test]
fn a_message_that_is_too_large_of_another_protocol_or_the_wrong_way_round_ends_the_connection() {
    for (message, reason) in [
        (ToServer::Call(call(0, vec![0; 5000])), "the limit is 4096"),
        (
            ToServer::Hello { protocol: 99, classes: Vec::new(), options: String::new() },
            "the client speaks protocol 99",
        ),
        (ToServer::Call(call(1, Vec::new())), "not one that this side may make"),
    ] {
        let (mut server, mut client, _) = pair();
        client.resource_mut::<Net>().client.as_mut().unwrap().send(RELIABLE, &message);
        let heard: Vec<_> = (0..5).flat_map(|_| (frame(&mut server), frame(&mut client)).1).collect();
        assert!(matches!(&heard[0], NetEvent::Closed(why) if why.contains(reason)), "{heard:?}");
    }
}

/// A length is believed only as far as there are bytes for it, so these would abort the test if they were allocated.
#[test]
fn arbitrary_and_damaged_messages_neither_panic_nor_allocate_what_they_claim() {
    let (mut server, mut client, id) = pair();
    let value = Encoded::new(&server, &(vec!["text".to_owned(); 3], Some(ActorId::NONE), 1.0f32)).unwrap();
    let fields = [bytes_of(&0b100u64), bytes_of(&value)].concat();
    let open = Open {
        actor: NetId::spawned(2),
        class: 0,
        ownership: Default::default(),
        version: 1,
        translation: [0.0; 3],
        rotation: None,
        scale: None,
    };
    let seeds = [
        bytes_of(&ToServer::Call(call(0, value.bytes.clone()))),
        bytes_of(&ToServer::Ack(Ack { latest: 3, bits: 7, reliable: 2 })),
        bytes_of(&ToServer::Level { epoch: 0, level: 1, is_visible: true }),
        bytes_of(&ToClient::Call(call(1, value.bytes))),
        [bytes_of(&ToClient::Open(open)), fields.clone()].concat(),
        [bytes_of(&ToClient::State { epoch: 0, sequence: 1, version: 99 }), bytes_of(&NetId::spawned(1)), fields]
            .concat(),
        Vec::new(),
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..60_000 {
        let mut bytes = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..=bytes.len());
            let new = match random.u8(..3) {
                0 => bytes_of(&(u64::MAX >> random.u32(..24))),
                1 => vec![random.u8(..8)],
                _ => (0..random.usize(..12)).map(|_| random.u8(..)).collect(),
            };
            bytes.splice(at..(at + random.usize(..3)).min(bytes.len()), new);
        }
        accepted[0] += usize::from(Server::handle(&mut server, id, &bytes).is_ok());
        accepted[1] += usize::from(Client::handle(&mut client, &bytes).is_ok());
    }
    assert!(accepted.iter().all(|count| (5000..55_000).contains(count)), "{accepted:?}");
}
