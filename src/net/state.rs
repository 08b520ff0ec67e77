//! One world's side of the network.

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::{Client, ConnectionId, NetOptions, NetTuning, Server, encoding::NetId, replicas::Replicas};
use crate::world::{ActorId, World};

/// A machine's part in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetMode {
    /// It plays alone.
    Standalone,
    /// It plays, and others join it.
    ListenServer,
    /// Others join it, and it has no player of its own.
    DedicatedServer,
    /// It has joined a server.
    Client,
}

/// Of one connection.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NetStats {
    /// In seconds.
    pub round_trip: f32,
    /// The share of packets that are lost.
    pub loss: f32,
    /// All that has gone from the server to the client, with the headers of UDP and IP.
    pub bytes_to_client: u64,
}

/// What the layers above must act on.
#[derive(Debug)]
pub(crate) enum NetEvent {
    /// A client asks to join, with these options.
    Hello(ConnectionId, String),
    /// It has loaded the server's current map, or the one that the server is travelling to.
    Loaded(ConnectionId),
    /// It is gone, for this reason.
    Left(ConnectionId, String),
    /// The server says which map to load.
    Welcome(String),
    /// It says where it is travelling, seamlessly.
    Travel(String),
    /// It is loading another map, and is to be joined anew.
    Reconnect,
    /// The connection to it has ended, for this reason.
    Closed(String),
}

#[derive(Default)]
pub(crate) struct Net {
    pub options: NetOptions,
    pub tuning: NetTuning,
    pub is_dedicated: bool,
    pub server: Option<Server>,
    pub client: Option<Client>,
    pub(super) sender: Option<ConnectionId>,
    /// The actors that have an id and were not placed.
    pub(super) spawned: FxHashMap<NetId, ActorId>,
    pub(super) spawned_count: u64,
    pub(super) replicas: Replicas,
}

impl Net {
    pub fn mode(&self) -> NetMode {
        match (&self.client, &self.server) {
            _ if self.is_dedicated => NetMode::DedicatedServer,
            (Some(_), _) => NetMode::Client,
            (_, Some(_)) => NetMode::ListenServer,
            _ => NetMode::Standalone,
        }
    }

    /// An actor has left the world: for good, or with its level.
    pub(super) fn forget(&mut self, id: NetId, is_destroyed: bool, is_transition: bool) {
        self.spawned.remove(&id);
        if let Some(client) = &mut self.client {
            client.proxies.forget(id);
        }
        let Some(slot) = self.replicas.remove(id) else { return };
        let is_lost = id.placement().is_some() && is_destroyed && !is_transition;
        if is_lost {
            self.replicas.destroyed.push(id);
        }
        self.server.iter_mut().for_each(|server| server.close_channels(slot, id, is_lost, is_transition));
    }

    /// The ids of placed actors will mean others from now on.
    pub fn leave_map(&mut self) {
        self.replicas.destroyed.clear();
    }

    /// A level that is loaded anew has all its actors again.
    pub fn note_level_shown(world: &mut World) {
        let mut destroyed = std::mem::take(&mut world.resource_mut::<Self>().replicas.destroyed);
        destroyed.retain(|id| id.actor(world).is_none());
        world.resource_mut::<Self>().replicas.destroyed = destroyed;
    }

    /// Takes in what has arrived. [`Self::poll`] then handles it.
    pub fn receive(world: &mut World, seconds: f32) {
        let net = world.resource_mut::<Self>();
        net.server.iter_mut().for_each(|server| server.receive(seconds, &net.tuning));
        net.client.iter_mut().for_each(|client| client.receive(seconds, &net.tuning));
    }

    /// Handles messages until one is for the caller.
    pub fn poll(world: &mut World) -> Option<NetEvent> {
        Server::poll(world).or_else(|| Client::poll(world))
    }

    pub fn smooth(world: &mut World, seconds: f32) {
        super::proxies::smooth(world, seconds);
    }

    pub fn send(world: &mut World, seconds: f32) {
        let _span = tracing::info_span!("net send").entered();
        super::sending::send_frame(world, seconds);
        world.resource_mut::<Self>().client.iter_mut().for_each(Client::flush);
    }
}

impl World {
    /// This machine's part in the game.
    pub fn net_mode(&self) -> NetMode {
        self.resource::<Net>().map_or(NetMode::Standalone, Net::mode)
    }

    /// Where a server is listening.
    pub fn listen_address(&self) -> Option<SocketAddr> {
        Some(self.resource::<Net>()?.server.as_ref()?.address())
    }

    /// Of a server's connection, or with `None`, of a client's own.
    pub fn net_stats(&self, connection: Option<ConnectionId>) -> Option<NetStats> {
        let net = self.resource::<Net>()?;
        connection
            .map_or_else(|| Some(net.client.as_ref()?.stats()), |connection| net.server.as_ref()?.stats(connection))
    }

    /// Disconnects a client, and tells it why.
    pub fn kick(&mut self, connection: ConnectionId, reason: &str) {
        self.resource_mut::<Net>().server.iter_mut().for_each(|server| server.kick(connection, reason));
    }
}
