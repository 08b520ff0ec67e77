//! The reliable and the unreliable channel of a session.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, SendType};

pub const RELIABLE: u8 = 0;
pub const UNRELIABLE: u8 = 1;

/// The bytes that each side may have under way on a channel.
pub const SERVER_BACKLOG: usize = 4 << 20;
pub const CLIENT_BACKLOG: usize = 256 << 10;

/// One flush sends at most this many bytes. renet drops an unreliable message that does not fit in what is left.
pub const FLUSH_BYTES: usize = 60_000;

/// Whether a message takes more than one datagram. Such an unreliable one gets a flush to itself.
pub fn is_sliced(message: &[u8]) -> bool {
    message.len() > 1200
}

pub(super) fn channels() -> ConnectionConfig {
    let both = |max_memory_usage_bytes, resend_millis| {
        let reliable = SendType::ReliableOrdered { resend_time: Duration::from_millis(resend_millis) };
        let channel = |(channel_id, send_type)| ChannelConfig { channel_id, max_memory_usage_bytes, send_type };
        [(RELIABLE, reliable), (UNRELIABLE, SendType::Unreliable)].map(channel).into()
    };
    ConnectionConfig {
        available_bytes_per_tick: FLUSH_BYTES as u64,
        server_channels_config: both(SERVER_BACKLOG, 250),
        // A client sends little, and a shot that is lost must come again while the server can still rewind to it.
        client_channels_config: both(CLIENT_BACKLOG, 100),
    }
}
