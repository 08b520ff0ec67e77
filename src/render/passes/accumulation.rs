//! Progressive accumulation: the running mean of a still's frames.

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, Resample, TextureDesc, default_view, size_of_view},
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

#[derive(Default)]
pub struct Accumulation {
    /// History, so it is not pooled.
    mean: Option<wgpu::TextureView>,
    draw: FullscreenDraw,
}

impl Pass for Accumulation {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.view.accumulation.map(|_| Access { reads: &[Resource::HdrColor], writes: &[Resource::HdrColor] })
    }

    fn new(_: &Gpu) -> Self {
        Self::default()
    }

    fn record(&mut self, PassContext { gpu, view, frame, shared, .. }: &mut PassContext<'_>) {
        let color = frame.texture(Resource::HdrColor);
        let size = size_of_view(&color);
        self.mean.take_if(|mean| size_of_view(mean) != size);
        let samples = view.accumulation.filter(|_| self.mean.is_some()).map_or(0, |accumulation| accumulation.sample);
        let mean =
            self.mean.get_or_insert_with(|| default_view(&gpu.texture(TextureDesc::drawn("mean", size, HDR_FORMAT))));
        let bindings = [(0, Binding::Texture(&color)), (1, Binding::Sampler(&shared.sampler))];
        self.draw.blend(
            gpu,
            Resample { blurs: false, blends: true }.pipeline(),
            &bindings,
            mean,
            1.0 / (samples as f32 + 1.0),
        );
        frame.set_texture(Resource::HdrColor, mean);
    }
}
