//! The tests of the public API and of the program, as one binary: linking is most of what a test binary costs.

mod actors;
mod allocations;
mod animation;
mod captures;
mod cli;
mod components;
mod compressed;
mod corpus;
#[cfg(target_os = "linux")]
mod debug_views;
mod display;
mod drawing;
mod effects;
mod embedding;
#[cfg(target_os = "linux")]
mod examples;
mod extensions;
mod game;
mod gltf_file;
mod import;
mod import_errors;
mod layering;
mod layers;
mod objects;
mod picking;
mod proxies;
mod random_scenes;
mod shading;
mod shadows;
mod support;
mod threads;
mod ticking;
#[cfg(target_os = "linux")]
mod viewer;
mod window;
