use std::{fmt, net::IpAddr, str::FromStr};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::net::DEFAULT_PORT;

const MOST_BYTES: usize = 2048;
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'?').add(b'#').add(b'=').add(b'%');

/// Why a text is no URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{url:?} is not a URL: {why}")]
#[non_exhaustive]
pub struct UrlError {
    /// Its start.
    pub url: String,
    /// What is wrong with it.
    pub why: &'static str,
}

/// Where to go: `[host[:port]/]Map[?key[=value]]…[#Portal]`. Options and the portal may have `%` escapes.
///
/// Alone, a word is a host if it has a port or a dot, or is `localhost`; and else a map, as is `Name.glb`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Url {
    /// The host and port of a server to join.
    pub server: Option<(String, u16)>,
    /// Empty for the project's default.
    pub map: String,
    /// The tag of a player start. It may be empty.
    pub portal: String,
    options: Vec<(String, String)>,
}

impl Url {
    /// An option's value, whatever the case of its key. One that has none is empty.
    pub fn option(&self, key: &str) -> Option<&str> {
        self.options.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    /// Whether it has an option, with any value but `0` or `false`.
    pub fn is_set(&self, key: &str) -> bool {
        self.option(key).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    /// Adds an option, or replaces it.
    pub fn set_option(&mut self, key: &str, value: &str) {
        self.options.retain(|(own, _)| !own.eq_ignore_ascii_case(key));
        self.options.push((key.into(), value.into()));
    }

    /// With the options of another that it lacks itself.
    pub(crate) fn inheriting(self, base: &Self) -> Self {
        let mut url = Self { options: base.options.clone(), ..self };
        self.options.iter().for_each(|(key, value)| url.set_option(key, value));
        url
    }
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let wrong = |why| UrlError { url: text.chars().take(80).collect(), why };
        if text.len() > MOST_BYTES {
            return Err(wrong("it is longer than 2,048 bytes"));
        }
        let (mut url, text) = (Self::default(), text.trim());
        let (place, mut rest) = text.split_at(text.find(['?', '#']).unwrap_or(text.len()));
        let place = place.trim_end();
        let unescaped = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        while let Some(after) = rest.get(1..) {
            let (item, next) = after.split_at(after.find(['?', '#']).unwrap_or(after.len()));
            match item.split_once('=').unwrap_or((item, "")) {
                _ if rest.starts_with('#') => url.portal = unescaped(item),
                ("", "") => {}
                ("", _) => return Err(wrong("an option has no key")),
                (key, value) => url.set_option(&unescaped(key), &unescaped(value)),
            }
            rest = next;
        }
        let lower = place.to_lowercase();
        let is_host = (lower.contains([':', '.']) || lower == "localhost")
            && !lower.ends_with(".glb")
            && !lower.ends_with(".gltf");
        let (server, map) = match place.split_once('/') {
            Some((server, map)) => (Some(server), map),
            None if is_host => (Some(place), ""),
            None => (None, place),
        };
        if map.contains(['/', '\\', ':']) || map.contains(char::is_control) {
            return Err(wrong("a map has a name, not a path"));
        }
        (url.server, url.map) = (server.map(parse_server).transpose().map_err(wrong)?, map.into());
        Ok(url)
    }
}

fn parse_server(text: &str) -> Result<(String, u16), &'static str> {
    let bare = |host: &str| host.trim_start_matches('[').trim_end_matches(']').to_owned();
    let (host, port) = match text.rsplit_once(':').filter(|_| bare(text).parse::<IpAddr>().is_err()) {
        Some((host, port)) => {
            (bare(host), port.parse().ok().filter(|&port| port > 0).ok_or("its port is not from 1 to 65535")?)
        }
        None => (bare(text), DEFAULT_PORT),
    };
    let is_name =
        host.starts_with(char::is_alphanumeric) && host.chars().all(|one| one.is_alphanumeric() || ".-_".contains(one));
    if is_name || host.parse::<IpAddr>().is_ok() {
        Ok((host, port))
    } else {
        Err("what is before its slash or port is no host")
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Letters of any script stay readable.
        let escaped = |text: &str| -> String {
            let one = |one: char| {
                if one.is_ascii() || one.is_whitespace() {
                    utf8_percent_encode(&one.to_string(), ESCAPED).to_string()
                } else {
                    one.into()
                }
            };
            text.chars().map(one).collect()
        };
        match &self.server {
            Some((host, port)) if host.contains(':') => write!(f, "[{host}]:{port}/")?,
            Some((host, port)) => write!(f, "{host}:{port}/")?,
            None => {}
        }
        f.write_str(&self.map)?;
        for (key, value) in &self.options {
            write!(f, "?{}{}{}", escaped(key), if value.is_empty() { "" } else { "=" }, escaped(value))?;
        }
        if self.portal.is_empty() { Ok(()) } else { write!(f, "#{}", escaped(&self.portal)) }
    }
}
