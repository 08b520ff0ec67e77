//! The server's connections: their greeting, their limits and their end. It trusts nothing that they send.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    net::SocketAddr,
    num::NonZeroU32,
};

use renet::Bytes;

use super::{
    ConnectionId, NetError, NetEvent, NetOptions, NetStats, NetTuning,
    connection::{Connection, Phase},
    message::{NetId, ToClient},
    transport::{Listener, MOST_DATAGRAMS, Peer, RELIABLE, UNRELIABLE},
    workers::Workers,
};

const MOST_CONNECTIONS: usize = 1024;

/// A client may send this many messages a second, and save up as many as `MOST_CREDIT`.
const MESSAGES_A_SECOND: f32 = 400.0;
const MOST_CREDIT: f32 = 2000.0;

/// How long a client may take to load a map, and to leave once it is told to, in seconds.
const LOADING_SECONDS: f64 = 120.0;
const CLOSING_SECONDS: f64 = 3.0;

pub(crate) struct Server {
    pub(super) listener: Listener,
    pub(super) connections: BTreeMap<ConnectionId, Connection>,
    by_address: HashMap<SocketAddr, ConnectionId>,
    pub(super) classes: Vec<(&'static str, u32)>,
    pub(super) epoch: u32,
    /// The map of this epoch; `None` while the server is on its way there.
    pub(super) map: Option<String>,
    pub(super) now: f64,
    /// The clients up to this one have had the latest update.
    pub(super) last_served: Option<ConnectionId>,
    pub(super) workers: Workers,
    last_id: NonZeroU32,
    pub(super) inbox: VecDeque<(ConnectionId, Bytes)>,
    pub(super) events: VecDeque<NetEvent>,
}

impl Server {
    pub fn listen(options: &NetOptions) -> Result<Box<Self>, NetError> {
        Ok(Box::new(Self {
            listener: Listener::listen(options)?,
            connections: BTreeMap::new(),
            by_address: HashMap::new(),
            classes: Vec::new(),
            epoch: 0,
            map: None,
            now: 0.0,
            last_served: None,
            workers: Workers::default(),
            last_id: NonZeroU32::MIN,
            inbox: VecDeque::new(),
            events: VecDeque::new(),
        }))
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.socket.address
    }

    pub fn connection(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.connections.get_mut(&id)
    }

    /// Whether it has the map that the server is in.
    pub fn has_loaded(&self, id: ConnectionId) -> bool {
        self.map.is_some()
            && self
                .connections
                .get(&id)
                .is_some_and(|one| one.phase == Phase::Joined && one.loaded_epoch == Some(self.epoch))
    }

    pub(super) fn stats(&self, id: ConnectionId) -> Option<NetStats> {
        let Connection { peer, bytes_sent, .. } = self.connections.get(&id)?;
        let (round_trip, loss) = (peer.channels.rtt() as f32, peer.channels.packet_loss() as f32);
        Some(NetStats { round_trip, loss, bytes_to_client: *bytes_sent, silence: peer.silence() })
    }

    /// Lets a client that has said hello go on. It is told the map as soon as there is one.
    pub fn approve(&mut self, id: ConnectionId) {
        let Some(one) = self.connections.get_mut(&id).filter(|one| one.phase == Phase::Waiting) else { return };
        if let Some(map) = self.map.clone() {
            (one.phase, one.since) = (Phase::Loading, self.now);
            one.send(&ToClient::Welcome { epoch: self.epoch, map });
        }
    }

    /// Takes the clients along to another map. Those that were still joining start over there.
    pub fn begin_travel(&mut self, map: &str) {
        (self.epoch, self.map) = (self.epoch + 1, None);
        for one in self.connections.values_mut() {
            match one.phase {
                Phase::Joined => one.send(&ToClient::Travel { epoch: self.epoch, map: map.into() }),
                Phase::Loading => one.phase = Phase::Waiting,
                _ => continue,
            }
            (one.since, one.is_caught_up) = (self.now, false);
            one.visible_levels.clear();
        }
    }

    /// Sends all clients away, to come back once the next map is loaded.
    pub fn begin_hard_travel(&mut self) {
        (self.epoch, self.map) = (self.epoch + 1, None);
        for one in self.connections.values().filter(|one| one.phase != Phase::Closing) {
            self.listener.expect_back(&one.peer, LOADING_SECONDS as f32);
        }
        self.close_all(&ToClient::Reconnect, "the server is loading another map");
        // Their players end with the map.
        self.events.clear();
    }

    pub fn arrive(&mut self, map: &str) {
        self.map = Some(map.into());
        self.connections.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.approve(id));
    }

    pub fn kick(&mut self, id: ConnectionId, reason: &str) {
        self.close(id, &ToClient::Closed(reason.into()), reason);
    }

    pub fn shut_down(mut self: Box<Self>, reason: &str) {
        self.close_all(&ToClient::Closed(reason.into()), reason);
        self.connections.into_values().for_each(|one| one.peer.say_goodbye(&self.listener.socket, false));
    }

    fn close_all(&mut self, message: &ToClient, reason: &str) {
        self.connections.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.close(id, message, reason));
    }

    /// The session stays for a moment, so that the last message can be sent again if it is lost.
    fn close(&mut self, id: ConnectionId, message: &ToClient, reason: &str) {
        let Some(one) = self.connections.get_mut(&id).filter(|one| one.phase != Phase::Closing) else { return };
        one.send(message);
        one.peer.flush(&self.listener.socket);
        (one.phase, one.since) = (Phase::Closing, self.now);
        self.events.push_back(NetEvent::Left(id, reason.into()));
    }

    fn remove(&mut self, id: ConnectionId, reason: &str) {
        self.take(id, reason).into_iter().for_each(|peer| peer.say_goodbye(&self.listener.socket, false));
    }

    fn take(&mut self, id: ConnectionId, reason: &str) -> Option<Peer> {
        let one = self.connections.remove(&id)?;
        self.by_address.remove(&one.peer.address);
        self.events.extend((one.phase != Phase::Closing).then(|| NetEvent::Left(id, reason.into())));
        Some(one.peer)
    }

    fn admit(&mut self, peer: Peer) {
        let replaced = self.connections.iter().filter(|(_, old)| self.listener.is_same_player(&old.peer, &peer));
        for id in replaced.map(|(&id, _)| id).collect::<Vec<_>>() {
            let old = self.take(id, "it has joined again");
            old.into_iter().for_each(|old| old.say_goodbye(&self.listener.socket, true));
        }
        if self.connections.len() < MOST_CONNECTIONS {
            self.last_id = self.last_id.saturating_add(1);
            self.by_address.insert(peer.address, ConnectionId(self.last_id));
            self.connections.insert(ConnectionId(self.last_id), Connection::new(peer, self.now, MOST_CREDIT));
        }
    }

    /// A placed actor that is lost is destroyed on every client that has its level. Otherwise the client ends it itself.
    pub(super) fn close_channels(&mut self, slot: usize, id: NetId, is_lost: bool, is_transition: bool) {
        for one in self.connections.values_mut().filter(|one| one.phase == Phase::Joined) {
            let was_open = one.close_channel(slot);
            if id.placement().map_or(was_open, |(level, _)| is_lost && one.visible_levels.contains(&level)) {
                one.send(&ToClient::Destroy { actor: id, is_transition });
            }
        }
    }

    pub(super) fn receive(&mut self, seconds: f32, tuning: &NetTuning) {
        self.now += f64::from(seconds);
        self.listener.advance(seconds, tuning.timeout);
        self.connections.values_mut().for_each(|one| one.peer.advance(seconds, &self.listener.socket));
        for _ in 0..MOST_DATAGRAMS {
            let Some((from, datagram)) = self.listener.socket.receive() else { break };
            self.route(from, datagram);
        }
        for id in self.connections.keys().copied().collect::<Vec<_>>() {
            self.receive_from(id, seconds, tuning);
        }
    }

    fn route(&mut self, from: SocketAddr, mut datagram: Vec<u8>) {
        let is_full = self.connections.len() >= MOST_CONNECTIONS;
        if let Some(&id) = self.by_address.get(&from)
            && let Some(one) = self.connections.get_mut(&id)
            && one.peer.receive(&datagram)
        {
            if one.peer.has_left {
                self.remove(id, "it left");
            }
        } else if let Some(peer) = self.listener.receive(from, &mut datagram, is_full)
            && !peer.has_left
        {
            self.admit(peer);
        }
    }

    fn receive_from(&mut self, id: ConnectionId, seconds: f32, tuning: &NetTuning) {
        let Some(one) = self.connections.get_mut(&id) else { return };
        one.credit = (one.credit + seconds * MESSAGES_A_SECOND).min(MOST_CREDIT);
        let (mut offence, most_bytes) = (None, tuning.client_message_bytes as usize);
        let silence = one.peer.silence();
        for channel in [RELIABLE, UNRELIABLE].into_iter().filter(|_| silence == 0.0) {
            while let Some(bytes) = one.peer.channels.receive_message(channel) {
                one.credit -= 1.0;
                if bytes.len() > most_bytes {
                    offence = Some(format!("a message had {} bytes, and the limit is {most_bytes}", bytes.len()));
                } else if one.credit < 0.0 {
                    offence = Some(format!("it sent more than {MESSAGES_A_SECOND} messages a second"));
                } else if one.phase != Phase::Closing {
                    self.inbox.push_back((id, bytes));
                }
            }
        }
        let (waited, is_loading) = (self.now - one.since, one.loaded_epoch != Some(self.epoch));
        match (one.phase, one.peer.channels.disconnect_reason(), offence) {
            (_, Some(reason), _) => self.remove(id, &format!("the connection broke: {reason}")),
            (Phase::Closing, ..) if waited > CLOSING_SECONDS => self.remove(id, ""),
            (.., Some(offence)) => self.kick(id, &offence),
            // A first map is loaded without a pause to speak.
            (Phase::Loading | Phase::Joined, ..) if is_loading && waited > LOADING_SECONDS => {
                self.kick(id, "it took too long to load the map")
            }
            (Phase::Loading, ..) => {}
            _ if silence > tuning.timeout => {
                self.remove(id, &format!("it has been silent for {} seconds", tuning.timeout))
            }
            (Phase::Greeting, ..) if waited > tuning.timeout.into() => self.kick(id, "it never said hello"),
            _ => {}
        }
    }
}
