//! Mesh pipelines: their variants, bind group layouts and vertex formats.

mod channels;
mod layouts;
mod mesh_pipeline;
mod mesh_program;
mod surface;
mod vertex;

pub(super) use channels::{Channel, Channels};
pub(super) use layouts::Layouts;
pub(super) use mesh_pipeline::{
    DATA_FORMAT, HIT_FORMAT, ID_FORMAT, MASK_FORMAT, OIT_FORMATS, blend_state, depth_test, mesh_pipeline, multisample,
};
#[cfg(test)]
pub(super) use mesh_program::mesh_program;
pub(super) use mesh_program::{InstanceFetch, curve_number};
pub(super) use surface::{
    BlendMode, Blending, CapStep, DepthKey, Detail, Ghost, Layers, MeshPass, ShaderKey, Shading, SurfaceKey,
};
pub(super) use vertex::{DetailVertex, SensedInstance, ShapeVertex, StreamedInstance};
