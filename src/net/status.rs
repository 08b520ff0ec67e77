//! What the network reports to the layers above.

use super::ConnectionId;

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
    /// The seconds since the other side was last heard from.
    pub silence: f32,
}

impl NetStats {
    /// Whether the other side has been silent for a second. A working connection never is.
    pub fn is_stalled(&self) -> bool {
        self.silence > 1.0
    }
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
