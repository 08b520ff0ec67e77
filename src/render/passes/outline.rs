//! The selection outline, drawn over the finished picture.

use glam::Vec4;

use crate::{
    asset::color,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, fullscreen_program},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        view::{Access, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "passes/outline");

pub struct Outline {
    uniform: wgpu::Buffer,
    draw: FullscreenDraw,
}

impl Pass for Outline {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let is_on = settings.view.outline.as_ref().is_some_and(|outline| !outline.proxies.is_empty());
        is_on.then_some(Access { reads: &[Resource::SelectionIds, Resource::Picture], writes: &[Resource::Picture] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<Vec4>("outline"), draw: FullscreenDraw::default() }
    }

    fn record(&mut self, PassContext { gpu, view, frame, .. }: &mut PassContext<'_>) {
        let Some(outline) = &view.outline else { return };
        let (ids, target) = (frame.texture(Resource::SelectionIds), frame.texture(Resource::Picture));
        let format = target.texture().format();
        let color = if format.is_srgb() { outline.color } else { outline.color.map(color::srgb_from_linear) };
        gpu.write(&self.uniform, 0, &[color.extend(outline.width.clamp(0.0, 8.0))]);
        let pipeline = PipelineDesc::render(
            fullscreen_program(&SHADER, "fullscreen_fragment"),
            RenderState::with_targets([format]),
        );
        // The shader discards most pixels, so the target must be loaded.
        self.draw.blend(
            gpu,
            pipeline,
            &[(0, Binding::Buffer(&self.uniform)), (1, Binding::Texture(&ids))],
            &target,
            0.0,
        );
    }
}
