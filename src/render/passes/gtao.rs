//! Screen-space ambient occlusion (GTAO), and its depth-aware blur.

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, TextureDesc, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

pub static SHADER: Shader = shader!("common/math", "common/origin", "common/view", "common/fullscreen", "passes/gtao");

/// The bits of the ambient visibility and of the view depth.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;

#[derive(Default)]
pub struct Gtao {
    draws: [FullscreenDraw; 2],
}

impl Pass for Gtao {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let access = Access { reads: &[Resource::DepthNormals], writes: &[Resource::AmbientOcclusion] };
        settings.shading.gtao.then_some(access)
    }

    fn new(_: &Gpu) -> Self {
        Self::default()
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        context.gpu.mark("ambient occlusion");
        context.set_camera(context.view_uniform());
        let PassContext { gpu, camera, frame, shared, .. } = context;
        let mut source = frame.texture(Resource::DepthNormals);
        for (entry_point, draw) in ["gtao", "gtao_blur"].into_iter().zip(&mut self.draws) {
            let target = frame.create_target(gpu, TextureDesc::drawn(entry_point, camera.cull.size, FORMAT));
            let pipeline =
                PipelineDesc::render(fullscreen_program(&SHADER, entry_point), RenderState::with_targets([FORMAT]));
            draw.draw(gpu, pipeline, &[(0, shared.view()), (1, Binding::Texture(&source))], &target.view);
            source = target.view.clone();
        }
        frame.set_texture(Resource::AmbientOcclusion, &source);
    }
}
