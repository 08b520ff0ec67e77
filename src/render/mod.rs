//! The render thread, its scenes, and the passes that draw them.
//!
//! [`Renderer`] is the game thread's end. All else in here belongs to the render thread, and is reached only by packet.

mod canvas;
mod cull;
mod device;
mod error;
mod frame;
mod geometry;
mod gpu;
mod link;
mod options;
mod passes;
mod pipelines;
mod reading;
#[cfg(feature = "capture")]
mod recording;
mod recovery;
mod renderer;
mod resources;
mod scene;
mod swapchain;
mod window_handles;

pub use device::{wanted_features, wanted_limits};
pub use error::RenderError;
pub use options::{AdapterInfo, Backend, Culling, RendererOptions, Threading};
pub use renderer::Renderer;
pub use swapchain::{Acquired, Swapchain};
pub(crate) use window_handles::WindowHandles;
