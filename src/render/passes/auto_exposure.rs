//! Automatic exposure. It is metered and applied on the GPU, in the same frame.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, default_view, fullscreen_program, size_of_view},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "passes/auto_exposure");

/// Twin of the constant in `shaders/passes/auto_exposure.wgsl`.
const GRID: u32 = 16;

/// The bits of two floats.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;

/// Twin of `Meter` in `shaders/passes/auto_exposure.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MeterUniform {
    compensation: f32,
    range: [f32; 2],
    adaptation: f32,
}

pub struct AutoExposure {
    uniform: wgpu::Buffer,
    measure: FullscreenDraw,
    /// The stops of this frame and of the last take turns in two texels, each with the draws that write and read it.
    history: [(wgpu::TextureView, [FullscreenDraw; 2]); 2],
    last_time: Option<f32>,
}

impl Pass for AutoExposure {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.view.auto_exposure.map(|_| Access { reads: &[Resource::HdrColor], writes: &[Resource::HdrColor] })
    }

    fn new(gpu: &Gpu) -> Self {
        let texel = || default_view(&gpu.texture(TextureDesc::drawn("exposure", UVec2::ONE, FORMAT)));
        Self {
            uniform: gpu.uniform::<MeterUniform>("exposure meter"),
            measure: FullscreenDraw::default(),
            history: std::array::from_fn(|_| (texel(), Default::default())),
            last_time: None,
        }
    }

    fn record(&mut self, PassContext { gpu, view, frame, .. }: &mut PassContext<'_>) {
        let Some(settings) = view.auto_exposure else { return };
        gpu.mark("auto exposure");
        let time = view.time.unwrap_or(0.0);
        let elapsed = self.last_time.replace(time).map(|last| time - last).filter(|&elapsed| elapsed > 0.0);
        let adaptation = elapsed.map_or(1.0, |elapsed| 1.0 - (-elapsed / settings.adaptation_time).exp());
        gpu.write(
            &self.uniform,
            0,
            &[MeterUniform { compensation: settings.compensation, range: settings.range, adaptation }],
        );

        let color = frame.texture(Resource::HdrColor);
        let cells = frame.create_target(gpu, TextureDesc::drawn("exposure meter", UVec2::splat(GRID), FORMAT));
        let target = frame.create_target(gpu, TextureDesc::drawn("exposed", size_of_view(&color), HDR_FORMAT));
        let pipeline = |entry_point, format: wgpu::TextureFormat| {
            PipelineDesc::render(fullscreen_program(&SHADER, entry_point), RenderState::with_targets([format]))
        };
        let (meter, color) = ((0, Binding::Buffer(&self.uniform)), (1, Binding::Texture(&color)));
        self.history.reverse();
        let [(stops, [adapt, expose]), (last_stops, _)] = &mut self.history;
        self.measure.draw(gpu, pipeline("measure", FORMAT), &[meter, color], &cells.view);
        let metered = [meter, (2, Binding::Texture(&cells.view)), (3, Binding::Texture(last_stops))];
        adapt.draw(gpu, pipeline("adapt", FORMAT), &metered, stops);
        expose.draw(gpu, pipeline("expose", HDR_FORMAT), &[color, (3, Binding::Texture(stops))], &target.view);
        frame.set_texture(Resource::HdrColor, &target.view);
    }
}
