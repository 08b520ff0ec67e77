//! A client's connection to its server.

use super::{
    NetError, NetOptions, NetStats, NetTuning,
    message::{Ack, PROTOCOL, ToServer, bytes_of},
    proxy_table::Proxies,
    transport::{ClientTransport, RELIABLE, UNRELIABLE, is_sliced},
};

/// Acknowledgements are sent this often, in seconds, however fast the client's frames are.
const ACK_INTERVAL: f32 = 0.015;
/// A quiet client sends them with its other messages, and alone only after this many seconds.
const QUIET_ACK_INTERVAL: f32 = 0.04;

pub(crate) struct Client {
    pub(super) transport: ClientTransport,
    pub(super) classes: Vec<(&'static str, u32)>,
    pub(super) proxies: Proxies,
    pub(super) options: String,
    /// The server's, and the last one that this client has loaded.
    pub(super) epoch: u32,
    pub(super) loaded_epoch: Option<u32>,
    pub(super) caught_up_epoch: Option<u32>,
    pub(super) ack: Ack,
    pub(super) since_ack: f32,
    /// Whether it sends as few packets as it can, to spare a crowded server.
    pub is_quiet: bool,
    pub(super) has_queued: bool,
    pub(super) ended: Option<String>,
}

impl Client {
    pub fn reconnect(&mut self, options: &NetOptions) -> Result<(), NetError> {
        self.transport.reconnect(options)?;
        (self.ack, self.loaded_epoch, self.caught_up_epoch, self.ended) = Default::default();
        self.say_hello();
        Ok(())
    }

    pub(super) fn say_hello(&mut self) {
        let classes = self.classes.iter().map(|&(_, digest)| digest).collect();
        self.send(RELIABLE, &ToServer::Hello { protocol: PROTOCOL, classes, options: self.options.clone() });
    }

    pub fn report_level(&mut self, level: u16, is_visible: bool) {
        if self.loaded_epoch == Some(self.epoch) {
            self.send(RELIABLE, &ToServer::Level { epoch: self.epoch, level, is_visible });
        }
    }

    /// Whether the placed actors of the server's map have their first values.
    pub fn is_caught_up(&self) -> bool {
        self.caught_up_epoch == Some(self.epoch)
    }

    pub(super) fn stats(&self) -> NetStats {
        let channels = &self.transport.channels;
        NetStats {
            round_trip: channels.rtt() as f32,
            loss: channels.packet_loss() as f32,
            bytes_to_client: self.transport.received_bytes,
            silence: self.transport.silence(),
        }
    }

    pub(super) fn send(&mut self, channel: u8, message: &ToServer) {
        let bytes = bytes_of(message);
        self.has_queued = true;
        let is_alone = channel == UNRELIABLE && is_sliced(&bytes);
        if is_alone {
            self.transport.flush();
        }
        self.transport.channels.send_message(channel, bytes);
        if is_alone {
            self.transport.flush();
        }
    }

    pub(super) fn receive(&mut self, seconds: f32, tuning: &NetTuning) {
        self.since_ack += seconds;
        self.ended = self.transport.receive(seconds, tuning.timeout);
    }

    pub(super) fn flush(&mut self) {
        if self.is_quiet && !self.has_queued && self.since_ack < QUIET_ACK_INTERVAL {
            return;
        }
        if self.since_ack >= ACK_INTERVAL && self.transport.channels.is_connected() {
            self.since_ack = 0.0;
            self.send(UNRELIABLE, &ToServer::Ack(self.ack));
        }
        self.has_queued = false;
        self.transport.flush();
    }
}
