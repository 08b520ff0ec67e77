//! How a pass takes in the picture of the point clouds.

use super::SharedBindings;
use crate::render::{
    gpu::{Binding, FullscreenDraw, fullscreen_program},
    pipelines::{PipelineDesc, Pipelines, Program, Shader, shader},
};

pub static POINT_COMPOSITE: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/fullscreen",
    "common/packing",
    "sensors/channels",
    "points/composite",
);

/// With one of the entry points of `shaders/points/composite.wgsl`.
pub fn point_program(fragment: &'static str) -> Program {
    fullscreen_program(&POINT_COMPOSITE, fragment)
}

#[derive(Default)]
pub struct PointComposite(FullscreenDraw);

impl PointComposite {
    /// It does nothing without an image.
    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        device: &wgpu::Device,
        pipelines: &mut Pipelines,
        shared: &SharedBindings,
        image: Option<Binding<'_>>,
        desc: impl FnOnce() -> PipelineDesc,
    ) {
        match image {
            Some(image) => self.0.record(pass, device, pipelines, desc(), &[(0, shared.view()), (1, image)]),
            None => *self = Self::default(),
        }
    }
}
