//! What a client does with its server's messages.

use std::net::SocketAddr;

use super::{
    Net, NetError, NetEvent,
    client::Client,
    message::{Ack, ToClient, ToServer, take},
    proxies,
    proxy_table::Proxies,
    replication::replicated_classes,
    rpc,
    transport::{ClientTransport, RELIABLE},
};
use crate::{
    level::Levels,
    world::{EndPlayReason, World},
};

impl Client {
    pub fn connect(world: &mut World, server: SocketAddr, options: String) -> Result<Self, NetError> {
        let (classes, net) = (replicated_classes(world), world.resource_mut::<Net>());
        let open_id = *net.open_id.get_or_insert_with(|| u64::from_le_bytes(renetcode::generate_random_bytes()));
        let mut client = Self {
            classes,
            transport: ClientTransport::connect(server, &net.options, open_id)?,
            proxies: Proxies::default(),
            options,
            epoch: 0,
            loaded_epoch: None,
            caught_up_epoch: None,
            ack: Ack::default(),
            since_ack: 0.0,
            is_quiet: false,
            has_queued: false,
            ended: None,
        };
        client.say_hello();
        Ok(client)
    }

    pub fn report_loaded(world: &mut World) {
        let visible: Vec<_> = world.resource_mut::<Levels>().visible().skip(1).collect();
        let Some(client) = &mut world.resource_mut::<Net>().client else { return };
        client.loaded_epoch = Some(client.epoch);
        client.send(RELIABLE, &ToServer::Loaded { epoch: client.epoch });
        visible.into_iter().for_each(|level| client.report_level(level, true));
    }

    pub(super) fn poll(world: &mut World) -> Option<NetEvent> {
        loop {
            let client = world.resource_mut::<Net>().client.as_mut()?;
            let Some((channel, bytes)) = client.transport.inbox.pop_front() else {
                return client.ended.take().map(NetEvent::Closed);
            };
            client.ack.reliable += u32::from(channel == RELIABLE);
            match Self::handle(world, &bytes) {
                Ok(None) => {}
                Ok(event) => return event,
                Err(why) => return Some(NetEvent::Closed(format!("the server is at fault: {why}"))),
            }
        }
    }

    pub(super) fn handle(world: &mut World, mut bytes: &[u8]) -> Result<Option<NetEvent>, String> {
        const UNREADABLE: &str = "a message could not be read";
        let own_time = world.time();
        let Net { client: Some(client), clock, .. } = world.resource_mut() else { return Ok(None) };
        match take(&mut bytes).ok_or(UNREADABLE)? {
            ToClient::Closed(reason) => return Ok(Some(NetEvent::Closed(reason))),
            ToClient::Reconnect => return Ok(Some(NetEvent::Reconnect)),
            ToClient::Welcome { epoch, map } => {
                client.epoch = epoch;
                return Ok(Some(NetEvent::Welcome(map)));
            }
            ToClient::Travel { epoch, map } => {
                client.epoch = epoch;
                return Ok(Some(NetEvent::Travel(map)));
            }
            ToClient::CaughtUp { epoch, time } => {
                client.caught_up_epoch = Some(epoch);
                clock.note(time, own_time);
            }
            ToClient::Clock(time) => clock.note(time, own_time),
            ToClient::Open(open) => proxies::open(world, &open, bytes).ok_or(UNREADABLE)?,
            ToClient::LastValues(actor) => proxies::finish(world, actor, bytes).ok_or(UNREADABLE)?,
            ToClient::Destroy { actor, is_transition } => {
                let reason = if is_transition { EndPlayReason::LevelTransition } else { EndPlayReason::Destroyed };
                actor.actor(world).into_iter().for_each(|actor| world.end_actor(actor, reason));
            }
            ToClient::Ownership(actor, ownership) => proxies::set_ownership(world, actor, ownership),
            ToClient::Call(call) => rpc::receive(world, None, &call)?,
            // The ids of placed actors meant others then.
            ToClient::State { epoch, .. } if epoch != client.epoch => {}
            ToClient::State { sequence, version, .. } => {
                let Ack { latest, bits, .. } = &mut client.ack;
                *bits = bits.unbounded_shl(sequence.saturating_sub(*latest));
                *latest = sequence.max(*latest);
                *bits |= 1u32.unbounded_shl(*latest - sequence);
                proxies::update(world, version, bytes).ok_or(UNREADABLE)?;
            }
        }
        Ok(None)
    }
}
