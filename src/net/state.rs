//! One world's side of the network.

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::{
    Client, ConnectionId, NetMode, NetOptions, NetStats, NetTuning, Server, clock::Clock, message::NetId,
    playback::Playback, proxy_table::Proxies, recorder::Recorder, watcher::Watcher,
};
use crate::world::{ActorId, World};

#[derive(Default)]
pub(crate) struct Net {
    pub options: NetOptions,
    pub tuning: NetTuning,
    pub is_dedicated: bool,
    /// Boxed, since each call takes it out of the world.
    pub server: Option<Box<Server>>,
    pub client: Option<Client>,
    pub(super) sender: Option<ConnectionId>,
    /// The actors that have an id and were not placed.
    pub(super) spawned: FxHashMap<NetId, ActorId>,
    pub(super) spawned_count: u64,
    pub(super) watcher: Watcher,
    /// Seconds since the replicas were last looked at.
    pub(super) since_update: f32,
    pub(super) clock: Clock,
    pub(super) recorder: Option<Recorder>,
    /// The replay that takes the place of a server, and the one that is to start in the next frame.
    pub(super) playback: Option<Playback>,
    pub(super) next_playback: Option<Playback>,
    /// The unique id that this machine gives to every server without a key, so that one knows it again.
    pub(super) open_id: Option<u64>,
}

impl Net {
    pub fn mode(&self) -> NetMode {
        match (&self.client, &self.server) {
            _ if self.is_dedicated => NetMode::DedicatedServer,
            _ if self.playback.is_some() => NetMode::Client,
            (Some(_), _) => NetMode::Client,
            (_, Some(_)) => NetMode::ListenServer,
            _ => NetMode::Standalone,
        }
    }

    /// Whether changes to the replicas go anywhere.
    pub(super) fn has_audience(&self) -> bool {
        self.recorder.is_some() || self.server.as_ref().is_some_and(|server| !server.connections.is_empty())
    }

    /// Of a client, or of a replay.
    pub(super) fn proxies(&mut self) -> Option<&mut Proxies> {
        self.client
            .as_mut()
            .map(|client| &mut client.proxies)
            .or(self.playback.as_mut().map(|playback| &mut playback.proxies))
    }

    /// Takes the recorder out of the world, if there is one.
    pub(super) fn record(world: &mut World, work: impl FnOnce(&mut Recorder, &World, &Watcher)) {
        let Some(mut recorder) = world.resource_mut::<Self>().recorder.take() else { return };
        Self::with_watcher(world, |world, watcher| work(&mut recorder, world, watcher));
        world.resource_mut::<Self>().recorder = Some(recorder);
    }

    /// Takes the watcher out of the world for work that runs no hook.
    pub(super) fn with_watcher(world: &mut World, work: impl FnOnce(&mut World, &mut Watcher)) {
        let mut watcher = std::mem::take(&mut world.resource_mut::<Self>().watcher);
        work(world, &mut watcher);
        world.resource_mut::<Self>().watcher = watcher;
    }

    /// An actor has left the world: for good, or with its level.
    pub(super) fn forget(&mut self, id: NetId, is_destroyed: bool, is_transition: bool) {
        self.spawned.remove(&id);
        self.proxies().into_iter().for_each(|proxies| proxies.forget(id));
        let Some(slot) = self.watcher.remove(id) else { return };
        let is_lost = id.placement().is_some() && is_destroyed && !is_transition;
        if is_lost {
            self.watcher.replicas.destroyed.push(id);
        }
        self.recorder.iter_mut().filter(|_| !is_transition).for_each(|recorder| recorder.note_destroyed(id, is_lost));
        self.server.iter_mut().for_each(|server| server.close_channels(slot, id, is_lost, is_transition));
    }

    /// The ids of placed actors will mean others from now on.
    pub fn leave_map(&mut self) {
        self.watcher.replicas.destroyed.clear();
        self.recorder.iter_mut().for_each(Recorder::leave_map);
    }

    /// A level that is loaded anew has all its actors again.
    pub fn note_level_shown(world: &mut World) {
        let mut destroyed = std::mem::take(&mut world.resource_mut::<Self>().watcher.replicas.destroyed);
        destroyed.retain(|id| id.actor(world).is_none());
        world.resource_mut::<Self>().watcher.replicas.destroyed = destroyed;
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

    /// The server's [game time](Self::time) at this moment. A client's estimate is good to a few hundredths of a second.
    pub fn server_time(&self) -> f64 {
        self.seen_server_time() + self.net_stats(None).map_or(0.0, |stats| f64::from(stats.round_trip) / 2.0)
    }

    /// The server's time when its actors were as this machine now sees them.
    pub(crate) fn seen_server_time(&self) -> f64 {
        let of_client = self.resource::<Net>().filter(|net| net.mode() == NetMode::Client);
        of_client.map_or(self.time(), |net| net.clock.seen_at(self.time()))
    }

    /// Disconnects a client, and tells it why.
    pub fn kick(&mut self, connection: ConnectionId, reason: &str) {
        self.resource_mut::<Net>().server.iter_mut().for_each(|server| server.kick(connection, reason));
    }
}
