//! A client's connection to its server.

use std::net::SocketAddr;

use super::{
    Net, NetError, NetEvent, NetOptions, NetStats, NetTuning,
    message::{Ack, PROTOCOL, ToClient, ToServer, bytes_of, take},
    proxies::{self, Proxies},
    rpc,
    schema::replicated_classes,
    transport::{ClientTransport, RELIABLE, UNRELIABLE},
};
use crate::{
    level::Levels,
    world::{EndPlayReason, World},
};

/// Acknowledgements are sent this often, in seconds, however fast the client's frames are.
const ACK_INTERVAL: f32 = 0.015;

pub(crate) struct Client {
    transport: ClientTransport,
    pub(super) classes: Vec<(&'static str, u32)>,
    pub(super) proxies: Proxies,
    options: String,
    /// The server's, and the last one that this client has loaded.
    epoch: u32,
    loaded_epoch: Option<u32>,
    caught_up_epoch: Option<u32>,
    ack: Ack,
    since_ack: f32,
    ended: Option<String>,
}

impl Client {
    pub fn connect(world: &mut World, server: SocketAddr, options: String) -> Result<Self, NetError> {
        let mut client = Self {
            classes: replicated_classes(world),
            transport: ClientTransport::connect(server, &world.resource_mut::<Net>().options)?,
            proxies: Proxies::default(),
            options,
            epoch: 0,
            loaded_epoch: None,
            caught_up_epoch: None,
            ack: Ack::default(),
            since_ack: 0.0,
            ended: None,
        };
        client.say_hello();
        Ok(client)
    }

    pub fn reconnect(&mut self, options: &NetOptions) -> Result<(), NetError> {
        self.transport.reconnect(options)?;
        (self.ack, self.loaded_epoch, self.caught_up_epoch, self.ended) = Default::default();
        self.say_hello();
        Ok(())
    }

    fn say_hello(&mut self) {
        let classes = self.classes.iter().map(|&(_, digest)| digest).collect();
        self.send(RELIABLE, &ToServer::Hello { protocol: PROTOCOL, classes, options: self.options.clone() });
    }

    pub fn report_loaded(world: &mut World) {
        let visible: Vec<_> = world.resource_mut::<Levels>().visible().skip(1).collect();
        let Some(client) = &mut world.resource_mut::<Net>().client else { return };
        client.loaded_epoch = Some(client.epoch);
        client.send(RELIABLE, &ToServer::Loaded { epoch: client.epoch });
        visible.into_iter().for_each(|level| client.report_level(level, true));
    }

    pub fn report_level(&mut self, level: u16, is_visible: bool) {
        if self.loaded_epoch == Some(self.epoch) {
            self.send(RELIABLE, &ToServer::Level { epoch: self.epoch, level, is_visible });
        }
    }

    /// Whether the placed actors of the server's map have their first values.
    pub fn is_caught_up(&self) -> bool {
        self.caught_up_epoch == Some(self.epoch)
    }

    pub(super) fn stats(&self) -> NetStats {
        let channels = &self.transport.channels;
        NetStats {
            round_trip: channels.rtt() as f32,
            loss: channels.packet_loss() as f32,
            bytes_to_client: self.transport.received_bytes,
        }
    }

    pub(super) fn send(&mut self, channel: u8, message: &ToServer) {
        self.transport.channels.send_message(channel, bytes_of(message));
    }

    pub(super) fn receive(&mut self, seconds: f32, tuning: &NetTuning) {
        self.since_ack += seconds;
        self.ended = self.transport.receive(seconds, tuning.timeout);
    }

    pub(super) fn flush(&mut self) {
        if self.since_ack >= ACK_INTERVAL && self.transport.channels.is_connected() {
            self.since_ack = 0.0;
            self.send(UNRELIABLE, &ToServer::Ack(self.ack));
        }
        self.transport.flush();
    }

    pub(super) fn poll(world: &mut World) -> Option<NetEvent> {
        loop {
            let client = world.resource_mut::<Net>().client.as_mut()?;
            let reliable = client.transport.next(RELIABLE).inspect(|_| client.ack.reliable += 1);
            let Some(bytes) = reliable.or_else(|| client.transport.next(UNRELIABLE)) else {
                return client.ended.take().map(NetEvent::Closed);
            };
            match Self::handle(world, &bytes) {
                Ok(None) => {}
                Ok(event) => return event,
                Err(why) => return Some(NetEvent::Closed(format!("the server is at fault: {why}"))),
            }
        }
    }

    pub(super) fn handle(world: &mut World, mut bytes: &[u8]) -> Result<Option<NetEvent>, String> {
        const UNREADABLE: &str = "a message could not be read";
        let Some(client) = &mut world.resource_mut::<Net>().client else { return Ok(None) };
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
            ToClient::CaughtUp { epoch } => client.caught_up_epoch = Some(epoch),
            ToClient::Open(open) => proxies::open(world, &open, bytes).ok_or(UNREADABLE)?,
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
