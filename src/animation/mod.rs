//! Sampling and blending clips into poses. Nothing here knows a world or a renderer.

mod animator;
mod bounds;
mod controls;
mod montage;
mod pose;

pub use animator::{Animator, Playback, UnknownNode};
pub use bounds::posed_bounds;
pub(crate) use bounds::posed_mesh_bounds;
pub(crate) use controls::{Change, Controls};
pub use montage::Montage;
