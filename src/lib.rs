//! An embeddable wgpu renderer with Unreal's split: a game thread runs actors and components, and sends one packet a
//! frame to a render thread, which owns the scene's proxies.
//!
//! ```
//! use proscenium::asset::{Light, Material, Mesh, Transform, shapes};
//! use proscenium::glam::Vec3;
//! use proscenium::render::{Renderer, RendererOptions};
//! use proscenium::world::{Camera, Spawn, StaticMesh, World};
//!
//! let mut renderer = Renderer::new(&RendererOptions::default())?;
//! let mut world = World::new(renderer.writer());
//! let eye = Transform::from_xyz(2.0, 2.0, 3.0).looking_at(Vec3::ZERO);
//! let cube = Mesh::new(shapes::cuboid(Vec3::ONE))?;
//! world.spawn(Spawn::component(StaticMesh::new(&cube, Material::new(Vec3::X))))?;
//! world.spawn(Spawn::component(Light::directional(Vec3::ONE, 3.0)).at(eye))?;
//! let camera = world.spawn(Spawn::component(Camera::default()).at(eye))?;
//!
//! world.tick(1.0 / 60.0);
//! world.send_render_updates(renderer.writer());
//! let image = renderer.capture(&world.view(camera, (64, 64))?)?;
//! assert!(image.rgba[(32 * 64 + 32) * 4] > 128, "the cube is red");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A host with entities of its own needs no [`world`]: it writes the same commands to a [`command::Writer`].
//!
//! Space is right-handed, with +Y up, in metres. Colours are linear. Lights are in glTF's units.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

pub mod animation;
#[cfg(feature = "window")]
pub mod app;
pub mod asset;
pub mod command;
pub mod embed;
#[cfg(feature = "import")]
pub mod import;
pub mod render;
pub mod world;

pub use {glam, wgpu};
