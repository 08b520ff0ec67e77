//! Tells a mistyped map from a server's host name, so that no map's name is looked up on the network.

use std::net::IpAddr;

use crate::{gameplay::Url, level::MapLibrary};

/// Parses a URL. What the grammar takes for a host is a map after all if it looks like one; a port overrules that.
pub(super) fn parse_url(text: &str, maps: &MapLibrary) -> Result<Url, String> {
    let mut url = text.parse::<Url>().map_err(|error| error.to_string())?;
    let place = text.split(['?', '#']).next().unwrap_or_default().trim();
    if let Some((host, _)) = &url.server
        && !place.contains(':')
        && host.parse::<IpAddr>().is_err()
        && is_map(&host.to_lowercase(), place.contains('/'), maps)
    {
        (url.server, url.map) = (None, place.into());
    }
    Ok(url)
}

fn is_map(host: &str, has_slash: bool, maps: &MapLibrary) -> bool {
    let labels: Vec<_> = host.trim_end_matches('.').split('.').collect();
    let names: Vec<_> = maps.names().iter().map(|name| name.to_lowercase()).collect();
    // One slip in every four letters is allowed for.
    let is_near = |typed: &str| names.iter().any(|name| strsim::damerau_levenshtein(typed, name) <= name.len() / 4);
    let is_folder = |name: &str| {
        name == "maps"
            || maps.folder.iter().filter_map(|folder| folder.file_name()).any(|own| own.eq_ignore_ascii_case(name))
    };
    let is_top_level_domain =
        |label: &str| label.chars().count() >= 2 && !label.contains(|one: char| one.is_ascii_digit());
    match labels[..] {
        ["localhost"] => false,
        _ if names.iter().any(|name| *name == labels.join(".")) || labels.contains(&"") => true,
        // `Lobby.`, `Lobby/` and `maps/Lobby`, but not `myserver/Lobby`.
        [only] => !has_slash || is_near(only) || is_folder(only),
        // `Lobby.gbl` and `Level1.2`, but not `example.com`.
        [name, ending] => is_near(name) || is_near(host) || !is_top_level_domain(ending),
        // `lobby.example.com` is a host, whatever the maps are called.
        _ => is_near(host),
    }
}
