//! The pipelines that draw what is behind everything.

use crate::{
    command::{Background, View},
    render::{
        gpu::{HDR_FORMAT, fullscreen_program},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::{Layouts, Shading, depth_test, multisample},
    },
};

pub static SKY: Shader = shader!("common/math", "common/origin", "common/view", "common/fog", "passes/sky");

/// Draws the environment, or the fog over a background colour. `None` if there is neither.
pub(super) fn pipeline(view: &View, shading: Shading, layouts: &Layouts) -> Option<PipelineDesc> {
    let (fragment, blend) = match view.background {
        Background::Environment => ("fullscreen_fragment", None),
        Background::Color(_) if shading.fog => ("fog_fragment", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        _ => return None,
    };
    let has_sun = view.environment.as_ref().is_some_and(|environment| environment.sun().is_some());
    let program = fullscreen_program(&SKY, fragment).with_constant("FOG", shading.fog).with_constant("SUN", has_sun);
    let mut state = RenderState {
        bind_groups: Some(smallvec::smallvec![Some(layouts.sky.clone())]),
        depth: Some(depth_test(false)),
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
