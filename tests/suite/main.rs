//! The tests of the public API and of the program, as one binary: linking is most of what a test binary costs.

mod actors;
mod allocations;
mod animation;
mod cli;
mod components;
mod corpus;
mod drawing;
mod gltf_file;
mod import;
mod import_errors;
mod layering;
mod proxies;
mod random_scenes;
mod shading;
mod support;
mod threads;
mod ticking;
#[cfg(target_os = "linux")]
mod window;
