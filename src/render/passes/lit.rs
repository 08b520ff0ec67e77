//! Group 0 of the passes that shade.

use glam::UVec2;

use super::{
    camera::ViewUniform,
    clusters::Clusters,
    occluders::{MAPS, ReflectiveShadowMap},
    shadows::Shadows,
};
use crate::render::{
    gpu::{BindGroupCache, Binding, Gpu, TextureDesc, default_view},
    pipelines::HDR_FORMAT,
    resources::{GpuEnvironment, Resources},
    scene::Lights,
};

pub(super) struct Lit {
    pub view_uniform: wgpu::Buffer,
    pub occluder_uniform: wgpu::Buffer,
    /// Trilinear, and clamped.
    pub sampler: wgpu::Sampler,
    split_sum: wgpu::TextureView,
    /// Stands in for a texture of a pass that is off.
    nothing: wgpu::TextureView,
    /// For the passes that make the occlusion texture, and for those that read it.
    bindings: [BindGroupCache; 2],
}

/// What the rest of the frame adds.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub clusters: &'a Clusters,
    pub shadows: &'a Shadows,
    pub environment: &'a GpuEnvironment,
    pub occlusion: Option<&'a wgpu::TextureView>,
    pub behind: Option<&'a wgpu::TextureView>,
}

impl Lit {
    pub fn new(gpu: &Gpu, resources: &Resources) -> Self {
        Self {
            view_uniform: gpu.uniform::<ViewUniform>("view"),
            occluder_uniform: gpu.uniform::<[ReflectiveShadowMap; MAPS]>("occluder maps"),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("lighting"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            split_sum: resources.split_sum.clone(),
            nothing: default_view(&gpu.texture(TextureDesc::sampled("nothing", UVec2::ONE, HDR_FORMAT))),
            bindings: Default::default(),
        }
    }

    pub fn bind(&mut self, gpu: &Gpu, lights: &Lights, sources: Sources<'_>) -> wgpu::BindGroup {
        let Sources { clusters, shadows, environment, occlusion, behind } = sources;
        let bound = [
            (0, Binding::Buffer(&self.view_uniform)),
            (1, Binding::Buffer(&clusters.grid)),
            (2, lights.gpu_lights.bound()),
            (3, clusters.ranges.bound()),
            (4, clusters.lists.bound()),
            (5, Binding::Texture(&self.split_sum)),
            (6, Binding::Texture(&environment.specular)),
            (7, Binding::Texture(&environment.diffuse)),
            (8, Binding::Sampler(&self.sampler)),
            (9, Binding::Buffer(&shadows.uniform)),
            (10, Binding::Texture(&shadows.atlas)),
            (11, Binding::Sampler(&shadows.sampler)),
            (12, Binding::Texture(occlusion.unwrap_or(&self.nothing))),
            (13, Binding::Buffer(&self.occluder_uniform)),
            (14, Binding::Texture(behind.unwrap_or(&self.nothing))),
        ];
        self.bindings[usize::from(occlusion.is_some())]
            .get(&gpu.device, &gpu.pipelines.layouts.lit_view, &bound)
            .clone()
    }
}
