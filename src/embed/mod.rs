//! What a host needs beside the renderer, whatever its window system: a [`Scene`] of objects without actors, an
//! [`Orbit`] camera, and with their features, an egui `Panel` and the C API.

mod asset_updates;
#[cfg(feature = "capi")]
mod capi;
mod effects;
mod feed;
mod handles;
mod object;
mod orbit;
#[cfg(feature = "egui")]
mod panel;
mod posing;
#[cfg(feature = "import")]
mod save;
mod scene;
mod strokes;

pub use feed::Feed;
pub use handles::{Joint, ObjectId};
pub use orbit::Orbit;
#[cfg(feature = "egui")]
pub use panel::{Panel, PanelResponse};
#[cfg(feature = "import")]
pub use save::{save_file, save_png};
pub use scene::{ObjectError, Scene};
pub use strokes::grid;
