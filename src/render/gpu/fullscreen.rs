use super::{BindGroupCache, Binding, Gpu, begin_pass, color_attachment};
use crate::render::pipelines::{PipelineDesc, PipelineSlot, Pipelines, Program, Shader};

/// A fragment shader behind the vertex stage of `shaders/common/fullscreen.wgsl`.
pub fn fullscreen_program(shader: &'static Shader, fragment: &'static str) -> Program {
    Program::new(shader, "fullscreen_vertex", Some(fragment))
}

/// A full-screen triangle that recurs each frame. It keeps its pipeline and its bind group.
#[derive(Default)]
pub struct FullscreenDraw {
    pipeline: PipelineSlot,
    bindings: BindGroupCache,
}

impl FullscreenDraw {
    /// Replaces the target's contents.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        desc: PipelineDesc,
        bindings: &[(u32, Binding<'_>)],
        target: &wgpu::TextureView,
    ) {
        self.blend(gpu, desc, bindings, target, 1.0);
    }

    /// Draws over the target with `weight` as the blend constant. A weight of 1 clears the target first.
    pub fn blend(
        &mut self,
        gpu: &mut Gpu,
        desc: PipelineDesc,
        bindings: &[(u32, Binding<'_>)],
        target: &wgpu::TextureView,
        weight: f32,
    ) {
        let label = desc.program.source.label();
        let mut pass = begin_pass(&mut gpu.encoder, label, &[color_attachment(target, weight == 1.0)], None);
        let weight = f64::from(weight);
        pass.set_blend_constant(wgpu::Color { r: weight, g: weight, b: weight, a: weight });
        self.record(&mut pass, &gpu.device, &mut gpu.pipelines, desc, bindings);
    }

    /// Draws within a render pass that is under way, which may have any attachments.
    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        device: &wgpu::Device,
        pipelines: &mut Pipelines,
        desc: PipelineDesc,
        bindings: &[(u32, Binding<'_>)],
    ) {
        let Some(pipeline) = self.pipeline.get(pipelines, desc) else { return };
        pass.set_pipeline(pipeline.render());
        if !bindings.is_empty() {
            pass.set_bind_group(0, self.bindings.get(device, pipeline.layout(), bindings), &[]);
        }
        pass.draw(0..3, 0..1);
    }
}
