//! The pipeline that lays a traced picture over the sky, with its depth.

use crate::render::{
    gpu::{HDR_FORMAT, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    shading::{Shading, depth_test, multisample},
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "passes/traced");

pub(super) fn pipeline(shading: Shading) -> PipelineDesc {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let state = RenderState {
        depth: Some(depth_test(true)),
        multisample: multisample(shading.msaa),
        ..RenderState::with_targets([wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }])
    };
    PipelineDesc::render(fullscreen_program(&SHADER, "fullscreen_fragment"), state)
}
