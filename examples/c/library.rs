//! The C API as a shared library: `cargo build --release --features capi --example proscenium_c`.

pub use proscenium::*;
