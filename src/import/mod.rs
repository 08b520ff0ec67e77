//! glTF and Radiance files into assets. Loading needs no GPU, and can run on any thread.

mod accessor;
mod animation;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod error;
mod files;
mod geometry;
mod gltf;
mod images;
mod json;
mod limits;
mod loading;
mod lods;
mod material;
mod material_fields;
mod mesh;
mod meshopt;
mod options;
mod pointer;
mod progress;
mod scene;
mod tally;

pub use error::ImportError;
use error::{Fault, Result};
pub use gltf::{Contents, Import, load_gltf, load_gltf_bytes};
pub use images::load_environment;
pub use limits::ImportLimits;
pub use loading::Loading;
pub use options::ImportOptions;
