//! Actors and components, on the game thread.
//!
//! An [`Actor`] is a thing in a [`World`]. It has one or more [`Component`]s, each with a place, and those that render
//! have proxies in the world's scene. Setters only mark what changed;
//! [`send_render_updates`](World::send_render_updates) writes it all to a packet once a frame.
//!
//! Hooks take a [`This`] in place of `self`. It reads like `self`, and also holds the whole world, so a hook can spawn,
//! and destroy anything, its own actor included.
//!
//! ```
//! use proscenium::{asset::*, glam::Vec3, render::Renderer, world::*};
//!
//! let mut renderer = Renderer::new(&Default::default())?;
//! let mut world = World::new(renderer.writer());
//! let eye = Transform::from_xyz(2.0, 2.0, 3.0).looking_at(Vec3::ZERO);
//! let cube = Mesh::new(shapes::cuboid(Vec3::ONE))?;
//! world.spawn(Spawn::component(StaticMesh::new(&cube, Material::new(Vec3::X))))?;
//! world.spawn(Spawn::component(Light::directional(Vec3::ONE, 3.0)).at(eye))?;
//! let camera = world.spawn(Spawn::component(Camera::default()).at(eye))?;
//!
//! world.tick(1.0 / 60.0);
//! world.send_render_updates(renderer.writer());
//! let image = renderer.read_pixels(&world.view(camera, (64, 64))?)?;
//! assert!(image.rgba[(32 * 64 + 32) * 4] > 128, "the cube is red");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod actor;
mod asset_updates;
mod class;
#[cfg(feature = "physics")]
mod collision;
mod component;
mod components;
mod destroy;
mod dispatch;
mod error;
#[cfg(feature = "gameplay")]
mod framework;
mod hierarchy;
mod hook;
mod ids;
mod inheritance;
#[cfg(feature = "gameplay")]
mod levels;
mod links;
mod mesh_handles;
mod ordered_set;
mod origins;
#[cfg(feature = "physics")]
mod physics;
mod plain;
mod posing;
mod register;
mod render_updates;
mod scene_link;
mod shared_meshes;
mod slots;
mod spawn;
mod state;
mod this;
mod tick;
mod tick_lists;
mod ticking;
mod timer_queue;
mod timers;
mod view_components;

pub use actor::Actor;
#[cfg(feature = "gameplay")]
pub(crate) use class::short_name;
#[cfg(feature = "physics")]
pub use collision::Query;
pub use component::Component;
pub use components::{
    Appearance, Camera, InstancedMesh, Materials, Particles, PostProcess, RenderState, SceneComponent, SkeletalMesh,
    StaticMesh,
};
pub use error::{WorldError, WorldWarning};
#[cfg(feature = "gameplay")]
pub(crate) use framework::PartPlace;
#[cfg(feature = "gameplay")]
pub(crate) use hook::Hook;
pub use hook::{EndPlayReason, HookCall, Impact};
pub use ids::{ActorId, ComponentId, Object};
#[cfg(feature = "physics")]
pub use physics::{Channels, Collider, Shape};
pub use render_updates::SceneData;
pub use spawn::Spawn;
pub use state::World;
pub use this::{This, ThisActor, ThisComponent};
pub use tick::{Tick, TickGroup};
pub use timers::TimerId;
