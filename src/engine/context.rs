//! What the engine keeps in the world, where its hooks can reach it.

use rustc_hash::FxHashMap;

use super::Config;
use crate::{
    gameplay::{Login, ObjectKey, Url},
    level::{FoundMap, MapLoad},
    net::ConnectionId,
    world::World,
};

pub(super) struct Context {
    pub config: Config,
    pub engine: EngineId,
    pub journey: Option<Journey>,
    /// Whether a client's world waits for the server's word to begin play.
    pub awaits_play: bool,
    /// Why there is no map to be in.
    pub fatal: Option<String>,
    pub is_falling_back: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            config: Config::new(""),
            engine: EngineId::default(),
            journey: None,
            awaits_play: false,
            fatal: None,
            is_falling_back: false,
        }
    }
}

pub(super) fn context(world: &mut World) -> &mut Context {
    world.resource_mut()
}

/// A seamless travel that is under way.
pub(super) struct Journey {
    pub url: Url,
    pub destination: FoundMap,
    /// The name of the transition map, on the first leg.
    pub transition: Option<String>,
    pub load: MapLoad,
}

/// The clients that have said hello, and have no controller yet.
#[derive(Default)]
pub(super) struct Joining(pub FxHashMap<ConnectionId, Login>);

pub(super) fn forget_joining(world: &mut World) {
    world.resource_mut::<Joining>().0.clear();
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct EngineId(pub ObjectKey);
