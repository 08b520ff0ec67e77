//! Models and pictures into assets. Loading needs no GPU, and can run on any thread.

mod accessor;
mod animation;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod environment;
mod error;
mod files;
mod formats;
mod geometry;
mod gltf;
mod images;
mod interchange;
mod json;
mod lenient;
mod limits;
mod loading;
mod lod_maker;
mod lods;
mod look_files;
mod material;
mod material_fields;
mod mend;
mod mesh;
mod meshopt;
mod metadata;
mod model;
mod near_json;
mod options;
mod origin;
mod pointer;
mod progress;
mod scene;
mod tally;

pub use environment::{load_environment, load_environment_with_warnings};
pub use error::ImportError;
use error::{Fault, Result};
#[cfg(feature = "gameplay")]
pub(crate) use files::folded;
pub use gltf::{Contents, Import, load_gltf, load_gltf_bytes};
pub use limits::ImportLimits;
pub use loading::Loading;
pub use lod_maker::LodMaker;
pub use look_files::{load_color_lut, load_shader, load_texture};
pub use model::load_model;
pub use options::ImportOptions;
