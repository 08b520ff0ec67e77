//! From a scene and a camera to lists of what to draw.
//!
//! The CPU walks each page's cells. The instances of the cells that pass are then tested and given a level of detail,
//! either by SIMD in `cpu.rs` or by a kernel in `gpu.rs`.

mod cpu;
mod gpu;
mod pyramid;
mod view;

pub(super) use cpu::{CpuCuller, DirectDraw, StreamedInstance};
pub(super) use gpu::{GpuCuller, Phase};
pub(super) use pyramid::DepthPyramid;
pub(super) use view::CullView;
