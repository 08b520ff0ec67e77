//! What the public API cannot show: nonces, unfinished handshakes, and peers that are not our own client.

use std::{net::SocketAddr, time::Duration};

use renet::RenetClient;
use renetcode::{ClientAuthentication, NetcodeClient};

use super::{
    channels::channels,
    listener::MOST_PENDING,
    session::{Handshake, Header, Session},
    token::{Credential, NETCODE_PROTOCOL, wall_clock},
    *,
};
use crate::net::{MemoryNetwork, NetOptions, message::take, socket::Socket};

const TIMEOUT: f32 = 10.0;

fn open_server() -> (Listener, SocketAddr, NetOptions) {
    let options = NetOptions { memory: Some(MemoryNetwork::default()), ..NetOptions::default() };
    (Listener::listen(&options).unwrap(), options.bind, options)
}

/// Returns the peers that have joined in this frame.
fn listen(server: &mut Listener, seconds: f32) -> Vec<Peer> {
    server.advance(seconds, TIMEOUT);
    let datagrams: Vec<_> = std::iter::from_fn(|| server.socket.receive()).collect();
    datagrams.into_iter().filter_map(|(from, mut datagram)| server.receive(from, &mut datagram, false)).collect()
}

fn open(session: &mut Session, mut datagram: &[u8]) -> Option<Vec<u8>> {
    let Some(Header::Data { nonce }) = take(&mut datagram) else { panic!("it is not data") };
    session.open(nonce, datagram)
}

#[test]
fn a_replayed_request_gets_other_keys_and_a_datagram_counts_once() {
    let (mut handshake, request) = Handshake::start(&[7; 32]).unwrap();
    let [(mut first, response), (mut replayed, _)] = [(); 2].map(|()| Session::answer(&[7; 32], &request).unwrap());
    assert!(Session::answer(&[8; 32], &request).is_none());
    assert_ne!(first.seal(b"the same"), replayed.seal(b"the same"));

    assert!(!handshake.accepts(&request) && handshake.accepts(&response));
    let mut client = handshake.into_session().unwrap();
    let sent: Vec<_> = (0..200).map(|number| client.seal(&[number; 2])).collect();
    assert_eq!(open(&mut replayed, &sent[0]), None);
    let arrivals = [1, 0, 1, 199, 100, 100, 50].map(|number| open(&mut first, &sent[number]).map(|payload| payload[0]));
    assert_eq!(arrivals, [Some(1), Some(0), None, Some(199), Some(100), None, None]);
}

#[test]
fn unfinished_handshakes_keep_nobody_out_and_time_out() {
    let (mut server, address, options) = open_server();
    let stranger = Socket::bind("127.0.0.1:0".parse().unwrap(), &options).unwrap();
    let Credential { sealed, secret } = Credential::new(None, address, 1).unwrap();
    let (_, message) = Handshake::start(&secret).unwrap();
    for attempt in 0..MOST_PENDING as u64 + 10 {
        stranger.send(address, &Header::Request { attempt, token: sealed.clone() }.followed_by(&message));
        listen(&mut server, 0.0);
    }
    assert_eq!(server.pending_count(), MOST_PENDING);

    let mut client = ClientTransport::connect(address, &options, 2).unwrap();
    let joined = (0..4).flat_map(|_| (client.receive(0.3, TIMEOUT), listen(&mut server, 0.3)).1);
    assert_eq!(Vec::from_iter(joined.map(|peer| peer.unique_id)), [2]);
    listen(&mut server, TIMEOUT);
    assert_eq!(server.pending_count(), 0);
}

#[test]
fn a_token_names_its_player_and_its_server_in_either_family() {
    for address in ["127.0.0.1:7", "[::1]:7777"].map(|text| text.parse().unwrap()) {
        let credential = Credential::new(Some(&issue_token(&[1; 32], 42, address, 60).unwrap()), address, 0).unwrap();
        let claims = credential.sealed.open(&[1; 32]).unwrap();
        assert_eq!((claims.unique_id, claims.server, claims.secret), (42, address, credential.secret));

        let mut prolonged = credential.sealed.clone();
        prolonged.expires_at += 1;
        assert!(prolonged.open(&[1; 32]).is_none() && credential.sealed.open(&[2; 32]).is_none());
    }
}

#[test]
fn a_client_of_protocol_1_is_told_so_and_garbage_is_ignored() {
    let (mut server, server_addr, options) = open_server();
    let socket = Socket::bind("127.0.0.1:0".parse().unwrap(), &options).unwrap();
    let login =
        ClientAuthentication::Unsecure { protocol_id: NETCODE_PROTOCOL, client_id: 1, server_addr, user_data: None };
    let (mut old, mut messages) = (NetcodeClient::new(wall_clock(), login).unwrap(), RenetClient::new(channels()));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3 {
        if let Some((datagram, to)) = old.update(Duration::from_millis(300)) {
            socket.send(to, datagram);
        }
        for _ in 0..2000 {
            socket.send(server_addr, &(0..random.usize(..40)).map(|_| random.u8(..)).collect::<Vec<_>>());
        }
        assert!(listen(&mut server, 0.3).is_empty());
        while let Some((_, mut datagram)) = socket.receive() {
            old.process_packet(&mut datagram).into_iter().for_each(|packet| messages.process_packet(packet));
        }
    }
    let told = messages.receive_message(RELIABLE).unwrap();
    assert!(String::from_utf8_lossy(&told).contains("the client speaks protocol 1"));
}
