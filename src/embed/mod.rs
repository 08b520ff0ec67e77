//! What a host needs beside the renderer, whatever its window system: a [`Scene`] of objects without actors, an
//! [`Orbit`] camera, and with their features, `Tools` for a pointer, an egui `Panel` and the C API.

mod asset_updates;
#[cfg(feature = "capi")]
mod capi;
mod effects;
mod feed;
mod fields;
mod handles;
mod object;
mod orbit;
#[cfg(feature = "egui")]
mod panel;
mod part_style;
mod parts;
mod piece;
mod posing;
#[cfg(feature = "import")]
mod save;
mod scene;
mod strokes;
#[cfg(feature = "text")]
mod tools;
mod unbatched;

pub use feed::Feed;
pub use handles::{Joint, ObjectId};
pub use orbit::{Orbit, Side};
#[cfg(feature = "egui")]
pub use panel::{Panel, PanelResponse};
pub use part_style::PartStyle;
pub use parts::PartId;
#[cfg(feature = "import")]
pub use save::{save_file, save_png};
pub use scene::{ObjectError, Scene};
pub use strokes::grid;
#[cfg(feature = "text")]
pub use tools::{Gizmo, GizmoMode, Legend, PointerInput, Ruler, ToolEvents, Tools};
