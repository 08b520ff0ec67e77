//! Maps: what they hold, how a glTF file becomes one, and the streaming of their sublevels.

mod effect_keys;
mod gltf;
mod library;
mod map;
mod placing;
mod streaming;

pub use library::MapSource;
pub(crate) use library::{FoundMap, MapLibrary, MapLoad};
pub use map::{Map, MapError, Placement, Sublevel};
pub(crate) use placing::Prepared;
pub use streaming::{LevelError, LevelState};
pub(crate) use streaming::{LevelEvent, Levels};
