//! A server's socket, and the handshakes that turn strangers into peers.

use std::{
    collections::{HashMap, VecDeque},
    net::SocketAddr,
};

use super::{
    netcode_notice::NetcodeNotice,
    peer::Peer,
    session::{Header, Refusal, Session},
    token::{Claims, OPEN_KEY, SealedToken, TokenId, wall_clock},
};
use crate::net::{NetError, NetOptions, message::take, socket::Socket};

/// A further handshake takes the place of the oldest.
pub(super) const MOST_PENDING: usize = 1024;
/// Each costs a key exchange. Those that are left out are repeated by their clients.
const HANDSHAKES_A_FRAME: u32 = 32;

/// A handshake that has been answered. Its request may have been a replay, so it counts for nothing until data arrives.
struct Pending {
    peer: Peer,
    attempt: u64,
    /// Sent again if the request is.
    response: Vec<u8>,
    age: f32,
}

pub struct Listener {
    pub socket: Socket,
    key: Option<[u8; 32]>,
    own_addresses: Vec<SocketAddr>,
    pending: VecDeque<Pending>,
    /// Tokens that are good for one more join even if they have expired, each with the seconds left for that.
    expected: HashMap<TokenId, f32>,
    handshakes_left: u32,
    notice: NetcodeNotice,
}

impl Listener {
    pub fn listen(options: &NetOptions) -> Result<Self, NetError> {
        let socket = Socket::bind(options.bind, options)?;
        Ok(Self {
            own_addresses: options.public_addresses.iter().copied().chain([socket.address]).collect(),
            socket,
            key: options.key,
            pending: VecDeque::new(),
            expected: HashMap::new(),
            handshakes_left: 0,
            notice: NetcodeNotice::default(),
        })
    }

    /// A handshake that is not finished within `timeout` is forgotten.
    pub fn advance(&mut self, seconds: f32, timeout: f32) {
        self.socket.advance(seconds);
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
    }

    /// Takes a datagram that belongs to no session. Returns the peer whose handshake it completes.
    pub fn receive(&mut self, from: SocketAddr, datagram: &mut [u8], is_full: bool) -> Option<Peer> {
        let mut body = &datagram[..];
        if let Some(Header::Request { attempt, token }) = take(&mut body) {
            self.answer(from, attempt, &token, body, is_full);
            return None;
        }
        let place = self.pending.iter_mut().position(|one| one.peer.address == from && one.peer.receive(datagram));
        if let Some(Pending { peer, .. }) = place.and_then(|place| self.pending.remove(place)) {
            self.expected.remove(&peer.token);
            return Some(peer);
        }
        if self.key.is_none() {
            self.notice.receive(from, datagram, &self.socket);
        }
        None
    }

    fn answer(&mut self, from: SocketAddr, attempt: u64, token: &SealedToken, handshake: &[u8], is_full: bool) {
        if let Some(known) = self.pending.iter().find(|known| (known.peer.address, known.attempt) == (from, attempt)) {
            return self.socket.send(from, &known.response);
        }
        let claims = match self.check(token, is_full) {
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
        let peer = Peer::new(from, claims.unique_id, token.id, session);
        self.pending.push_back(Pending { peer, attempt, response, age: 0.0 });
    }

    fn check(&self, token: &SealedToken, is_full: bool) -> Result<Claims, Refusal> {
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
        if is_full { Err(Refusal::Full) } else { Ok(claims) }
    }

    /// Only a key vouches for a unique id. Without one, anybody could push another player out.
    pub fn is_same_player(&self, old: &Peer, new: &Peer) -> bool {
        old.address == new.address || (self.key.is_some() && old.unique_id == new.unique_id)
    }

    /// Lets a client join once more within these seconds, even if its token has expired while it played.
    pub fn expect_back(&mut self, peer: &Peer, seconds: f32) {
        self.expected.insert(peer.token, seconds);
    }

    #[cfg(test)]
    pub(super) fn pending_count(&self) -> usize {
        self.pending.len()
    }
}
