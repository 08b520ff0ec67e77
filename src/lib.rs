//! An embeddable wgpu renderer with Unreal's split: a game thread runs actors and components, and sends one packet a
//! frame to a render thread, which owns the scene's proxies.
//!
//! From a file to a PNG:
//!
//! ```
//! # #[cfg(feature = "import")] {
//! use proscenium::{asset::Transform, embed, import, render::Renderer};
//!
//! # let output = std::env::temp_dir().join("proscenium-robot.png");
//! let model = import::load_gltf("assets/robot.glb", &Default::default())?.model;
//! let mut renderer = Renderer::new(&Default::default())?;
//! let mut scene = embed::Scene::new(renderer.writer());
//! scene.add_model(&model, Transform::IDENTITY);
//! scene.update(renderer.writer(), 0.0)?;
//! let image = renderer.read_pixels(&scene.framed_view((640, 480)))?;
//! embed::save_png(&image, output)?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Show objects in a tool | [`embed::Scene`] |
//! | Run actors and components | [`world::World`] |
//! | Make a game | `engine::Project`, and the traits of `gameplay` |
//! | Mirror entities of your own | [`command::Writer`], which the other two write to |
//! | Draw to a window, to memory, or on your own device | [`render::Renderer`] |
//!
//! Space is right-handed, with +Y up, in metres. Colours are linear. Lights are in glTF's units.

#![warn(missing_docs)]
#![deny(unsafe_code)]

pub mod animation;
#[cfg(feature = "window")]
pub mod app;
pub mod asset;
#[cfg(feature = "capture")]
pub mod capture;
#[cfg(feature = "gameplay")]
pub mod class;
pub mod command;
pub mod embed;
#[cfg(feature = "gameplay")]
#[macro_use]
pub mod gameplay;
#[cfg(feature = "import")]
pub mod import;
pub mod input;
#[cfg(feature = "gameplay")]
pub mod level;
#[cfg(feature = "gameplay")]
pub mod nav;
#[cfg(feature = "gameplay")]
pub mod net;
pub mod render;
#[cfg(feature = "ui")]
pub mod ui;
pub mod world;

#[cfg(any(feature = "ui", feature = "egui"))]
pub use egui;
pub use {glam, wgpu};

// After `gameplay`, whose macros it uses.
#[cfg(feature = "gameplay")]
pub mod engine;

/// Compiles the code in the manual.
#[cfg(all(doctest, feature = "gameplay"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/ai.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/effects.md")]
#[doc = include_str!("../docs/gameplay.md")]
#[doc = include_str!("../docs/networking.md")]
#[doc = include_str!("../docs/shaders.md")]
struct Manual;
