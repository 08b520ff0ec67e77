//! Pictures have straight alpha, and a canvas takes only premultiplied.

use wgpu::{BlendComponent, BlendFactor, BlendOperation};

use crate::render::{
    gpu::{FullscreenDraw, Gpu, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "passes/premultiply");

pub fn premultiply(gpu: &mut Gpu, draw: &mut FullscreenDraw, target: &wgpu::TextureView) {
    let times =
        |dst_factor| BlendComponent { src_factor: BlendFactor::Zero, dst_factor, operation: BlendOperation::Add };
    let blend = Some(wgpu::BlendState { color: times(BlendFactor::DstAlpha), alpha: times(BlendFactor::One) });
    let targets = [wgpu::ColorTargetState { blend, ..target.texture().format().into() }];
    let state = RenderState { bind_groups: Some(Default::default()), ..RenderState::with_targets(targets) };
    draw.blend(gpu, PipelineDesc::render(fullscreen_program(&SHADER, "fullscreen_fragment"), state), &[], target, 0.0);
}
