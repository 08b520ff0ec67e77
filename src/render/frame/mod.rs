//! One packet's way through the renderer: apply, draw, read back, and present. It knows no thread.

mod frame_callbacks;
mod pass_list;
mod premultiply;
mod read_states;
mod reading;
#[cfg(feature = "capture")]
mod recording;
mod runner;
mod sensors;
mod surface_source;
mod swapchain;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translation_tests;
mod viewport;
#[cfg(not(target_family = "wasm"))]
mod window_handles;
mod window_swapchain;

pub(crate) use frame_callbacks::FrameCallbacks;
pub(super) use reading::Reading;
#[cfg(feature = "capture")]
pub(super) use recording::Recording;
pub(super) use runner::{FrameRunner, Recorded};
pub(crate) use surface_source::SurfaceSource;
pub(super) use swapchain::Presenter;
pub use swapchain::{Acquired, Swapchain};
#[cfg(not(target_family = "wasm"))]
pub(crate) use window_handles::WindowHandles;
pub(super) use window_swapchain::WindowSwapchain;
