use super::{Config, Module};
use crate::{gameplay::GameEvent, level::MapSource, net::NetOptions, world::World};

pub(super) type Subscriber = Box<dyn FnMut(&mut World, &GameEvent)>;

/// A game: its config, its modules and its maps.
#[must_use]
pub struct Project {
    /// Its settings.
    pub config: Config,
    pub(super) modules: Vec<Box<dyn Module>>,
    pub(super) maps: Vec<(String, MapSource)>,
    pub(super) subscribers: Vec<Subscriber>,
}

impl Project {
    /// With only the maps in the config's folder.
    pub fn new(config: Config) -> Self {
        Self { config, modules: Vec::new(), maps: Vec::new(), subscribers: Vec::new() }
    }

    /// Adds a module. A plugin is a crate that offers some.
    pub fn with_module(mut self, module: impl Module) -> Self {
        self.modules.push(Box::new(module));
        self
    }

    /// Adds a map. A file of its name in the config's folder takes its place.
    pub fn with_map(mut self, name: &str, source: impl Into<MapSource>) -> Self {
        self.maps.push((name.into(), source.into()));
        self
    }

    /// Subscribes to events from the start of boot.
    pub fn with_subscriber(mut self, subscriber: impl FnMut(&mut World, &GameEvent) + 'static) -> Self {
        self.subscribers.push(Box::new(subscriber));
        self
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Project").field("config", &self.config).field("maps", &self.maps).finish_non_exhaustive()
    }
}

/// How a project is run this time: what a command line would say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launch {
    /// In place of the config's default map.
    pub url: Option<String>,
    /// Whether it is a server with no player of its own. Every map then listens.
    pub is_dedicated: bool,
    /// Whether hooks are [logged](World::log_hooks) from the start of boot.
    pub logs_hooks: bool,
    /// Of the game's dice. With none, each run is different.
    pub seed: Option<u64>,
    /// The network.
    pub net: NetOptions,
}
