//! From a film's sums to its picture and depth, through the denoiser.

use bytemuck::{Pod, Zeroable};

use crate::{
    command::PathTracing,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, default_view, fullscreen_program, size_of_view},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::DATA_FORMAT,
        view::PassContext,
    },
};

pub static DEVELOP: Shader =
    shader!("common/math", "common/origin", "common/view", "common/fullscreen", "rays/film", "passes/develop");

/// Each level of the wavelet reaches twice as far as the last, and this many reach 62 pixels.
const WAVELET_LEVELS: u32 = 5;

/// Twin of `Develop` in `shaders/passes/develop.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DevelopUniform {
    samples: f32,
    spacing: u32,
    padding: [u32; 2],
}

pub struct Developer {
    /// The colour and the depth. They outlast the frame, so they are not pooled.
    pub picture: Option<[wgpu::TextureView; 2]>,
    uniform: wgpu::Buffer,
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
        Self { picture: None, uniform: gpu.uniform::<DevelopUniform>("develop") }
    }

    pub fn develop(&mut self, context: &mut PassContext<'_>, film: &wgpu::TextureView, tracing: PathTracing) {
        let (PassContext { gpu, frame, shared, .. }, size) = (context, size_of_view(film));
        gpu.mark("develop");
        self.picture.take_if(|[color, _]| size_of_view(color) != size);
        let [color, depth] = self.picture.get_or_insert_with(|| {
            [HDR_FORMAT, wgpu::TextureFormat::R32Uint]
                .map(|format| default_view(&gpu.texture(TextureDesc::drawn("traced", size, format))))
        });
        let uniform = |spacing| [DevelopUniform { samples: tracing.samples as f32, spacing, padding: [0; 2] }];
        let (settings, film) = ((1, Binding::Buffer(&self.uniform)), (2, Binding::Texture(film)));
        gpu.write(&self.uniform, 0, &uniform(0));
        draw(gpu, "farthest_depth", &[(0, shared.view()), film], depth);
        if !tracing.denoise {
            return draw(gpu, "noisy_picture", &[settings, film], color);
        }

        let [guides, mut signal, mut spare] = [DATA_FORMAT, HDR_FORMAT, HDR_FORMAT]
            .map(|format| frame.create_target(gpu, TextureDesc::drawn("denoiser", size, format)));
        draw(gpu, "pack_guides", &[settings, film], &guides.view);
        draw(gpu, "split_signal", &[settings, film], &signal.view);
        for level in 0..WAVELET_LEVELS {
            gpu.write(&self.uniform, 0, &uniform(1 << level));
            draw(
                gpu,
                "wavelet",
                &[settings, (3, Binding::Texture(&signal.view)), (4, Binding::Texture(&guides.view))],
                &spare.view,
            );
            std::mem::swap(&mut signal, &mut spare);
        }
        draw(gpu, "denoised_picture", &[settings, film, (3, Binding::Texture(&signal.view))], color);
    }
}
