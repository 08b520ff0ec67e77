use glam::UVec2;

use crate::render::{
    gpu::{BindGroupCache, Binding, Gpu, TextureDesc, default_view, level_view, size_of_view},
    pipelines::Kernel,
};

/// The farthest depth under each square of a view, from squares of two pixels up to the whole.
pub struct DepthPyramid {
    whole: wgpu::TextureView,
    levels: Vec<(wgpu::TextureView, BindGroupCache)>,
}

impl DepthPyramid {
    pub fn new(gpu: &Gpu, view_size: UVec2) -> Self {
        // With powers of two, each texel lies exactly over four.
        let size = view_size.map(|side| side.div_ceil(2).next_power_of_two());
        let texture = gpu.texture(TextureDesc {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING,
            levels: size.max_element().ilog2() + 1,
            ..TextureDesc::sampled("depth pyramid", size, wgpu::TextureFormat::R32Float)
        });
        let levels =
            (0..texture.mip_level_count()).map(|level| (level_view(&texture, level), BindGroupCache::default()));
        Self { whole: default_view(&texture), levels: levels.collect() }
    }

    pub fn build(&mut self, gpu: &mut Gpu, depth: &wgpu::TextureView) -> &wgpu::TextureView {
        let size = size_of_view(&self.whole);
        let is_multisampled = depth.texture().sample_count() > 1;
        let mut source =
            if is_multisampled { (Kernel::ReduceMultisampledDepth, 3, depth) } else { (Kernel::ReduceDepth, 2, depth) };
        for (level, (view, bindings)) in (0u32..).zip(&mut self.levels) {
            let (kernel, binding, finer) = source;
            let groups = (size >> level).map(|side| side.max(1).div_ceil(8));
            gpu.dispatch_grid(
                kernel,
                bindings,
                &[(0, Binding::Texture(view)), (binding, Binding::Texture(finer))],
                groups,
            );
            source = (Kernel::ReduceLevel, 1, view);
        }
        &self.whole
    }
}
