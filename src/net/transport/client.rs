//! A client's socket, and its session with the server.

use std::{
    collections::VecDeque,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use renet::{Bytes, RenetClient};

use super::{
    channels::{RELIABLE, UNRELIABLE, channels, packets_in, take_payloads},
    session::{GOODBYE, HEADER_BYTES, Handshake, Header, KEEPALIVE_SECONDS, MOST_DATAGRAMS, REPLACED, Session},
    token::Credential,
};
use crate::net::{NetError, NetOptions, message::take, socket::Socket};

struct Request {
    handshake: Handshake,
    attempt: u64,
    datagram: Vec<u8>,
    waited: f32,
    until_repeat: f32,
}

enum Stage {
    Requesting(Request),
    Connected(Session),
    /// With the reason.
    Ended(String),
}

impl Stage {
    fn request(server: SocketAddr, options: &NetOptions, open_id: u64) -> Result<Self, NetError> {
        let Credential { sealed, secret } = Credential::new(options.token.as_deref(), server, open_id)?;
        let (handshake, message) = Handshake::start(&secret).map_err(|error| NetError::Socket {
            address: server.to_string(),
            error: std::io::Error::other(error.to_string()),
        })?;
        let attempt = u64::from_le_bytes(renetcode::generate_random_bytes());
        let datagram = Header::Request { attempt, token: sealed }.followed_by(&message);
        Ok(Self::Requesting(Request { handshake, attempt, datagram, waited: 0.0, until_repeat: 0.0 }))
    }
}

pub struct ClientTransport {
    socket: Socket,
    server: SocketAddr,
    open_id: u64,
    stage: Stage,
    pub channels: RenetClient,
    /// Messages with their channels, in the order of arrival, so that a destroy does not overtake an earlier call.
    pub inbox: VecDeque<(u8, Bytes)>,
    pub received_bytes: u64,
}

impl ClientTransport {
    /// `open_id` is its unique id if it has no token.
    pub fn connect(server: SocketAddr, options: &NetOptions, open_id: u64) -> Result<Self, NetError> {
        let local = match server {
            _ if server.ip().is_loopback() => server.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self {
            socket: Socket::bind((local, 0).into(), options)?,
            server,
            open_id,
            stage: Stage::request(server, options, open_id)?,
            channels: RenetClient::new(channels()),
            inbox: VecDeque::new(),
            received_bytes: 0,
        })
    }

    /// Starts a new session, under new keys.
    pub fn reconnect(&mut self, options: &NetOptions) -> Result<(), NetError> {
        self.say_goodbye();
        (self.stage, self.channels) =
            (Stage::request(self.server, options, self.open_id)?, RenetClient::new(channels()));
        self.inbox.clear();
        Ok(())
    }

    /// Returns why the session has ended, if it has. What came before that is still in the inbox.
    pub fn receive(&mut self, seconds: f32, timeout: f32) -> Option<String> {
        self.advance(seconds);
        for _ in 0..MOST_DATAGRAMS {
            let Some((from, datagram)) = self.socket.receive() else { break };
            self.received_bytes += (datagram.len() + HEADER_BYTES) as u64;
            if from == self.server {
                self.handle(&datagram);
            }
        }
        let server = self.server;
        match &self.stage {
            Stage::Ended(reason) => Some(reason.clone()),
            Stage::Requesting(request) if request.waited > timeout => {
                Some(format!("{server} does not answer: no server is there, or it runs an older version"))
            }
            Stage::Connected(session) if session.silence > timeout => {
                Some(format!("{server} has been silent for {timeout} seconds"))
            }
            _ => self.channels.disconnect_reason().map(|reason| format!("the connection broke: {reason}")),
        }
    }

    fn advance(&mut self, seconds: f32) {
        self.socket.advance(seconds);
        self.channels.update(Duration::from_secs_f32(seconds));
        match &mut self.stage {
            Stage::Requesting(request) => {
                (request.waited, request.until_repeat) = (request.waited + seconds, request.until_repeat - seconds);
                if request.until_repeat <= 0.0 {
                    request.until_repeat = KEEPALIVE_SECONDS;
                    self.socket.send(self.server, &request.datagram);
                }
            }
            Stage::Connected(session) => {
                if let Some(keepalive) = session.advance(seconds) {
                    self.socket.send(self.server, &keepalive);
                }
            }
            Stage::Ended(_) => {}
        }
    }

    fn handle(&mut self, mut datagram: &[u8]) {
        match (take(&mut datagram), &mut self.stage) {
            (Some(Header::Response { attempt }), Stage::Requesting(request)) if attempt == request.attempt => {
                let is_genuine = request.handshake.accepts(datagram);
                if is_genuine {
                    self.begin_session();
                }
            }
            (Some(Header::Refusal { attempt, why }), Stage::Requesting(request)) if attempt == request.attempt => {
                self.stage = Stage::Ended(format!("{} refuses the connection: {why}", self.server));
            }
            (Some(Header::Data { nonce }), Stage::Connected(session)) => match session.open(nonce, datagram).as_deref()
            {
                None => {}
                Some(GOODBYE) => self.stage = Stage::Ended("the server closed the connection".into()),
                Some(REPLACED) => self.stage = Stage::Ended("this player has joined from elsewhere".into()),
                Some(payload) => {
                    for packet in packets_in(payload) {
                        self.channels.process_packet(packet);
                        for channel in [RELIABLE, UNRELIABLE] {
                            let messages = std::iter::from_fn(|| self.channels.receive_message(channel));
                            self.inbox.extend(messages.map(|message| (channel, message)));
                        }
                    }
                }
            },
            _ => {}
        }
    }

    fn begin_session(&mut self) {
        if let Stage::Requesting(request) =
            std::mem::replace(&mut self.stage, Stage::Ended("the handshake failed".into()))
            && let Some(session) = request.handshake.into_session()
        {
            self.stage = Stage::Connected(session);
            self.channels.set_connected();
        }
    }

    /// The seconds since the server was last heard from.
    pub fn silence(&self) -> f32 {
        if let Stage::Connected(session) = &self.stage { session.silence } else { 0.0 }
    }

    pub fn flush(&mut self) {
        if let Stage::Connected(session) = &mut self.stage {
            for payload in take_payloads(&mut self.channels) {
                self.socket.send(self.server, &session.seal(&payload));
            }
        }
    }

    fn say_goodbye(&mut self) {
        if let Stage::Connected(session) = &mut self.stage {
            self.socket.send_at_once(self.server, &session.seal(GOODBYE));
        }
    }
}

impl Drop for ClientTransport {
    fn drop(&mut self) {
        self.say_goodbye();
    }
}
