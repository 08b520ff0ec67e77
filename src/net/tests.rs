//! What no honest peer can send, and so no test of the public API.

use super::{
    Client, Net, NetEvent, Server,
    harness::{call, frame, messages, pair},
    message::{ToServer, bytes_of},
    transport::RELIABLE,
};

#[test]
fn a_message_that_is_too_large_of_another_protocol_or_the_wrong_way_round_ends_the_connection() {
    for (message, reason) in [
        (ToServer::Call(call(0, vec![0; 5000])), "the limit is 4096"),
        (
            ToServer::Hello { protocol: 99, classes: Vec::new(), options: String::new() },
            "the client speaks protocol 99",
        ),
        (ToServer::Call(call(1, Vec::new())), "not one that this side may make"),
    ] {
        let (mut server, mut client, _) = pair();
        client.resource_mut::<Net>().client.as_mut().unwrap().send(RELIABLE, &message);
        let heard: Vec<_> = (0..5).flat_map(|_| (frame(&mut server), frame(&mut client)).1).collect();
        assert!(matches!(&heard[0], NetEvent::Closed(why) if why.contains(reason)), "{heard:?}");
    }
}

/// A length is believed only as far as there are bytes for it, so these would abort the test if they were allocated.
#[test]
fn arbitrary_and_damaged_messages_neither_panic_nor_allocate_what_they_claim() {
    let (mut server, mut client, id) = pair();
    let seeds = messages(&server);
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..60_000 {
        let mut bytes = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..=bytes.len());
            let new = match random.u8(..3) {
                0 => bytes_of(&(u64::MAX >> random.u32(..24))),
                1 => vec![random.u8(..8)],
                _ => (0..random.usize(..12)).map(|_| random.u8(..)).collect(),
            };
            bytes.splice(at..(at + random.usize(..3)).min(bytes.len()), new);
        }
        accepted[0] += usize::from(Server::handle(&mut server, id, &bytes).is_ok());
        accepted[1] += usize::from(Client::handle(&mut client, &bytes).is_ok());
    }
    assert!(accepted.iter().all(|count| (5000..55_000).contains(count)), "{accepted:?}");
}
