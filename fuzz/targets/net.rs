//! Messages to a server and to a client that have met. The byte 0xfe parts them.
#![no_main]

use proscenium::net::harness;

fn plant() {
    let seeds = harness::seeds();
    seeds.iter().chain([&seeds.join(&0xfe)]).for_each(|seed| proscenium_fuzz::plant("net", seed));
}

libfuzzer_sys::fuzz_target!(init: plant(), |bytes: &[u8]| harness::feed(bytes.splitn(8, |&byte| byte == 0xfe)));
