//! A server's socket: handshakes, and a session for each client.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    net::SocketAddr,
    time::Duration,
};

use renet::RenetServer;

use super::{
    channels::channels,
    netcode_notice::NetcodeNotice,
    session::{GOODBYE, HEADER_BYTES, Header, MOST_DATAGRAMS, REPLACED, Refusal, Session},
    token::{Claims, OPEN_KEY, SealedToken, TokenId, wall_clock},
};
use crate::net::{NetError, NetOptions, message::take, socket::Socket};

const MOST_CONNECTIONS: usize = 1024;
/// A further handshake takes the place of the oldest.
pub(super) const MOST_PENDING: usize = 1024;
/// Each costs a key exchange. Those that are left out are repeated by their clients.
const HANDSHAKES_A_FRAME: u32 = 32;

/// Sessions are known by a number that is never used twice.
pub enum Change {
    Connected { session: u64, unique_id: u64, address: SocketAddr },
    Disconnected { session: u64, reason: &'static str },
}

struct Peer {
    address: SocketAddr,
    unique_id: u64,
    token: TokenId,
    session: Session,
}

/// A handshake that has been answered. Its request may have been a replay, so it counts for nothing until data arrives.
struct Pending {
    peer: Peer,
    attempt: u64,
    /// Sent again if the request is.
    response: Vec<u8>,
    age: f32,
}

pub struct ServerTransport {
    pub socket: Socket,
    pub channels: RenetServer,
    key: Option<[u8; 32]>,
    own_addresses: Vec<SocketAddr>,
    pending: VecDeque<Pending>,
    peers: BTreeMap<u64, Peer>,
    by_address: HashMap<SocketAddr, u64>,
    last_session: u64,
    /// Tokens that are good for one more join even if they have expired, each with the seconds left for that.
    expected: HashMap<TokenId, f32>,
    handshakes_left: u32,
    notice: NetcodeNotice,
}

impl ServerTransport {
    pub fn listen(options: &NetOptions) -> Result<Self, NetError> {
        let socket = Socket::bind(options.bind, options)?;
        Ok(Self {
            own_addresses: options.public_addresses.iter().copied().chain([socket.address]).collect(),
            socket,
            channels: RenetServer::new(channels()),
            key: options.key,
            pending: VecDeque::new(),
            peers: BTreeMap::new(),
            by_address: HashMap::new(),
            last_session: 0,
            expected: HashMap::new(),
            handshakes_left: 0,
            notice: NetcodeNotice::default(),
        })
    }

    /// A handshake that is not finished within `timeout` is forgotten.
    pub fn receive(&mut self, seconds: f32, timeout: f32) -> Vec<Change> {
        self.advance(seconds, timeout);
        let mut changes = Vec::new();
        for _ in 0..MOST_DATAGRAMS {
            let Some((from, mut datagram)) = self.socket.receive() else { break };
            let mut body = &datagram[..];
            let is_ours = match take(&mut body) {
                Some(Header::Data { nonce }) => self.receive_data(from, nonce, body, &mut changes),
                Some(Header::Request { attempt, token }) => {
                    self.receive_request(from, attempt, &token, body);
                    true
                }
                _ => false,
            };
            if !is_ours && self.key.is_none() {
                self.notice.receive(from, &mut datagram, &mut self.socket);
            }
        }
        while self.channels.get_event().is_some() {}
        changes
    }

    fn advance(&mut self, seconds: f32, timeout: f32) {
        self.socket.advance(seconds);
        self.channels.update(Duration::from_secs_f32(seconds));
        self.notice.advance(seconds);
        self.handshakes_left = HANDSHAKES_A_FRAME;
        self.pending.retain_mut(|pending| {
            pending.age += seconds;
            pending.age <= timeout
        });
        self.expected.retain(|_, left| {
            *left -= seconds;
            *left > 0.0
        });
        for peer in self.peers.values_mut() {
            if let Some(keepalive) = peer.session.advance(seconds) {
                self.socket.send(peer.address, &keepalive);
            }
        }
    }

    fn receive_request(&mut self, from: SocketAddr, attempt: u64, token: &SealedToken, handshake: &[u8]) {
        if let Some(known) = self.pending.iter().find(|known| (known.peer.address, known.attempt) == (from, attempt)) {
            return self.socket.send(from, &known.response);
        }
        let claims = match self.check(token) {
            Ok(claims) => claims,
            Err(why) => return self.socket.send(from, &Header::Refusal { attempt, why }.followed_by(&[])),
        };
        let Some(left) = self.handshakes_left.checked_sub(1) else { return };
        self.handshakes_left = left;
        let Some((session, answer)) = Session::answer(&claims.secret, handshake) else { return };
        let response = Header::Response { attempt }.followed_by(&answer);
        self.socket.send(from, &response);
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        let peer = Peer { address: from, unique_id: claims.unique_id, token: token.id, session };
        self.pending.push_back(Pending { peer, attempt, response, age: 0.0 });
    }

    fn check(&self, token: &SealedToken) -> Result<Claims, Refusal> {
        let claims = match &self.key {
            // An open server's clients make their own tokens, by their own clocks.
            None => token.open(&OPEN_KEY).ok_or(Refusal::NoKey)?,
            Some(key) => {
                let claims = token.open(key).ok_or(Refusal::WrongKey)?;
                if wall_clock().as_secs() >= token.expires_at && !self.expected.contains_key(&token.id) {
                    return Err(Refusal::Expired);
                }
                if !self.own_addresses.contains(&claims.server) {
                    return Err(Refusal::WrongAddress);
                }
                claims
            }
        };
        if self.peers.len() < MOST_CONNECTIONS { Ok(claims) } else { Err(Refusal::Full) }
    }

    /// Returns whether it belongs to a session.
    fn receive_data(&mut self, from: SocketAddr, nonce: u64, ciphertext: &[u8], changes: &mut Vec<Change>) -> bool {
        let known = self.by_address.get(&from).copied();
        let opened = known.and_then(|id| Some((id, self.peers.get_mut(&id)?.session.open(nonce, ciphertext)?)));
        let Some((session, payload)) = opened.or_else(|| self.confirm(from, nonce, ciphertext, changes)) else {
            return false;
        };
        match &payload[..] {
            [] => {}
            GOODBYE => {
                self.forget(session);
                changes.push(Change::Disconnected { session, reason: "it left" });
            }
            packet => _ = self.channels.process_packet_from(packet, session),
        }
        true
    }

    /// Turns the pending handshake that can read this datagram into a session. Returns that, and the payload.
    fn confirm(
        &mut self,
        from: SocketAddr,
        nonce: u64,
        ciphertext: &[u8],
        changes: &mut Vec<Change>,
    ) -> Option<(u64, Vec<u8>)> {
        let mut candidates = self.pending.iter_mut().enumerate().filter(|(_, pending)| pending.peer.address == from);
        let (place, payload) =
            candidates.find_map(|(place, pending)| Some((place, pending.peer.session.open(nonce, ciphertext)?)))?;
        let peer = self.pending.remove(place)?.peer;

        // Only a key vouches for a unique id. Without one, anybody could push another player out.
        let is_replaced = |old: &Peer| old.address == from || (self.key.is_some() && old.unique_id == peer.unique_id);
        let replaced: Vec<_> = self.peers.iter().filter(|(_, old)| is_replaced(old)).map(|(&id, _)| id).collect();
        for session in replaced {
            self.end(session, REPLACED);
            changes.push(Change::Disconnected { session, reason: "it has joined again" });
        }
        if self.peers.len() == MOST_CONNECTIONS {
            return None;
        }

        self.last_session += 1;
        let session = self.last_session;
        changes.push(Change::Connected { session, unique_id: peer.unique_id, address: from });
        self.expected.remove(&peer.token);
        self.channels.add_connection(session);
        self.by_address.insert(from, session);
        self.peers.insert(session, peer);
        Some((session, payload))
    }

    /// Lets a client join once more within these seconds, even if its token has expired while it played.
    pub fn expect_back(&mut self, session: u64, seconds: f32) {
        self.expected.extend(self.peers.get(&session).map(|peer| (peer.token, seconds)));
    }

    pub fn silence(&self, session: u64) -> f32 {
        self.peers.get(&session).map_or(0.0, |peer| peer.session.silence)
    }

    /// Returns how many bytes that put on the wire.
    pub fn flush(&mut self, session: u64) -> usize {
        let Some(peer) = self.peers.get_mut(&session) else { return 0 };
        let mut sent = 0;
        for packet in self.channels.get_packets_to_send(session).unwrap_or_default() {
            let datagram = peer.session.seal(&packet);
            sent += datagram.len() + HEADER_BYTES;
            self.socket.send(peer.address, &datagram);
        }
        sent
    }

    pub fn disconnect(&mut self, session: u64) {
        self.end(session, GOODBYE);
    }

    fn end(&mut self, session: u64, goodbye: &[u8]) {
        if let Some(mut peer) = self.forget(session) {
            self.socket.send_at_once(peer.address, &peer.session.seal(goodbye));
        }
    }

    fn forget(&mut self, session: u64) -> Option<Peer> {
        self.channels.remove_connection(session);
        self.peers.remove(&session).inspect(|peer| _ = self.by_address.remove(&peer.address))
    }

    #[cfg(test)]
    pub(super) fn pending_count(&self) -> usize {
        self.pending.len()
    }
}
