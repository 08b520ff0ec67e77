//! The render thread, its scenes, and the passes that draw them.
//!
//! [`Renderer`] is the game thread's end. All else in here belongs to the render thread, and is reached only by packet.

#[cfg(not(target_family = "wasm"))]
mod blocking;
#[cfg(target_family = "wasm")]
mod browser;
#[cfg(target_family = "wasm")]
mod browser_recovery;
mod bvh;
mod cull;
mod device;
mod error;
mod frame;
mod futures;
mod geometry;
mod gpu;
mod lent_textures;
mod link;
mod options;
mod passes;
mod pipelines;
#[cfg(feature = "capture")]
mod recording;
mod recovery;
mod renderer;
mod resources;
mod scene;
mod shading;
mod tracer;
mod view;

pub use device::{wanted_features, wanted_limits};
pub use error::RenderError;
#[cfg(feature = "capi")]
pub(crate) use frame::WindowHandles;
pub use frame::{Acquired, Swapchain};
#[cfg(feature = "window")]
pub(crate) use frame::{FrameCallbacks, SurfaceSource};
pub use options::{AdapterInfo, Backend, Culling, RendererOptions, Threading};
pub use renderer::Renderer;
