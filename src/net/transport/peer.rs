//! The server's end of one session.

use std::{net::SocketAddr, time::Duration};

use renet::RenetClient;

use super::{
    channels::{packets_in, server_end, take_payloads},
    session::{GOODBYE, HEADER_BYTES, Header, REPLACED, Session},
    token::TokenId,
};
use crate::net::{message::take, socket::Socket};

pub struct Peer {
    pub address: SocketAddr,
    /// Only a server's key vouches for it.
    pub unique_id: u64,
    pub(super) token: TokenId,
    session: Session,
    pub channels: RenetClient,
    /// Whether it has said goodbye.
    pub has_left: bool,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, unique_id: u64, token: TokenId, session: Session) -> Self {
        Self { address, unique_id, token, session, channels: server_end(), has_left: false }
    }

    pub fn advance(&mut self, seconds: f32, socket: &Socket) {
        self.channels.update(Duration::from_secs_f32(seconds));
        if let Some(keepalive) = self.session.advance(seconds) {
            socket.send(self.address, &keepalive);
        }
    }

    /// Returns whether the datagram belongs to this session.
    pub fn receive(&mut self, mut datagram: &[u8]) -> bool {
        let Some(Header::Data { nonce }) = take(&mut datagram) else { return false };
        match self.session.open(nonce, datagram).as_deref() {
            None => return false,
            Some(GOODBYE) => self.has_left = true,
            Some(payload) => packets_in(payload).for_each(|packet| self.channels.process_packet(packet)),
        }
        true
    }

    /// The seconds since it was last heard from.
    pub fn silence(&self) -> f32 {
        self.session.silence
    }

    /// Returns how many bytes that put on the wire.
    pub fn flush(&mut self, socket: &Socket) -> usize {
        let mut sent = 0;
        for payload in take_payloads(&mut self.channels) {
            let datagram = self.session.seal(&payload);
            sent += datagram.len() + HEADER_BYTES;
            socket.send(self.address, &datagram);
        }
        sent
    }

    /// `is_replaced` tells the client that its player has joined anew.
    pub fn say_goodbye(mut self, socket: &Socket, is_replaced: bool) {
        if !self.has_left {
            socket.send_at_once(self.address, &self.session.seal(if is_replaced { REPLACED } else { GOODBYE }));
        }
    }
}
