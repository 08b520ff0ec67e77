use glam::UVec2;

use super::{MAX_TILES, sections::CutViewUniform};
use crate::render::{
    gpu::{Binding, DEPTH_FORMAT, Gpu, HDR_FORMAT, TextureDesc, array_view, bind_group, default_view},
    shading::{DATA_FORMAT, Layouts},
};

/// Enough for the largest uniform that the fallback buffer stands in for.
const FALLBACK_BYTES: u64 = 16 << 10;

/// What all views bind. Uploads are ordered with the passes, so one view uniform serves every camera.
pub struct SharedBindings {
    /// With room for each tile of a batch. Without cuts, a binding overlaps the next tiles, which its shaders never read.
    pub(super) view_uniform: wgpu::Buffer,
    /// Group 0 of the passes that do not shade.
    pub depth_view: wgpu::BindGroup,
    /// Trilinear, and clamped.
    pub sampler: wgpu::Sampler,
    pub(super) shadow_sampler: wgpu::Sampler,
    /// Bound in place of the resources of passes that are off.
    pub fallback_color: wgpu::TextureView,
    pub fallback_data: wgpu::TextureView,
    pub(super) fallback_depth: wgpu::TextureView,
    pub(super) fallback_buffer: wgpu::Buffer,
}

fn one_view(uniforms: &wgpu::Buffer) -> Binding<'_> {
    Binding::Dynamic(uniforms, size_of::<CutViewUniform>() as u64)
}

impl SharedBindings {
    /// The first camera's uniform, unless it is bound at an offset.
    pub fn view(&self) -> Binding<'_> {
        one_view(&self.view_uniform)
    }

    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let view_uniform = gpu.uniform::<[CutViewUniform; MAX_TILES]>("view");
        let bilinear = wgpu::SamplerDescriptor {
            label: Some("lighting"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let trilinear = wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear.clone() };
        let comparing = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..bilinear };
        let fallback = |format| default_view(&gpu.texture(TextureDesc::drawn("fallback", UVec2::ONE, format)));
        Self {
            depth_view: bind_group(&gpu.device, &layouts.depth_view, &[(0, one_view(&view_uniform))]),
            view_uniform,
            sampler: gpu.device.create_sampler(&trilinear),
            shadow_sampler: gpu.device.create_sampler(&comparing),
            fallback_color: fallback(HDR_FORMAT),
            fallback_data: fallback(DATA_FORMAT),
            fallback_depth: array_view(
                &gpu.texture(TextureDesc { layers: 2, ..TextureDesc::drawn("fallback", UVec2::ONE, DEPTH_FORMAT) }),
            ),
            fallback_buffer: gpu.buffer(
                "fallback",
                FALLBACK_BYTES,
                wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE,
            ),
        }
    }
}
