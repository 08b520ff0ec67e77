//! The native half of the Python package. It uses only Proscenium's public API.
//!
//! The Python half, in `proscenium/`, checks each argument, so that an error can name it, and hands over contiguous arrays
//! of the right type. `proscenium/_native.pyi` declares all that is here.

mod arrays;
mod assets;
mod clouds;
mod contents;
mod errors;
mod extents;
mod fields;
mod group;
mod labels;
mod mesh_style;
mod model;
mod parts;
mod picking;
mod readings;
mod rendering;
mod scene;
mod stage;
mod tools;
mod window;

use pyo3::prelude::*;

/// Each render returns new arrays. The C library would hand those that are freed back to the kernel, and the page faults of
/// the next ones cost ten times as much as filling them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        arrays::{encode_png, quaternions},
        assets::{Environment, Material, Mesh, Shader, Texture},
        labels::Font,
        model::Model,
        readings::{Lidar, Pending},
        scene::Scene,
        tools::Tools,
        window::Window,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
