//! Mesh pipelines: their variants, bind group layouts and vertex formats.

mod layouts;
mod mesh_pipeline;
mod surface;
mod vertex;

pub(super) use layouts::Layouts;
#[cfg(test)]
pub(super) use mesh_pipeline::mesh_program;
pub(super) use mesh_pipeline::{DATA_FORMAT, ID_FORMAT, InstanceFetch, depth_test, mesh_pipeline, multisample};
pub(super) use surface::{Blending, Detail, Layers, MeshPass, Occlusion, Shading, SurfaceKey};
pub(super) use vertex::{DetailVertex, ShapeVertex, StreamedInstance};
