//! Servers with a key, and their clients' tokens.

use std::{
    collections::HashSet,
    net::{SocketAddr, UdpSocket},
    time::{Duration, Instant},
};

use super::{stage::*, wire::*};

const KEY: [u8; 32] = [7; 32];

/// Its clients have a token for the unique id 1234.
fn keyed(seconds: u32) -> Party {
    let mut party = Party::host_with(plain, "Other?game=Hard?MaxPlayers=1", |net| net.key = Some(KEY));
    party.net.token = Some(issue_token(&KEY, 1234, party.server.listen_address().unwrap(), seconds).unwrap());
    party
}

#[test]
fn a_server_says_why_it_refuses_a_token() {
    let mut party = keyed(60);
    let address = party.server.listen_address().unwrap();
    let token = |key, address, seconds| Some(issue_token(key, 5, address, seconds).unwrap());
    for (token, reason) in [
        (None, "wants a valid connect token"),
        (token(&[8; 32], address, 60), "wants a valid connect token"),
        (token(&KEY, address, 0), "the connect token has expired"),
        (token(&KEY, "127.0.0.1:9".parse().unwrap(), 60), "it is not for 127.0.0.1:7777"),
        (Some(vec![1, 2, 3]), "the connect token is not valid"),
    ] {
        party.net.token = token;
        party.dial("");
        let said = party.refusal();
        assert!(said.contains(reason), "{said}");
    }
    let mut open = Party::host(plain, "Other");
    open.net.token = token(&KEY, address, 60);
    open.dial("");
    assert!(open.refusal().contains("it has no key"));
}

// NET-9
#[test]
fn a_client_follows_hard_travels_over_a_slow_or_bad_link() {
    for link in [slow_link(), bad_link()] {
        let mut party = keyed(600).over(link).with(1);
        for map in ["Flat", "Other", "Flat"] {
            party.travel(map);
            assert_eq!((party.server.replay_users().last(), party.server.count("Pilot")), (Some(&1234), 1));
        }
    }
}

// NET-9
#[test]
fn a_token_that_expires_during_play_lasts_through_a_hard_travel_but_starts_no_new_launch() {
    let (issued, mut party) = (Instant::now(), keyed(5));
    party = party.with(1);
    std::thread::sleep(Duration::from_millis(5500).saturating_sub(issued.elapsed()));
    party.travel("Flat");
    party.dial("");
    assert!(party.refusal().contains("the connect token has expired"));
}

// NET-9
#[test]
fn a_player_whose_game_crashed_rejoins_a_full_server_at_once() {
    let mut party = keyed(600).over(slow_link()).with(1);
    // It is never ticked again, and says no goodbye.
    let _crashed = party.clients.pop();
    party.dial("");
    party.run(120);
    assert!(is_playing(&party.clients[0]) && party.server.count("Pilot") == 1);
    party.server.assert_said("it has joined again");
}

/// Passes datagrams between a server and its latest client, and keeps them.
struct Relay {
    socket: UdpSocket,
    client: Option<SocketAddr>,
    passed: Vec<Vec<u8>>,
}

impl Relay {
    fn pump(&mut self, server: SocketAddr) {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let to = if from == server { self.client } else { Some(server) };
            self.client = if from == server { self.client } else { Some(from) };
            _ = self.socket.send_to(&buffer[..length], to.unwrap());
            self.passed.push(buffer[..length].into());
        }
    }
}

/// A nonce that is used twice under one key gives equal ciphertext for equal text, and two launches say much the same.
// NET-9
#[test]
fn two_launches_with_one_token_share_no_ciphertext() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let (public, mut own) = (socket.local_addr().unwrap(), launch("Other"));
    (own.is_dedicated, own.net.bind, own.net.key) = (true, "127.0.0.1:0".parse().unwrap(), Some(KEY));
    own.net.public_addresses.push(public);
    let mut server = Game::boot(plain(), &own, None).unwrap();
    let (mut relay, mut theirs) = (Relay { socket, client: None, passed: Vec::new() }, launch(&public.to_string()));
    let token = issue_token(&KEY, 1, public, 600).unwrap();
    theirs.net.token = Some(token.clone());

    let [first, second] = [(); 2].map(|()| {
        let mut client = Game::boot(plain(), &theirs, None).unwrap();
        for _ in 0..120 {
            client.run(1);
            relay.pump(server.listen_address().unwrap());
            server.run(1);
            relay.pump(server.listen_address().unwrap());
        }
        assert!(is_playing(&client));
        // Only the requests may be alike: they carry the token.
        let is_request = |datagram: &Vec<u8>| datagram.windows(64).any(|part| part == &token[500..564]);
        let sealed = relay.passed.drain(..).filter(|datagram| !is_request(datagram));
        sealed.flat_map(|datagram| datagram.windows(10).map(<[u8]>::to_vec).collect::<Vec<_>>()).collect::<HashSet<_>>()
    });
    assert!(first.len() > 2000 && first.is_disjoint(&second));
}
