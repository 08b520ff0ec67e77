use std::net::{Ipv4Addr, SocketAddr};

use super::{MemoryNetwork, Resolver};

/// Of a URL that names none.
pub const DEFAULT_PORT: u16 = 7777;

/// Why a world cannot listen or connect.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum NetError {
    #[error("cannot use the address {address}: {error}")]
    Socket { address: String, error: std::io::Error },
    #[error("the connect token is not valid: {0}")]
    Token(String),
}

/// A bad link to try a game on. It acts on what one machine sends, and again on what it receives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkConditions {
    /// The share of packets that are lost, each way.
    pub loss: f32,
    /// Seconds added to a round trip.
    pub lag: f32,
    /// Up to this many more seconds each way, which reorders packets.
    pub jitter: f32,
    /// The share of packets that arrive twice.
    pub duplicates: f32,
    /// Of the dice.
    pub seed: u64,
}

/// How one process reaches the network.
#[derive(Clone)]
#[non_exhaustive]
pub struct NetOptions {
    /// Where a server listens. The default is loopback; port 0 picks one.
    pub bind: SocketAddr,
    /// With a key, a server takes only clients whose token was [issued](super::issue_token) with it.
    pub key: Option<[u8; 32]>,
    /// The addresses that tokens may name, beside the one that is bound.
    pub public_addresses: Vec<SocketAddr>,
    /// A client's connect token.
    pub token: Option<Vec<u8>>,
    /// The default is a perfect link.
    pub conditions: LinkConditions,
    /// In place of UDP.
    pub memory: Option<MemoryNetwork>,
    /// Looks up host names. The default is the system's.
    pub resolver: Resolver,
}

impl Default for NetOptions {
    fn default() -> Self {
        Self {
            bind: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            key: None,
            public_addresses: Vec::new(),
            token: None,
            conditions: LinkConditions::default(),
            memory: None,
            resolver: Resolver::default(),
        }
    }
}

/// Without the secrets.
impl std::fmt::Debug for NetOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NetOptions")
            .field("bind", &self.bind)
            .field("conditions", &self.conditions)
            .finish_non_exhaustive()
    }
}

/// A project's network settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetTuning {
    /// How often a server sends changes, each second.
    pub update_rate: f32,
    /// The most that it sends one client in a second, with the headers of UDP and IP. Reliable calls are never held
    /// back, but count.
    pub bytes_per_second: u32,
    /// The seconds of silence after which either side gives up.
    pub timeout: f32,
    /// The longest message from a client, which is dropped for a longer one. Both sides need the same. It counts as 256 KiB
    /// at most, which is all that a client can have under way.
    pub client_message_bytes: u32,
    /// The longest arguments of a call from a server; likewise 4 MiB at most. An unreliable call is never
    /// longer than 60,000 bytes, in either direction.
    pub server_call_bytes: u32,
}

impl Default for NetTuning {
    fn default() -> Self {
        Self {
            update_rate: 30.0,
            bytes_per_second: 25_000,
            timeout: 10.0,
            client_message_bytes: 4096,
            server_call_bytes: 64 << 10,
        }
    }
}
