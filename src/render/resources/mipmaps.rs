//! Mipmaps made on the GPU, for textures that are updated in place.

use glam::UVec2;

use crate::render::{
    gpu::{
        Binding, FullscreenDraw, Gpu, RESAMPLE, begin_pass, color_attachment, fullscreen_program, level_view,
        size_of_view,
    },
    pipelines::{PipelineDesc, RenderState, Shader, shader},
};

pub static MIPMAP: Shader = shader!("common/math", "common/fullscreen", "passes/mipmap");

pub(super) struct MipGenerator {
    levels: Vec<wgpu::TextureView>,
    draws: Vec<FullscreenDraw>,
    copy: FullscreenDraw,
    weighs_by_alpha: bool,
}

impl MipGenerator {
    pub fn new(texture: &wgpu::Texture, weighs_by_alpha: bool) -> Self {
        let levels: Vec<_> = (0..texture.mip_level_count()).map(|level| level_view(texture, level)).collect();
        Self {
            draws: levels[1..].iter().map(|_| FullscreenDraw::default()).collect(),
            copy: FullscreenDraw::default(),
            levels,
            weighs_by_alpha,
        }
    }

    /// Fills all levels from a picture of the first one's size.
    pub fn fill_from(&mut self, gpu: &mut Gpu, picture: &wgpu::TextureView, sampler: &wgpu::Sampler) {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        let format = self.levels[0].texture().format();
        let decodes = format.is_srgb() && matches!(picture.texture().format(), Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm);
        let program = fullscreen_program(&RESAMPLE, if decodes { "decode" } else { "copy" });
        let bindings = [(0, Binding::Texture(picture)), (1, Binding::Sampler(sampler))];
        self.copy.draw(
            gpu,
            PipelineDesc::render(program, RenderState::with_targets([format])),
            &bindings,
            &self.levels[0],
        );
        self.generate(gpu, UVec2::ZERO, size_of_view(picture));
    }

    /// Redraws the texels of each level that depend on a rectangle of the first.
    pub fn generate(&mut self, gpu: &mut Gpu, origin: UVec2, size: UVec2) {
        let (full_size, format) = (size_of_view(&self.levels[0]), self.levels[0].texture().format());
        let is_whole = size == full_size;
        for ((level, pair), draw) in (1u32..).zip(self.levels.windows(2)).zip(&mut self.draws) {
            let last_texel = (full_size >> level).max(UVec2::ONE) - 1;
            let [first, last] = [origin, origin + size - 1].map(|corner| (corner >> level).min(last_texel));
            let mut pass = begin_pass(&mut gpu.encoder, "mipmap", &[color_attachment(&pair[1], is_whole)], None);
            pass.set_scissor_rect(first.x, first.y, last.x - first.x + 1, last.y - first.y + 1);
            let program =
                fullscreen_program(&MIPMAP, "downsample").with_constant("WEIGHS_BY_ALPHA", self.weighs_by_alpha);
            let pipeline = PipelineDesc::render(program, RenderState::with_targets([format]));
            draw.record(&mut pass, &gpu.device, &mut gpu.pipelines, pipeline, &[(0, Binding::Texture(&pair[0]))]);
        }
    }
}
