//! From a film's sums to its picture and depth, through the denoiser.

use crate::{
    command::PathTracing,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, default_view, fullscreen_program, size_of_view},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::DATA_FORMAT,
        tracer::Denoiser,
        view::PassContext,
    },
};

pub static DEVELOP: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/packing",
    "common/fullscreen",
    "rays/guides",
    "rays/film",
    "passes/develop"
);

pub struct Developer {
    /// The colour and the depth. They outlast the frame, so they are not pooled.
    pub picture: Option<[wgpu::TextureView; 2]>,
    samples: wgpu::Buffer,
    denoiser: Denoiser,
}

/// A picture is developed too seldom for its bind groups to be worth keeping.
fn draw(gpu: &mut Gpu, entry_point: &'static str, bindings: &[(u32, Binding<'_>)], target: &wgpu::TextureView) {
    let state = RenderState::with_targets([target.texture().format()]);
    FullscreenDraw::default().draw(
        gpu,
        PipelineDesc::render(fullscreen_program(&DEVELOP, entry_point), state),
        bindings,
        target,
    );
}

impl Developer {
    pub fn new(gpu: &Gpu) -> Self {
        // It reaches 62 pixels.
        let denoiser = Denoiser::new(gpu, 5, 5);
        Self { picture: None, samples: gpu.uniform::<[f32; 4]>("samples"), denoiser }
    }

    pub fn develop(&mut self, context: &mut PassContext<'_>, film: &wgpu::TextureView, tracing: PathTracing) {
        let (PassContext { gpu, frame, shared, .. }, size) = (context, size_of_view(film));
        gpu.mark("develop");
        self.picture.take_if(|[color, _]| size_of_view(color) != size);
        let [color, depth] = self.picture.get_or_insert_with(|| {
            [HDR_FORMAT, wgpu::TextureFormat::R32Uint]
                .map(|format| default_view(&gpu.texture(TextureDesc::drawn("traced", size, format))))
        });
        let (samples, film) = ((1, Binding::Buffer(&self.samples)), (2, Binding::Texture(film)));
        gpu.write(&self.samples, 0, &[tracing.samples as f32]);
        draw(gpu, "farthest_depth", &[(0, shared.view()), film], depth);
        if !tracing.denoise {
            return draw(gpu, "noisy_picture", &[samples, film], color);
        }

        let [guides, signal, spare] = [DATA_FORMAT, HDR_FORMAT, HDR_FORMAT]
            .map(|format| frame.create_target(gpu, TextureDesc::drawn("denoiser", size, format)));
        draw(gpu, "pack_guides", &[samples, film], &guides.view);
        draw(gpu, "split_signal", &[samples, film], &signal.view);
        let denoised = self.denoiser.run(gpu, [&signal.view, &spare.view], &guides.view);
        draw(gpu, "denoised_picture", &[samples, film, (3, Binding::Texture(denoised))], color);
    }
}
