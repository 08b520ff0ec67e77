//! The tests of the public API and of the program, as one binary: linking is most of what a test binary costs.

mod actors;
mod allocations;
mod animation;
mod animation_graphs;
mod antialiasing;
mod api;
mod api_growth;
mod asset_updates;
mod captures;
mod cli;
mod components;
mod compressed;
mod corpus;
mod debug_views;
#[cfg(target_os = "linux")]
mod display;
mod drawing;
mod effects;
mod embedding;
#[cfg(target_os = "linux")]
mod examples;
mod extensions;
mod faults;
mod formats;
mod frames;
mod game;
mod gltf_file;
mod hitches;
mod import;
mod import_errors;
mod imports;
mod inspection;
#[cfg(target_os = "linux")]
mod interruptions;
mod irregular_files;
mod layering;
mod layers;
mod limits;
mod looks;
mod objects;
mod opengl;
mod origins;
mod picking;
mod proxies;
mod random_scenes;
mod rules;
mod scale;
mod sensors;
mod shading;
mod shadows;
mod sources;
mod stored_files;
mod strokes;
mod support;
mod text_fields;
mod threads;
mod ticking;
mod traced;
mod transparency;
#[cfg(target_os = "linux")]
mod viewer;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod window;
