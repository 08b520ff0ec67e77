//! Two worlds that have met, and messages for them: what the tests and the fuzzer feed the decoders from.

use std::net::SocketAddr;

use super::{
    Client, ConnectionId, MemoryNetwork, Net, NetEvent, NetOptions, Replication, Rpc, Server,
    message::{Ack, Call, Encoded, NetId, Open, ToClient, ToServer, bytes_of},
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
pub(super) fn pair() -> (World, World, ConnectionId) {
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
        if joined.is_some() && client.actor_count() == 1 {
            break;
        }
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

pub(super) fn frame(world: &mut World) -> Vec<NetEvent> {
    Net::receive(world, 0.05);
    let events = std::iter::from_fn(|| Net::poll(world)).collect();
    Net::send(world, 0.05);
    events
}

pub(super) fn call(rpc: u8, bytes: Vec<u8>) -> Call {
    Call { actor: NetId::spawned(1), rpc, arguments: Encoded { actors: vec![NetId::spawned(1)], bytes } }
}

/// One of each kind that carries data.
pub(super) fn messages(server: &World) -> Vec<Vec<u8>> {
    let value = Encoded::new(server, &(vec!["text".to_owned(); 3], Some(ActorId::NONE), 1.0f32)).unwrap();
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
    vec![
        bytes_of(&ToServer::Call(call(0, value.bytes.clone()))),
        bytes_of(&ToServer::Ack(Ack { latest: 3, bits: 7, reliable: 2 })),
        bytes_of(&ToServer::Level { epoch: 0, level: 1, is_visible: true }),
        bytes_of(&ToClient::Call(call(1, value.bytes))),
        [bytes_of(&ToClient::Open(open)), fields.clone()].concat(),
        [bytes_of(&ToClient::State { epoch: 0, sequence: 1, version: 99 }), bytes_of(&NetId::spawned(1)), fields]
            .concat(),
        Vec::new(),
    ]
}

/// What the fuzzer starts from.
#[cfg(fuzzing)]
pub fn seeds() -> Vec<Vec<u8>> {
    messages(&pair().0)
}

/// Hands messages to both sides, and then runs them.
#[cfg(fuzzing)]
pub fn feed<'a>(messages: impl Iterator<Item = &'a [u8]>) {
    let (mut server, mut client, id) = pair();
    for bytes in messages {
        _ = (Server::handle(&mut server, id, bytes), Client::handle(&mut client, bytes));
        for world in [&mut server, &mut client] {
            frame(world);
            world.tick(0.05);
        }
    }
}
