//! Tone mapping, with bloom, the supersampling resolve, the background colour and the one sRGB encoding.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    shading::{Blending, curve_number},
    view::{Access, Pass, PassContext, Resource, ViewSettings, backdrop},
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "common/tone_curves", "passes/tone_map");
pub static GRADED: Shader =
    shader!("common/math", "common/fullscreen", "common/tone_curves", "passes/tone_map", "passes/color_grading");

/// Twin of `ToneMap` in `shaders/passes/tone_map.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ToneMapUniform {
    backdrop: Vec4,
    bloom: f32,
    samples: f32,
    padding: [f32; 2],
}

pub struct ToneMap {
    uniform: wgpu::Buffer,
    draw: FullscreenDraw,
    /// The `HAS_BLENDING` of the last frame's pipeline.
    had_blending: Option<bool>,
}

impl Pass for ToneMap {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let access =
            Access { reads: &[Resource::HdrColor, Resource::ExactMask, Resource::Bloom], writes: &[Resource::Picture] };
        settings.shading.tone_mapping.is_none().then_some(access)
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<ToneMapUniform>("tone map"), draw: FullscreenDraw::default(), had_blending: None }
    }

    fn record(
        &mut self,
        PassContext { gpu, view, camera, frame, meshes, resources, shared, .. }: &mut PassContext<'_>,
    ) {
        gpu.mark("tone map");
        let (backdrop, surfaces) = (backdrop(view), meshes.scene.batches.surfaces());
        let covers_backdrop = view.fog.is_some() || !view.effects.is_empty();
        let has_blending = backdrop.w > 0.0
            && (covers_backdrop || surfaces.iter().any(|surface| surface.blending == Blending::Blended));
        let samples = if view.msaa { 4.0 } else { 1.0 };
        gpu.write(&self.uniform, 0, &[ToneMapUniform { backdrop, bloom: view.bloom, samples, padding: [0.0; 2] }]);
        let (color, target) = (frame.texture(Resource::HdrColor), frame.texture(Resource::Picture));
        let (bloom, format) = (frame.binding(Resource::Bloom), target.texture().format());
        let exact_mask = frame.binding(Resource::ExactMask);
        let lut = view.color_grading.as_ref().and_then(|lut| resources.view_assets.lut(lut));
        let (shader, fragment) =
            if lut.is_some() { (&GRADED, "graded_fragment") } else { (&SHADER, "fullscreen_fragment") };
        let program = fullscreen_program(shader, fragment)
            .with_constant("CURVE", curve_number(view.tone_mapping))
            .with_constant("ENCODES", !format.is_srgb())
            .with_constant("BLOOMS", bloom.is_some())
            .with_constant("HAS_EXACT", exact_mask.is_some())
            .with_constant("SUPERSAMPLING", camera.supersampling);
        let desc = |has_blending: bool| {
            let program = program.clone().with_constant("HAS_BLENDING", has_blending);
            PipelineDesc::render(program, RenderState::with_targets([format]))
        };

        // No frame waits when blended surfaces come or go: the old pipeline serves until the new one is built.
        let is_pending = self.had_blending == Some(!has_blending) && {
            let next = gpu.pipelines.acquire(desc(has_blending));
            gpu.pipelines.poll(&next).is_pending()
        };
        let has_blending = if is_pending { !has_blending } else { has_blending };
        self.had_blending = Some(has_blending);
        meshes.incomplete_draws.update(|count| count + u64::from(is_pending));

        let bindings = [
            (0, Binding::Buffer(&self.uniform)),
            (1, Binding::Texture(&color)),
            (2, bloom.unwrap_or(Binding::Texture(&color))),
            (3, Binding::Sampler(&shared.sampler)),
            (5, exact_mask.unwrap_or(Binding::Texture(&color))),
            (4, Binding::Buffer(lut.unwrap_or(&self.uniform))),
        ];
        self.draw.draw(gpu, desc(has_blending), &bindings[..5 + usize::from(lut.is_some())], &target);
    }
}
