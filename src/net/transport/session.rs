//! Datagrams, the handshake, and the encryption of one session.

use serde::{Deserialize, Serialize};
use snow::{HandshakeState, StatelessTransportState};

use super::token::SealedToken;
use crate::net::message::bytes_of;

const NOISE: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
/// A handshake message is an ephemeral key and a tag.
const HANDSHAKE_BYTES: usize = 32 + TAG_BYTES;

/// A flood of datagrams may take only so much of one frame.
pub const MOST_DATAGRAMS: usize = 8192;
/// Of UDP and IPv4.
pub(super) const HEADER_BYTES: usize = 28;
/// A side with nothing to say sends an empty payload this often, in seconds. A request is repeated as often.
pub(super) const KEEPALIVE_SECONDS: f32 = 0.25;
/// The payload that ends a session. One with packets is longer than a byte.
pub(super) const GOODBYE: &[u8] = &[0];
/// The server's goodbye to a client whose player has joined anew.
pub(super) const REPLACED: &[u8] = &[1];

/// The start of a datagram. The handshake message or the ciphertext follows it.
///
/// It never changes: peers of different versions must get as far as the greeting, which gives a reason. `attempt` is a
/// random number that pairs an answer with its request.
#[derive(Serialize, Deserialize)]
pub(super) enum Header {
    Data { nonce: u64 },
    Request { attempt: u64, token: SealedToken },
    Response { attempt: u64 },
    Refusal { attempt: u64, why: Refusal },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, thiserror::Error)]
pub(super) enum Refusal {
    #[error("it wants a valid connect token, made with its own key")]
    WrongKey,
    #[error("it has no key, and so takes no connect token")]
    NoKey,
    #[error("the connect token has expired")]
    Expired,
    #[error("the connect token names an address that the server does not know as its own")]
    WrongAddress,
    #[error("it has no room for another connection")]
    Full,
}

impl Header {
    pub fn followed_by(&self, body: &[u8]) -> Vec<u8> {
        [&bytes_of(self), body].concat()
    }
}

fn noise(secret: &[u8; 32]) -> Result<snow::Builder<'_>, snow::Error> {
    snow::Builder::new(NOISE.parse()?).psk(0, secret)
}

/// A client's half of a handshake.
pub(super) struct Handshake(Box<HandshakeState>);

impl Handshake {
    /// Also returns the first message.
    pub fn start(secret: &[u8; 32]) -> Result<(Self, [u8; HANDSHAKE_BYTES]), snow::Error> {
        let (mut state, mut message) = (noise(secret)?.build_initiator()?, [0; HANDSHAKE_BYTES]);
        state.write_message(&[], &mut message)?;
        Ok((Self(Box::new(state)), message))
    }

    /// Whether this is the server's answer. A wrong one changes nothing.
    pub fn accepts(&mut self, response: &[u8]) -> bool {
        self.0.read_message(response, &mut []).is_ok()
    }

    pub fn into_session(self) -> Option<Session> {
        Session::after(*self.0)
    }
}

pub(super) struct Session {
    keys: StatelessTransportState,
    next_nonce: u64,
    received: ReplayWindow,
    /// The seconds since it last sent a datagram, and since it last received one.
    idle: f32,
    pub silence: f32,
}

impl Session {
    /// The server's half of a handshake. Also returns the answer.
    pub fn answer(secret: &[u8; 32], request: &[u8]) -> Option<(Self, [u8; HANDSHAKE_BYTES])> {
        let (mut state, mut message) = (noise(secret).ok()?.build_responder().ok()?, [0; HANDSHAKE_BYTES]);
        state.read_message(request, &mut []).ok()?;
        state.write_message(&[], &mut message).ok()?;
        Some((Self::after(state)?, message))
    }

    fn after(handshake: HandshakeState) -> Option<Self> {
        let keys = handshake.into_stateless_transport_mode().ok()?;
        Some(Self { keys, next_nonce: 0, received: ReplayWindow::default(), idle: 0.0, silence: 0.0 })
    }

    /// Returns a keep-alive datagram if one is due.
    pub fn advance(&mut self, seconds: f32) -> Option<Vec<u8>> {
        (self.idle, self.silence) = (self.idle + seconds, self.silence + seconds);
        (self.idle >= KEEPALIVE_SECONDS).then(|| self.seal(&[]))
    }

    /// Returns a whole datagram. This is the only place where a nonce is used.
    pub fn seal(&mut self, payload: &[u8]) -> Vec<u8> {
        let nonce = self.next_nonce;
        (self.next_nonce, self.idle) = (nonce + 1, 0.0);
        let mut datagram = bytes_of(&Header::Data { nonce });
        let start = datagram.len();
        datagram.resize(start + payload.len() + TAG_BYTES, 0);
        self.keys.write_message(nonce, payload, &mut datagram[start..]).expect("a packet fits a Noise message");
        datagram
    }

    /// `None` for a forgery, a repeat, or a datagram of another session.
    pub fn open(&mut self, nonce: u64, ciphertext: &[u8]) -> Option<Vec<u8>> {
        let mut payload = vec![0; ciphertext.len().checked_sub(TAG_BYTES)?];
        self.keys.read_message(nonce, ciphertext, &mut payload).ok()?;
        if !self.received.insert(nonce) {
            return None;
        }
        self.silence = 0.0;
        Some(payload)
    }
}

/// The nonces that have arrived. One that is 128 or more behind the latest counts as arrived.
#[derive(Default)]
struct ReplayWindow {
    latest: u64,
    /// Bit 0 is the latest, bit 1 the one before it.
    bits: u128,
}

impl ReplayWindow {
    /// Returns whether it is new.
    fn insert(&mut self, nonce: u64) -> bool {
        let shifted = |bits: u128, by: u64| bits.unbounded_shl(by.min(u128::BITS.into()) as u32);
        self.bits = shifted(self.bits, nonce.saturating_sub(self.latest));
        self.latest = self.latest.max(nonce);
        let bit = shifted(1, self.latest - nonce);
        let is_new = bit & !self.bits != 0;
        self.bits |= bit;
        is_new
    }
}
