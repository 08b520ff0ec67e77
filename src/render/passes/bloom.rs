//! Bloom: the mean of a blurred mip chain of the HDR colour.

use glam::UVec2;

use crate::render::{
    gpu::{BlurChain, Gpu, size_of_view},
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

pub struct Bloom(BlurChain);

impl Pass for Bloom {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        (settings.view.bloom > 0.0).then_some(Access { reads: &[Resource::HdrColor], writes: &[Resource::Bloom] })
    }

    fn new(_: &Gpu) -> Self {
        Self(BlurChain::default())
    }

    fn record(&mut self, PassContext { gpu, frame, shared, .. }: &mut PassContext<'_>) {
        gpu.mark("bloom");
        let color = frame.texture(Resource::HdrColor);
        let half = (size_of_view(&color) / 2).max(UVec2::ONE);
        // Down to about eight texels, so that the glow is as wide at any resolution.
        let levels = half.max_element().ilog2().saturating_sub(2).max(1);
        let chain = frame.create_target(gpu, BlurChain::texture_desc("bloom", half, levels));
        self.0.downsample(gpu, &color, &shared.sampler, &chain);
        self.0.upsample(gpu, &shared.sampler, &chain);
        frame.set_texture(Resource::Bloom, &chain.levels[0]);
    }
}
