//! Tells a mistyped map from a server's host name, so that no map's name is looked up on the network.

use std::net::IpAddr;

use crate::{gameplay::Url, level::MapLibrary};

/// Endings that are far likelier a server's than a slip in a map's name.
const COMMON_DOMAINS: [&str; 10] = ["com", "net", "org", "io", "gg", "dev", "lan", "local", "home", "internal"];

/// Parses a URL. What the grammar takes for a host is a map after all if it looks like one; a port overrules that.
pub(super) fn parse_url(text: &str, maps: &MapLibrary) -> Result<Url, String> {
    let (place, rest) = text.split_at(text.find(['?', '#']).unwrap_or(text.len()));
    let (place, parsed) = (place.trim(), text.parse::<Url>());
    let is_map = !place.contains(':')
        && match &parsed {
            Ok(Url { server: Some((host, _)), .. }) => host.parse::<IpAddr>().is_err() && is_map(place, maps),
            Ok(_) => false,
            // `./Lobby` and `Cave v1.2` cannot be hosts.
            Err(_) => place.len() < 256 && !place.contains(char::is_control),
        };
    // Without its place, the rest is a URL's options and portal.
    let mut url = if is_map { rest.parse() } else { parsed }.map_err(|error| error.to_string())?;
    if is_map {
        url.map = place.into();
    }
    Ok(url)
}

fn is_map(place: &str, maps: &MapLibrary) -> bool {
    let place = place.to_lowercase();
    let (host, has_slash) = place.split_once('/').map_or((&*place, false), |(host, _)| (host, true));
    let labels: Vec<_> = host.trim_end_matches('.').split('.').collect();
    let names: Vec<_> = maps.names().iter().map(|name| name.to_lowercase()).collect();
    // One slip in every four letters is allowed for.
    let is_near = |typed: &str| names.iter().any(|name| strsim::damerau_levenshtein(typed, name) <= name.len() / 4);
    let is_folder = |name: &str| {
        ["maps", "levels", "assets"].contains(&name)
            || maps.folder.iter().filter_map(|folder| folder.file_name()).any(|own| own.eq_ignore_ascii_case(name))
    };
    let is_top_level_domain =
        |label: &str| label.chars().count() >= 2 && !label.contains(|one: char| one.is_ascii_digit());
    let is_file_ending = |label: &str| ["glb", "gltf"].iter().any(|own| strsim::damerau_levenshtein(label, own) <= 1);
    match labels[..] {
        ["localhost"] => false,
        _ if names.iter().any(|name| *name == labels.join(".")) || labels.contains(&"") => true,
        // `Lobby.`, `Lobby/` and `maps/Lobby`, but not `myserver/Lobby`.
        [only] => !has_slash || is_near(only) || is_folder(only),
        // `arena.lan` and `lobby.example.com` are hosts, whatever the maps are called.
        [.., ending] if COMMON_DOMAINS.contains(&ending) => false,
        // `Lobby.gbl`, `Lobby.glb.bak` and `Level1.2`, but not `example.ch`.
        [ref name @ .., ending] => {
            is_near(&name.join("."))
                || is_near(host)
                || !is_top_level_domain(ending)
                || labels[1..].iter().any(|label| label.len() > 2 && is_file_ending(label))
        }
        [] => false,
    }
}
