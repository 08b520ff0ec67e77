//! URLs, and the project's file.

use super::stage::*;
use crate::gltf_file::{File, write};

// LOAD-6
#[test]
fn urls_parse_and_print() {
    let parse = |text: &str| text.parse::<Url>().unwrap();
    let url = parse("example.com:99/Arena#Red?Name=A%3Fb?listen?NAME=지민?game=X");
    assert_eq!((url.server.clone(), &*url.map, &*url.portal), (Some(("example.com".into(), 99)), "Arena", "Red"));
    assert_eq!((url.option("name"), url.is_set("Listen"), url.is_set("SpectatorOnly")), (Some("지민"), true, false));
    assert_eq!(url, parse("example.com:99/Arena?listen?NAME=지민?game=X#Red"));
    for text in ["Arena?name=A%20", "Arena#Red%C2%A0", "Arena ?"] {
        assert_eq!(parse(&parse(text).to_string()), parse(text));
    }
    for (text, server) in [
        ("10.0.0.1", ("10.0.0.1", 7777)),
        ("localhost", ("localhost", 7777)),
        ("[::1]:5", ("::1", 5)),
        ("host/", ("host", 7777)),
    ] {
        assert_eq!((parse(text).server, parse(text).map), (Some((server.0.into(), server.1)), String::new()));
    }
    assert!(["Lobby", "My Level.glb", "?listen", ""].iter().all(|text| parse(text).server.is_none()));
    assert!(
        ["host:0", "host:99999/Map", "../Map", "/etc/passwd", "host/a/b", "Map?=1", "C:\\Map.glb"]
            .iter()
            .all(|text| text.parse::<Url>().is_err())
    );

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..12))
            .map(|_| random.choice("aB1.:/?#=%[] é\n".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        let mut url = parse("Map");
        url.set_option("key", &text.replace(' ', "_"));
        assert_eq!(parse(&url.to_string()), url);
        _ = text.parse::<Url>();
    }
}

// LOAD-6
#[test]
fn only_relative_travel_inherits_options_and_no_map_is_the_default() {
    let mut game = Game::new(plain(), "Other?a=1?b=2#S3");
    for (url, travel, expected) in
        [("Other?B=3", Travel::Relative, "Other?a=1?B=3"), ("?c", Travel::Absolute, "Flat?c")]
    {
        game.open_url(url, travel);
        game.run(1);
        assert_eq!(game.url().unwrap().to_string(), expected);
    }
}

const FILE: &str = r#"version = 1
default_map = "광장"
maps = "levels"

[net]
timeout = 3

[input.actions]
Fire = ["MouseLeft", "padsouth"]
Use = "E"

[input.axes]
Zoom = { Wheel = 2, F3 = -0.5 }
"#;

#[test]
fn a_config_reads_the_same_however_it_was_saved_and_its_maps_are_found() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "levels/광장.GLB", File::square().glb());
    let utf16 = [0xfeff].into_iter().chain(FILE.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let saved = [FILE.into(), format!("\u{feff}{}", FILE.replace('\n', "\r\n")).into_bytes(), utf16];
    let configs = saved.map(|bytes: Vec<u8>| Config::load(write(folder.path(), "project.toml", bytes)).unwrap());
    assert!(configs.iter().all(|config| *config == configs[0]) && configs[0].net.timeout == 3.0);
    assert_eq!(Game::new(Project::new(configs[0].clone()), "").map_name(), Some("광장"));
}

#[test]
fn a_mistake_in_a_config_names_the_file_the_key_and_the_nearest_name() {
    for (right, wrong, message) in [
        (
            "default_map",
            "default_mop",
            r#"default_mop: there is no key named "default_mop"; the nearest is "default_map""#,
        ),
        ("timeout", "timout", r#"net.timout: there is no key named "timout"; the nearest is "timeout""#),
        (
            "MouseLeft",
            "MouseLef",
            r#"input.actions.Fire: there is no key named "MouseLef"; the nearest is "MouseLeft""#,
        ),
        ("= 3", "= \"soon\"", "net.timeout: invalid type: string"),
        ("= 3", "= -3", "net.timeout: it must be more than 0"),
        ("version = 1", "version = 2", "version: it is 2, and this program reads 1"),
        ("version = 1", "", "version is missing"),
        ("[net]", "[net", "TOML parse error at line 5"),
    ] {
        let error = Config::parse("my.toml", &FILE.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("my.toml: {message}")), "{error}");
    }
}
