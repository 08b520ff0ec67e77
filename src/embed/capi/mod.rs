//! The C API. `include/proscenium.h` is made from these files by cbindgen.
//!
//! This has the crate's only global: C has no other way to tell a stale handle.
#![allow(unsafe_code, reason = "C calls it")]

mod arguments;
mod assets;
mod batches;
mod camera;
mod clouds;
mod context;
mod effects;
mod functions;
mod labels;
mod materials;
mod parts;
mod sensors;
mod shaders;
mod tools;
mod types;
mod window;
