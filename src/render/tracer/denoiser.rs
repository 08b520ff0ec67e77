//! Filters the noise out of traced light.

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
};

pub static WAVELET: Shader =
    shader!("common/math", "common/packing", "common/fullscreen", "rays/guides", "rays/wavelet");

pub struct Denoiser {
    /// Of each level's square of taps.
    side: u32,
    /// Each level's taps are twice as far apart as the last's.
    levels: u32,
    spacing: wgpu::Buffer,
    /// One for each way between the two textures.
    draws: [FullscreenDraw; 2],
}

impl Denoiser {
    pub fn new(gpu: &Gpu, side: u32, levels: u32) -> Self {
        Self { side, levels, spacing: gpu.uniform::<[u32; 4]>("wavelet"), draws: Default::default() }
    }

    /// The first of the two textures has the signal. Returns the one that has it afterwards.
    pub fn run<'a>(
        &mut self,
        gpu: &mut Gpu,
        textures: [&'a wgpu::TextureView; 2],
        guides: &wgpu::TextureView,
    ) -> &'a wgpu::TextureView {
        for level in 0..self.levels as usize {
            gpu.write(&self.spacing, 0, &[1u32 << level]);
            let program = fullscreen_program(&WAVELET, "wavelet").with_constant("SIDE", self.side);
            let desc = PipelineDesc::render(program, RenderState::with_targets([HDR_FORMAT]));
            let bindings = [
                (0, Binding::Buffer(&self.spacing)),
                (1, Binding::Texture(textures[level % 2])),
                (2, Binding::Texture(guides)),
            ];
            self.draws[level % 2].draw(gpu, desc, &bindings, textures[1 - level % 2]);
        }
        textures[self.levels as usize % 2]
    }
}
