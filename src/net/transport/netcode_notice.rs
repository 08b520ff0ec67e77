//! Tells a client of protocol 1, which speaks netcode's handshake, why it cannot join.
//!
//! Only an open server does, since netcode would repeat nonces under a real token's keys.

use std::net::SocketAddr;

use renet::RenetServer;
use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::{
    channels::{RELIABLE, channels},
    token::{NETCODE_PROTOCOL, NETCODE_VERSION, wall_clock},
};
use crate::net::{
    message::{ToClient, bytes_of, wrong_protocol},
    socket::Socket,
};

/// netcode's server cannot forget an unfinished handshake, so the whole server is dropped after this many seconds.
const LIFETIME: f32 = 10.0;

/// The server exists only after such a client has called.
#[derive(Default)]
pub(super) struct NetcodeNotice {
    server: Option<Box<NetcodeServer>>,
    age: f32,
}

impl NetcodeNotice {
    pub fn advance(&mut self, seconds: f32) {
        self.age += seconds;
        self.server.take_if(|_| self.age > LIFETIME);
    }

    pub fn receive(&mut self, from: SocketAddr, datagram: &mut [u8], socket: &Socket) {
        let Some((&prefix, rest)) = datagram.split_first() else { return };
        if self.server.is_none() && rest.starts_with(NETCODE_VERSION) {
            let config = ServerConfig {
                current_time: wall_clock(),
                max_clients: 64,
                protocol_id: NETCODE_PROTOCOL,
                public_addresses: Vec::new(),
                authentication: ServerAuthentication::Unsecure,
            };
            (self.server, self.age) = (Some(Box::new(NetcodeServer::new(config))), 0.0);
        }
        // The high bits are the length of a sequence number. renetcode trusts them, and a handshake needs one byte.
        let Some(server) = self.server.as_mut().filter(|_| prefix >> 4 <= 1) else { return };
        match server.process_packet(from, datagram) {
            ServerResult::PacketToSend { addr, payload } => socket.send(addr, payload),
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                socket.send(addr, payload);
                let mut sender = RenetServer::new(channels());
                sender.add_connection(client_id);
                sender.send_message(client_id, RELIABLE, bytes_of(&ToClient::Closed(wrong_protocol(1))));
                for packet in sender.get_packets_to_send(client_id).unwrap_or_default() {
                    if let Ok((to, datagram)) = server.generate_payload_packet(client_id, &packet) {
                        socket.send(to, datagram);
                    }
                }
            }
            _ => {}
        }
    }
}
