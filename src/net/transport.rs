//! renet's channels inside netcode's sessions. It drives `renetcode` itself, as `renet_netcode` does, because that
//! crate takes only a UDP socket, and ours may be a bad link or no socket at all.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, RenetServer, SendType};
use renetcode::{
    ClientAuthentication, ConnectToken, DisconnectReason, NetcodeClient, NetcodeServer, ServerAuthentication,
    ServerConfig, ServerResult, generate_random_bytes,
};

use super::{
    NetError, NetOptions,
    options::{NETCODE_PROTOCOL, token, wall_clock},
    socket::Socket,
};

pub(super) const RELIABLE: u8 = 0;
pub(super) const UNRELIABLE: u8 = 1;

/// netcode's own limit.
const MOST_CONNECTIONS: usize = 1024;

/// A flood of datagrams may take only so much of one frame.
const MOST_DATAGRAMS: usize = 8192;

/// Of UDP and IPv4.
const HEADER_BYTES: usize = 28;

/// The bytes that each side may have under way on a channel.
pub(super) const SERVER_BACKLOG: usize = 4 << 20;
pub(super) const CLIENT_BACKLOG: usize = 256 << 10;

fn channels() -> ConnectionConfig {
    let both = |max_memory_usage_bytes| {
        let reliable = SendType::ReliableOrdered { resend_time: Duration::from_millis(250) };
        let channel = |(channel_id, send_type)| ChannelConfig { channel_id, max_memory_usage_bytes, send_type };
        [(RELIABLE, reliable), (UNRELIABLE, SendType::Unreliable)].map(channel).into()
    };
    ConnectionConfig {
        available_bytes_per_tick: 60_000,
        server_channels_config: both(SERVER_BACKLOG),
        client_channels_config: both(CLIENT_BACKLOG),
    }
}

pub(super) enum Change {
    Connected(u64, SocketAddr),
    Disconnected(u64),
}

pub(super) struct ServerTransport {
    pub socket: Socket,
    pub channels: RenetServer,
    sessions: NetcodeServer,
    is_secure: bool,
}

impl ServerTransport {
    pub fn listen(options: &NetOptions) -> Result<Self, NetError> {
        let socket = Socket::bind(options.bind, options)?;
        let sessions = NetcodeServer::new(ServerConfig {
            current_time: wall_clock(),
            max_clients: MOST_CONNECTIONS,
            protocol_id: NETCODE_PROTOCOL,
            public_addresses: options.public_addresses.iter().copied().chain([socket.address]).collect(),
            authentication: options
                .key
                .map_or(ServerAuthentication::Unsecure, |private_key| ServerAuthentication::Secure { private_key }),
        });
        Ok(Self { socket, channels: RenetServer::new(channels()), sessions, is_secure: options.key.is_some() })
    }

    pub fn receive(&mut self, seconds: f32) -> Vec<Change> {
        let (step, mut changes) = (Duration::from_secs_f32(seconds), Vec::new());
        // Tokens expire by the wall clock, which a stalled game falls behind.
        let behind = if self.is_secure { wall_clock().saturating_sub(self.sessions.current_time()) } else { step };
        self.socket.advance(seconds);
        self.sessions.update(behind);
        self.channels.update(step);
        for _ in 0..MOST_DATAGRAMS {
            let Some((from, mut bytes)) = self.socket.receive() else { break };
            changes.extend(handle(
                self.sessions.process_packet(from, &mut bytes),
                &mut self.socket,
                &mut self.channels,
            ));
        }
        for id in self.sessions.clients_id() {
            changes.extend(handle(self.sessions.update_client(id), &mut self.socket, &mut self.channels));
        }
        while self.channels.get_event().is_some() {}
        changes
    }

    pub fn silence(&self, id: u64) -> f32 {
        self.sessions.time_since_last_received_packet(id).unwrap_or_default().as_secs_f32()
    }

    /// Returns how many bytes that put on the wire.
    pub fn flush(&mut self, id: u64) -> usize {
        let mut sent = 0;
        for payload in self.channels.get_packets_to_send(id).unwrap_or_default() {
            if let Ok((to, bytes)) = self.sessions.generate_payload_packet(id, &payload) {
                sent += bytes.len() + HEADER_BYTES;
                self.socket.send(to, bytes);
            }
        }
        sent
    }

    pub fn disconnect(&mut self, id: u64) {
        self.channels.remove_connection(id);
        if let ServerResult::ClientDisconnected { addr, payload: Some(bytes), .. } = self.sessions.disconnect(id) {
            self.socket.send_at_once(addr, bytes);
        }
    }
}

fn handle(result: ServerResult<'_, '_>, socket: &mut Socket, channels: &mut RenetServer) -> Option<Change> {
    match result {
        ServerResult::None => {}
        ServerResult::PacketToSend { addr, payload } => socket.send(addr, payload),
        ServerResult::Payload { client_id, payload } => _ = channels.process_packet_from(payload, client_id),
        ServerResult::ClientConnected { client_id, addr, payload, .. } => {
            channels.add_connection(client_id);
            socket.send(addr, payload);
            return Some(Change::Connected(client_id, addr));
        }
        ServerResult::ClientDisconnected { client_id, .. } => {
            channels.remove_connection(client_id);
            return Some(Change::Disconnected(client_id));
        }
    }
    None
}

pub(super) struct ClientTransport {
    socket: Socket,
    pub channels: RenetClient,
    session: NetcodeClient,
    pub received_bytes: u64,
}

impl ClientTransport {
    pub fn connect(server: SocketAddr, options: &NetOptions) -> Result<Self, NetError> {
        let local = match server {
            _ if server.ip().is_loopback() => server.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (socket, session) = (Socket::bind((local, 0).into(), options)?, Self::session(server, options)?);
        Ok(Self { socket, channels: RenetClient::new(channels()), session, received_bytes: 0 })
    }

    /// From the same port, since netcode lets a token be used again only there.
    pub fn reconnect(&mut self, options: &NetOptions) -> Result<(), NetError> {
        self.disconnect();
        (self.session, self.channels) =
            (Self::session(self.session.server_addr(), options)?, RenetClient::new(channels()));
        Ok(())
    }

    fn session(server: SocketAddr, options: &NetOptions) -> Result<NetcodeClient, NetError> {
        /// It is of no use to an open server, whose clock may be far from ours.
        const OPEN_SECONDS: u32 = 365 * 24 * 3600;
        let invalid = |why: &dyn ToString| NetError::Token(why.to_string());
        let connect_token = match &options.token {
            Some(bytes) => ConnectToken::read(&mut &bytes[..]).map_err(|error| invalid(&error))?,
            None => token(&[0; 32], u64::from_le_bytes(generate_random_bytes()), server, OPEN_SECONDS)?,
        };
        if connect_token.server_addresses[0] != Some(server)
            || connect_token.expire_timestamp < connect_token.create_timestamp
        {
            return Err(invalid(&format_args!("it is not for {server}")));
        }
        NetcodeClient::new(wall_clock(), ClientAuthentication::Secure { connect_token })
            .map_err(|error| invalid(&error))
    }

    /// Returns why the session has ended, if it has. What came before that can still be taken.
    pub fn receive(&mut self, seconds: f32, timeout: f32) -> Option<String> {
        let (step, server) = (Duration::from_secs_f32(seconds), self.session.server_addr());
        self.socket.advance(seconds);
        self.channels.update(step);
        for _ in 0..MOST_DATAGRAMS {
            let Some((from, mut bytes)) = self.socket.receive() else { break };
            self.received_bytes += (bytes.len() + HEADER_BYTES) as u64;
            if let Some(payload) =
                Some(&mut bytes).filter(|_| from == server).and_then(|bytes| self.session.process_packet(bytes))
            {
                self.channels.process_packet(payload);
            }
        }
        if self.session.is_connected() {
            self.channels.set_connected();
        }
        if !self.session.is_disconnected()
            && let Some((bytes, to)) = self.session.update(step)
        {
            self.socket.send(to, bytes);
        }
        let is_silent = self.session.time_since_last_received_packet().as_secs_f32() > timeout;
        Some(match (self.session.disconnect_reason(), self.channels.disconnect_reason()) {
            (Some(DisconnectReason::DisconnectedByServer), _) => "the server closed the connection".into(),
            (Some(DisconnectReason::ConnectionDenied), _) => "the server has no room for another connection".into(),
            (Some(reason), _) => reason.to_string(),
            (_, Some(reason)) => format!("the connection broke: {reason}"),
            _ if !is_silent => return None,
            _ if self.session.is_connected() => format!("{server} has been silent for {timeout} seconds"),
            _ => format!("{server} does not answer: no server is there, or it wants a valid connect token"),
        })
    }

    pub fn next(&mut self, channel: u8) -> Option<Bytes> {
        self.channels.receive_message(channel)
    }

    pub fn flush(&mut self) {
        if self.session.is_connected() {
            for payload in self.channels.get_packets_to_send() {
                if let Ok((to, bytes)) = self.session.generate_payload_packet(&payload) {
                    self.socket.send(to, bytes);
                }
            }
        }
    }

    pub fn disconnect(&mut self) {
        if self.session.is_connected()
            && let Ok((to, bytes)) = self.session.disconnect()
        {
            self.socket.send_at_once(to, bytes);
        }
    }
}

impl Drop for ClientTransport {
    fn drop(&mut self) {
        self.disconnect();
    }
}
