//! A project's TOML file.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Map;

use crate::{
    class::{Unknown, Value, convert},
    gameplay::{Bindings, Control},
    net::NetTuning,
};

const VERSION: u32 = 1;

/// What is wrong with a config file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {why}")]
#[non_exhaustive]
pub struct ConfigError {
    /// Its name.
    pub file: String,
    /// The key, and its fault.
    pub why: String,
}

/// The classes that the engine makes its own objects from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the keys of the file")]
pub struct ClassNames {
    pub engine: String,
    pub game_instance: String,
    pub viewport_client: String,
    pub local_player: String,
    pub world_settings: String,
    pub default_mode: String,
}

/// A project's settings. `docs/gameplay.md` describes the file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The URL that the game starts with, and falls back to.
    pub default_map: String,
    /// The map between two others in a seamless travel. With none, that one is empty.
    pub transition_map: Option<String>,
    /// The folder whose glTF files are maps.
    pub maps: Option<PathBuf>,
    /// The engine's own classes.
    pub classes: ClassNames,
    /// Actions and axes.
    pub input: Bindings,
    /// The network.
    pub net: NetTuning,
    /// How many components a streaming level places or registers in a frame.
    pub streaming_budget: usize,
    /// Whether a key opens the console at first.
    pub console: bool,
    /// How much a map's file may ask for. The project's file has no key for it.
    pub import_limits: crate::import::ImportLimits,
    pub(super) file: String,
}

impl Config {
    /// The defaults, with this map to start in.
    pub fn new(default_map: &str) -> Self {
        let classes = ClassNames {
            engine: "Engine".into(),
            game_instance: "GameInstance".into(),
            viewport_client: "ViewportClient".into(),
            local_player: "LocalPlayer".into(),
            world_settings: "WorldSettings".into(),
            default_mode: "BaseMode".into(),
        };
        let (default_map, input, net) = (default_map.into(), Bindings::default(), NetTuning::default());
        Self {
            default_map,
            transition_map: None,
            import_limits: Default::default(),
            maps: None,
            classes,
            input,
            net,
            streaming_budget: 200,
            console: true,
            file: "the config".into(),
        }
    }

    /// Reads a file. Its `maps` is relative to its own folder, which is also the default.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let (file, name) = (file.as_ref(), file.as_ref().display().to_string());
        let text = std::fs::read(file).map_err(|error| error.to_string()).and_then(decode);
        let mut config = Self::parse(&name, &text.map_err(|why| ConfigError { file: name.clone(), why })?)?;
        let folder = Path::new(".").join(file.parent().unwrap_or(file)).join(config.maps.unwrap_or_default());
        config.maps = Some(folder.clone());
        folder
            .read_dir()
            .map(|_| config)
            .map_err(|error| ConfigError { file: name, why: format!("maps: {}: {error}", folder.display()) })
    }

    /// Reads the text of one. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, ConfigError> {
        let keys = toml::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string().trim_end().to_owned());
        let read = keys.and_then(|keys| Self::read(Table { path: String::new(), keys, known: Vec::new() }));
        read.map(|config| Self { file: name.into(), ..config }).map_err(|why| ConfigError { file: name.into(), why })
    }

    fn read(mut top: Table) -> Result<Self, String> {
        let (mut version, mut default_map, mut own) = (None, None::<String>, Self::new(""));
        top.read("version", &mut version)?;
        if let Some(version) = version.filter(|&version: &u32| version != VERSION) {
            return Err(format!("version: it is {version}, and this program reads {VERSION}"));
        }
        let mut maps = None::<String>;
        top.read("default_map", &mut default_map)?;
        top.read("transition_map", &mut own.transition_map)?;
        top.read("maps", &mut maps)?;
        top.read("streaming_budget", &mut own.streaming_budget)?;
        top.read("console", &mut own.console)?;
        own.maps = maps.map(|folder| folder.replace('\\', "/").into());

        let (mut classes, names) = (top.table("classes")?, &mut own.classes);
        classes.read("engine", &mut names.engine)?;
        classes.read("game_instance", &mut names.game_instance)?;
        classes.read("viewport_client", &mut names.viewport_client)?;
        classes.read("local_player", &mut names.local_player)?;
        classes.read("world_settings", &mut names.world_settings)?;
        classes.read("default_mode", &mut names.default_mode)?;
        classes.finish()?;

        let mut net = top.table("net")?;
        net.read("update_rate", &mut own.net.update_rate)?;
        net.read("bytes_per_second", &mut own.net.bytes_per_second)?;
        net.read("timeout", &mut own.net.timeout)?;
        net.read("client_message_bytes", &mut own.net.client_message_bytes)?;
        net.read("server_call_bytes", &mut own.net.server_call_bytes)?;
        net.finish()?;
        let amounts = [
            ("update_rate", own.net.update_rate),
            ("bytes_per_second", own.net.bytes_per_second as f32),
            ("timeout", own.net.timeout),
            ("client_message_bytes", own.net.client_message_bytes as f32),
            ("server_call_bytes", own.net.server_call_bytes as f32),
        ];
        if let Some((key, _)) = amounts.iter().find(|(_, amount)| *amount <= 0.0) {
            return Err(format!("net.{key}: it must be more than 0"));
        }

        read_input(top.table("input")?, &mut own.input)?;
        top.finish()?;
        version.ok_or(format!("version is missing: the file needs the line `version = {VERSION}`"))?;
        own.default_map = default_map.ok_or("default_map is missing")?;
        Ok(own)
    }
}

fn read_input(mut input: Table, bindings: &mut Bindings) -> Result<(), String> {
    for (name, controls) in input.table("actions")?.keys {
        let names = convert::<Vec<String>>(&if controls.is_array() { controls } else { Value::Array(vec![controls]) });
        let controls =
            names.and_then(|names| names.iter().map(|name| name.parse()).collect::<Result<Vec<Control>, _>>());
        bindings.bind_action(&name, controls.map_err(|why| format!("input.actions.{name}: {why}"))?);
    }
    for (name, controls) in input.table("axes")?.keys {
        let factors = convert::<Map<String, Value>>(&controls);
        let one = |(control, factor): (&String, &Value)| Ok((control.parse()?, convert(factor)?));
        let controls = factors.and_then(|factors| factors.iter().map(one).collect::<Result<Vec<_>, String>>());
        bindings.bind_axis(&name, controls.map_err(|why| format!("input.axes.{name}: {why}"))?);
    }
    input.finish()
}

/// UTF-8, or the UTF-16 that Windows programs write.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let units = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => units(u16::from_le_bytes),
        [0xfe, 0xff, ..] => units(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    text.ok_or("it is not text in UTF-8 or UTF-16".into())
}

/// Keys that have not been read yet.
struct Table {
    path: String,
    keys: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Table {
    /// A key that is not there leaves the default.
    fn read<T: DeserializeOwned>(&mut self, key: &'static str, into: &mut T) -> Result<(), String> {
        self.known.push(key);
        let Some(value) = self.keys.shift_remove(key) else { return Ok(()) };
        convert(&value).map(|value| *into = value).map_err(|why| format!("{}{key}: {why}", self.path))
    }

    fn table(&mut self, key: &'static str) -> Result<Self, String> {
        let mut table = Self { path: format!("{}{key}.", self.path), keys: Map::new(), known: Vec::new() };
        self.read(key, &mut table.keys).map(|()| table)
    }

    fn finish(self) -> Result<(), String> {
        let Some(key) = self.keys.keys().next() else { return Ok(()) };
        Err(format!("{}{key}: there is {}", self.path, Unknown::among("key", key, self.known)))
    }
}
