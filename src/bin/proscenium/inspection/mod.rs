//! Looking into a model: sections, edges, an exploded view, names, and colours by a field.

mod coloring;
mod drafting;
mod parts;

pub use coloring::Coloring;
#[cfg(feature = "window")]
pub use coloring::field_names;
#[cfg(feature = "window")]
pub use parts::world_bounds;
pub use parts::{Names, explode};
