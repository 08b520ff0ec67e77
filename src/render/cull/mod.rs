//! Culling: from a scene and a camera to lists of visible instances.
//!
//! The CPU walks each page's cells. The instances of the cells that pass are then tested and given a level of detail,
//! either by SIMD in `cpu.rs` or by a kernel in `gpu.rs`.

mod cpu;
mod direct_draw;
mod gpu;
mod pyramid;
mod tiles;
mod triangles;
mod view;

pub(super) use cpu::CpuCuller;
pub(super) use direct_draw::DirectDraw;
pub(super) use gpu::{CULL_KERNELS, GpuCuller, OcclusionHistory, Phase};
#[cfg(test)]
pub(super) use pyramid::DEPTH_PYRAMID;
pub(super) use pyramid::DepthPyramid;
pub(super) use triangles::CULLED_INDICES;
pub(super) use view::CullView;
