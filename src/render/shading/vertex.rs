//! The vertex buffers of mesh pipelines.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Vec3};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::command::Segmentation;

/// The stream that every pass reads. Twin of `ShapeInput` in `shaders/mesh/vertex.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeVertex {
    pub position: Vec3,
    pub normal: [i16; 4],
}

/// The stream that textures and vertex colours need. Twin of `DetailInput`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DetailVertex {
    pub tangent: [i16; 4],
    pub uvs: [[f32; 2]; 2],
    pub color: [u16; 4],
}

/// Twin of `InstanceInput` in `shaders/mesh/instance_streamed.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StreamedInstance {
    pub transform: Affine3,
    /// Its tint in two words, its slot in its page, and its pose.
    pub info: [u32; 4],
}

/// A streamed instance with what sensors need of it. Twin of `SensedInput` in `shaders/sensors/sensed.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SensedInstance {
    pub instance: StreamedInstance,
    pub previous_transform: Affine3,
    pub segmentation: Segmentation,
    pub previous_pose: u32,
    pub padding: u32,
}

const fn stream<T>(step_mode: VertexStepMode, attributes: &[wgpu::VertexAttribute]) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// The pass's list of visible slots, then the two streams of a vertex.
pub(super) const STREAMS: [Option<VertexBufferLayout<'static>>; 3] = [
    stream::<u32>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32]),
    stream::<ShapeVertex>(VertexStepMode::Vertex, &vertex_attr_array![1 => Float32x3, 2 => Snorm16x4]),
    stream::<DetailVertex>(VertexStepMode::Vertex, &vertex_attr_array![3 => Snorm16x4, 4 => Float32x4, 5 => Unorm16x4]),
];

/// In place of the list of slots: the transform, then the tint, slot and pose.
pub(super) const STREAMED_INSTANCES: Option<VertexBufferLayout<'static>> = stream::<StreamedInstance>(
    VertexStepMode::Instance,
    &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x4],
);

pub(super) const SENSED_INSTANCES: Option<VertexBufferLayout<'static>> = stream::<SensedInstance>(
    VertexStepMode::Instance,
    &vertex_attr_array![
        6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x4,
        10 => Float32x4, 11 => Float32x4, 12 => Float32x4, 13 => Uint32x4,
    ],
);
