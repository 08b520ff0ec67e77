//! Sampling and blending clips into poses. Nothing here knows a world or a renderer.

mod animator;
mod blend_space;
mod bounds;
mod controls;
mod error;
mod graph;
mod graph_player;
mod ik;
mod montage;
mod pose;
mod slot;

pub use animator::{Animator, Playback};
pub use blend_space::BlendSpace;
pub use bounds::posed_bounds;
pub(crate) use bounds::posed_mesh_bounds;
pub(crate) use controls::{Change, Controls};
pub use error::{AnimationError, UnknownNode};
pub use graph::{AnimationGraph, Layer, When};
pub use ik::Ik;
pub use montage::Montage;
