//! What is behind everything.

use crate::{
    command::{Background, View},
    render::{
        gpu::{BindGroupCache, Binding, HDR_FORMAT, fullscreen_program},
        pipelines::{DepthState, PipelineDesc, PipelineSlot, Pipelines, RenderState, Shader, shader},
        shading::{Layouts, Shading, depth_test, multisample},
        view::{MeshDrawer, PassContext, bind_tile},
    },
};

pub static SKY: Shader = shader!("common/math", "common/origin", "common/view", "common/fog", "passes/sky");

#[derive(Default)]
pub(super) struct SkyDraw {
    /// `None` if this frame has no sky.
    desc: Option<PipelineDesc>,
    pipeline: PipelineSlot,
    bindings: BindGroupCache,
}

impl SkyDraw {
    pub fn prepare(
        &mut self,
        PassContext { gpu, settings, view, resources, environment, shared, meshes, .. }: &PassContext<'_>,
    ) {
        self.desc = pipeline(view, settings.shading, &resources.layouts, meshes.depth_format);
        if self.desc.is_some() {
            let picture = [Binding::Texture(&environment.picture), Binding::Sampler(&resources.environments.sampler)];
            self.bindings.get(
                &gpu.device,
                &resources.layouts.sky,
                &[(0, shared.view()), (1, picture[0]), (2, picture[1])],
            );
        }
    }

    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        registry: &mut Pipelines,
        meshes: &MeshDrawer<'_>,
        tiles: usize,
    ) {
        let pipeline = self.desc.take().and_then(|desc| self.pipeline.get(registry, desc));
        let Some((pipeline, group)) = pipeline.zip(self.bindings.current()) else { return };
        pass.set_pipeline(pipeline.render());
        for tile in 0..tiles as u32 {
            bind_tile(pass, group, meshes, tile);
            pass.draw(0..3, 0..1);
        }
    }
}

/// Draws the environment, or the fog over a background colour. `None` if there is neither.
fn pipeline(view: &View, shading: Shading, layouts: &Layouts, format: wgpu::TextureFormat) -> Option<PipelineDesc> {
    let (fragment, blend) = match view.background {
        Background::Environment => ("fullscreen_fragment", None),
        Background::Color(_) if shading.fog => ("fog_fragment", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        _ => return None,
    };
    let has_sun = view.environment.as_ref().is_some_and(|environment| environment.sun().is_some());
    let program = fullscreen_program(&SKY, fragment).with_constant("FOG", shading.fog).with_constant("SUN", has_sun);
    let mut state = RenderState {
        bind_groups: Some(smallvec::smallvec![Some(layouts.sky.clone())]),
        depth: Some(DepthState { format, ..depth_test(false) }),
        multisample: multisample(shading.msaa),
        ..RenderState::with_targets([wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }])
    };
    state.targets.extend(shading.channels.targets(wgpu::ColorWrites::empty()));
    Some(PipelineDesc::render(program, state))
}

/// Subtracts the background colour as far as nothing covers it.
pub(super) fn remove_backdrop_pipeline() -> PipelineDesc {
    let color = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::OneMinusDstAlpha,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::ReverseSubtract,
    };
    let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE });
    let target = wgpu::ColorTargetState { format: HDR_FORMAT, blend, write_mask: wgpu::ColorWrites::COLOR };
    PipelineDesc::render(fullscreen_program(&SKY, "backdrop_fragment"), RenderState::with_targets([target]))
}
