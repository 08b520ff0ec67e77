//! Tone mapping, with bloom, the supersampling resolve, the background colour and the one sRGB encoding.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use crate::{
    command::ToneMapping,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, fullscreen_program},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::Blending,
        view::{Access, Pass, PassContext, Resource, ViewSettings, backdrop},
    },
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "passes/tone_map");

/// Twin of `ToneMap` in `shaders/passes/tone_map.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ToneMapUniform {
    backdrop: Vec4,
    bloom: f32,
    has_blending: u32,
    samples: f32,
    padding: f32,
}

pub struct ToneMap {
    uniform: wgpu::Buffer,
    draw: FullscreenDraw,
}

impl Pass for ToneMap {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[Resource::HdrColor, Resource::Bloom], writes: &[Resource::Picture] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<ToneMapUniform>("tone map"), draw: FullscreenDraw::default() }
    }

    fn record(&mut self, PassContext { gpu, view, camera, frame, meshes, shared, .. }: &mut PassContext<'_>) {
        gpu.mark("tone map");
        let (backdrop, surfaces) = (backdrop(view), meshes.scene.batches.surfaces());
        let has_blending = backdrop.w > 0.0 && surfaces.iter().any(|surface| surface.blending == Blending::Blended);
        let samples = if view.msaa { 4.0 } else { 1.0 };
        let uniform =
            ToneMapUniform { backdrop, bloom: view.bloom, has_blending: has_blending.into(), samples, padding: 0.0 };
        gpu.write(&self.uniform, 0, &[uniform]);
        let (color, target) = (frame.texture(Resource::HdrColor), frame.texture(Resource::Picture));
        let (bloom, format) = (frame.binding(Resource::Bloom), target.texture().format());
        let curve: u32 = match view.tone_mapping {
            ToneMapping::None => 0,
            ToneMapping::Neutral => 1,
            ToneMapping::Aces => 2,
            ToneMapping::Agx => 3,
        };
        let program = fullscreen_program(&SHADER, "fullscreen_fragment")
            .with_constant("CURVE", curve)
            .with_constant("ENCODES", !format.is_srgb())
            .with_constant("BLOOMS", bloom.is_some())
            .with_constant("SUPERSAMPLING", camera.supersampling);
        let bindings = [
            (0, Binding::Buffer(&self.uniform)),
            (1, Binding::Texture(&color)),
            (2, bloom.unwrap_or(Binding::Texture(&color))),
            (3, Binding::Sampler(&shared.sampler)),
        ];
        self.draw.draw(gpu, PipelineDesc::render(program, RenderState::with_targets([format])), &bindings, &target);
    }
}
