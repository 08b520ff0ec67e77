//! A URL that is read, written and read again is the same.
#![no_main]

use proscenium::gameplay::Url;

fn plant() {
    for seed in ["Arena?listen?name=A%20b#Red", "127.0.0.1:7777/Lobby?game=Contest", "[::1]:9?name=가", "localhost:80"]
    {
        proscenium_fuzz::plant("url", seed.as_bytes());
    }
}

libfuzzer_sys::fuzz_target!(init: plant(), |text: &str| {
    let Ok(url) = text.parse::<Url>() else { return };
    let written = url.to_string();
    // Escapes can take it past the limit.
    if written.len() <= 2048 {
        assert_eq!(written.parse::<Url>().ok(), Some(url), "{written:?}");
    }
});
