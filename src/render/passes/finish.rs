//! From a frame's light to its picture: a still's running mean, bloom, and tone mapping.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};

use super::{Camera, blur::BlurChain, camera::backdrop, cover, cover_by};
use crate::{
    command::View,
    render::{
        gpu::{BindGroupCache, Binding, Gpu, TextureDesc, default_view, size_of_view},
        pipelines::{HDR_FORMAT, Screen},
    },
};

/// Twin of `Finish` in `shaders/passes/tone_map.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FinishUniform {
    backdrop: Vec4,
    bloom: f32,
    padding: [f32; 3],
}

pub(super) struct Finish {
    uniform: wgpu::Buffer,
    mean: Option<wgpu::TextureView>,
    glow: Option<BlurChain>,
    mean_bindings: BindGroupCache,
    bindings: BindGroupCache,
}

impl Finish {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<FinishUniform>("finish"),
            mean: None,
            glow: None,
            mean_bindings: BindGroupCache::default(),
            bindings: BindGroupCache::default(),
        }
    }

    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        view: &View,
        camera: &Camera,
        (light, sampler): (&wgpu::TextureView, &wgpu::Sampler),
        target: &wgpu::TextureView,
    ) {
        let (size, mut light) = (size_of_view(light), light);
        self.mean.take_if(|mean| view.accumulation.is_none() || size_of_view(mean) != size);
        if let Some(accumulation) = view.accumulation {
            let share = if self.mean.is_some() { 1.0 / (accumulation.sample as f32 + 1.0) } else { 1.0 };
            let mean = self
                .mean
                .get_or_insert_with(|| default_view(&gpu.texture(TextureDesc::drawn("mean", size, HDR_FORMAT))));
            let bound = [(0, Binding::Texture(light)), (1, Binding::Sampler(sampler))];
            cover_by(share, gpu, Screen::Resample { blurs: false, mixes: true }, &mut self.mean_bindings, &bound, mean);
            light = mean;
        }

        let (blooms, mut glow) = (view.bloom > 0.0, light);
        if blooms {
            gpu.mark("bloom");
            // Down to about eight texels, so that the glow is as wide at any resolution.
            let half = (size / 2).max(UVec2::ONE);
            let chain = BlurChain::fit(&mut self.glow, gpu, half, half.max_element().ilog2().saturating_sub(2).max(1));
            chain.fill(gpu, light, sampler);
            glow = chain.gather(gpu, sampler);
        } else {
            self.glow = None;
        }

        gpu.mark("tone map");
        gpu.write(
            &self.uniform,
            0,
            &[FinishUniform { backdrop: backdrop(view), bloom: view.bloom, padding: [0.0; 3] }],
        );
        let screen = Screen::ToneMap {
            curve: view.tone_mapping,
            supersampling: camera.supersampling,
            format: target.texture().format(),
            blooms,
        };
        let bound = [
            (0, Binding::Buffer(&self.uniform)),
            (1, Binding::Texture(light)),
            (2, Binding::Texture(glow)),
            (3, Binding::Sampler(sampler)),
        ];
        cover(gpu, screen, &mut self.bindings, &bound, target);
    }
}
