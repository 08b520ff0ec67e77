//! A mip chain whose levels are blurred as they are halved: for rough refraction, and for bloom.

use glam::UVec2;

use super::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, Target, TextureDesc, fullscreen_program, size_of_view};
use crate::render::pipelines::{PipelineDesc, RenderState, Shader, shader};

pub static RESAMPLE: Shader = shader!("common/math", "common/fullscreen", "passes/resample");

/// A copy between HDR textures of any size.
#[derive(Clone, Copy)]
pub struct Resample {
    pub blurs: bool,
    /// Whether the source is mixed into the target, with the blend constant as its weight.
    pub blends: bool,
}

impl Resample {
    pub fn pipeline(self) -> PipelineDesc {
        let lerp = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::Constant,
            dst_factor: wgpu::BlendFactor::OneMinusConstant,
            operation: wgpu::BlendOperation::Add,
        };
        let blend = self.blends.then_some(wgpu::BlendState { color: lerp, alpha: lerp });
        let program = fullscreen_program(&RESAMPLE, if self.blurs { "blur" } else { "copy" });
        PipelineDesc::render(
            program,
            RenderState::with_targets([wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }]),
        )
    }
}

#[derive(Default)]
pub struct BlurChain {
    /// For each level, the draw that fills it from the larger level, and the one that mixes in the smaller.
    draws: Vec<[FullscreenDraw; 2]>,
}

impl BlurChain {
    pub fn texture_desc(label: &'static str, size: UVec2, max_levels: u32) -> TextureDesc {
        TextureDesc {
            levels: (size.max_element().ilog2() + 1).min(max_levels),
            ..TextureDesc::drawn(label, size, HDR_FORMAT)
        }
    }

    /// Fills every level. The source is as large as the first level, or twice that.
    pub fn downsample(&mut self, gpu: &mut Gpu, source: &wgpu::TextureView, sampler: &wgpu::Sampler, chain: &Target) {
        self.draws.resize_with(chain.levels.len(), Default::default);
        let (mut larger, mut blurs) = (source, size_of_view(source) != size_of_view(&chain.view));
        for (level, [draw, _]) in chain.levels.iter().zip(&mut self.draws) {
            let bindings = [(0, Binding::Texture(larger)), (1, Binding::Sampler(sampler))];
            draw.draw(gpu, Resample { blurs, blends: false }.pipeline(), &bindings, level);
            (larger, blurs) = (level, true);
        }
    }

    /// Leaves the mean of all levels in the first.
    pub fn upsample(&mut self, gpu: &mut Gpu, sampler: &wgpu::Sampler, chain: &Target) {
        let count = chain.levels.len();
        for larger in (0..count - 1).rev() {
            let bindings = [(0, Binding::Texture(&chain.levels[larger + 1])), (1, Binding::Sampler(sampler))];
            let (pipeline, weight) =
                (Resample { blurs: true, blends: true }.pipeline(), 1.0 - 1.0 / (count - larger) as f32);
            self.draws[larger][1].blend(gpu, pipeline, &bindings, &chain.levels[larger], weight);
        }
    }
}
