//! A picture at ever smaller sizes, each blurred as it is halved: for rough refraction, and for bloom.

use glam::UVec2;

use super::cover_by;
use crate::render::{
    gpu::{BindGroupCache, Binding, Gpu, TextureDesc, default_view, level_view, size_of_view},
    pipelines::{HDR_FORMAT, Screen},
};

pub(super) struct BlurChain {
    pub whole: wgpu::TextureView,
    /// Each with the bindings that fill it from the larger level, and from the smaller.
    levels: Vec<(wgpu::TextureView, [BindGroupCache; 2])>,
}

impl BlurChain {
    /// Keeps the old one if it still fits.
    pub fn fit<'a>(chain: &'a mut Option<Self>, gpu: &Gpu, size: UVec2, most_levels: u32) -> &'a mut Self {
        chain.take_if(|chain| size_of_view(&chain.whole) != size);
        chain.get_or_insert_with(|| {
            let levels = (size.max_element().ilog2() + 1).min(most_levels);
            let texture = gpu.texture(TextureDesc { levels, ..TextureDesc::drawn("blur", size, HDR_FORMAT) });
            Self {
                whole: default_view(&texture),
                levels: (0..levels).map(|level| (level_view(&texture, level), Default::default())).collect(),
            }
        })
    }

    /// The source is as large as the first level, or twice that.
    pub fn fill(&mut self, gpu: &mut Gpu, source: &wgpu::TextureView, sampler: &wgpu::Sampler) {
        let (mut larger, mut blurs) = (source, size_of_view(source) != size_of_view(&self.whole));
        for (level, [bindings, _]) in &mut self.levels {
            let bound = [(0, Binding::Texture(larger)), (1, Binding::Sampler(sampler))];
            cover_by(1.0, gpu, Screen::Resample { blurs, mixes: false }, bindings, &bound, level);
            (larger, blurs) = (level, true);
        }
    }

    /// Leaves the mean of all levels in the first, and returns that.
    pub fn gather(&mut self, gpu: &mut Gpu, sampler: &wgpu::Sampler) -> &wgpu::TextureView {
        let count = self.levels.len();
        for larger in (0..count - 1).rev() {
            let [(level, [_, bindings]), (smaller, _), ..] = &mut self.levels[larger..] else { continue };
            let bound = [(0, Binding::Texture(smaller)), (1, Binding::Sampler(sampler))];
            let share = 1.0 - 1.0 / (count - larger) as f32;
            cover_by(share, gpu, Screen::Resample { blurs: true, mixes: true }, bindings, &bound, level);
        }
        &self.levels[0].0
    }
}
