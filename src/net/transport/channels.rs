//! The reliable and the unreliable channel of a session.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use crate::net::message::{append, take};

pub const RELIABLE: u8 = 0;
pub const UNRELIABLE: u8 = 1;

/// The bytes that each side may have under way on a channel.
pub const SERVER_BACKLOG: usize = 4 << 20;
pub const CLIENT_BACKLOG: usize = 256 << 10;

/// One flush sends at most this many bytes. renet drops an unreliable message that does not fit in what is left.
pub const FLUSH_BYTES: usize = 60_000;

/// Packets share a datagram up to this many bytes, which nearly every path carries whole.
const SHARED_BYTES: usize = 1250;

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

/// The server's end of them. renet has one type for both ends.
pub(super) fn server_end() -> RenetClient {
    let mut config = channels();
    std::mem::swap(&mut config.server_channels_config, &mut config.client_channels_config);
    let mut end = RenetClient::new(config);
    end.set_connected();
    end
}

/// What is to be sent, as the payloads of datagrams. renet gives its acknowledgements a packet of their own, and a
/// datagram costs far more than its bytes do. So each payload has as many packets as fit, each after its length.
pub(super) fn take_payloads(end: &mut RenetClient) -> Vec<Vec<u8>> {
    let mut payloads: Vec<Vec<u8>> = Vec::new();
    for packet in end.get_packets_to_send() {
        let shared = payloads.pop_if(|last| last.len() + packet.len() <= SHARED_BYTES);
        let mut payload = shared.unwrap_or_else(|| Vec::with_capacity(packet.len() + 32));
        append(&mut payload, &packet.len());
        payload.extend(packet);
        payloads.push(payload);
    }
    payloads
}

/// The packets of such a payload, as far as they are whole.
pub(super) fn packets_in(mut payload: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length: usize = take(&mut payload)?;
        payload.split_off(..length)
    })
}
