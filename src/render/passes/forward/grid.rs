//! The endless grid. It is blended over the opaque surfaces and the sky, and under all that is see-through.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec4};

use super::targets::Targets;
use crate::{
    command::Grid,
    render::{
        gpu::{Binding, FullscreenDraw, fullscreen_program},
        pipelines::{Pipelines, Shader, shader},
        view::{Camera, PassContext, SharedBindings},
    },
};

pub static SHADER: Shader = shader!("common/math", "common/origin", "common/view", "common/fullscreen", "passes/grid");

/// Twin of `Grid` in `shaders/passes/grid.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GridUniform {
    rows: [Vec4; 3],
    color: Vec4,
}

impl GridUniform {
    fn new(grid: &Grid, camera: &Camera) -> Self {
        let rotation = grid.rotation.as_dquat().normalize();
        let eye = rotation.inverse() * (DVec3::from(camera.origin()) + camera.eye().as_dvec3() - grid.position);
        // The finest lines are those that are about to show where the grid is nearest.
        let nearest = if camera.cull.has_perspective { eye.y.abs().max(camera.near.into()) } else { 1.0 };
        let pixel =
            nearest * f64::from(2.0 * camera.half_extent.y / (camera.cull.size.y / camera.supersampling) as f32);
        let spacing = 10f64.powf((pixel * 4.0).log10().ceil());
        // The pattern repeats with the coarsest lines, which keeps the numbers small at survey coordinates.
        let row = |axis: DVec3| (rotation * axis / spacing).extend((eye.dot(axis) / spacing) % 1000.0).as_vec4();
        Self { rows: [row(DVec3::X), row(DVec3::Z), (rotation * DVec3::Y).extend(eye.y).as_vec4()], color: grid.color }
    }
}

#[derive(Default)]
pub(super) struct GridDraw {
    /// `None` if this frame has no grid.
    uniform: Option<wgpu::Buffer>,
    draw: FullscreenDraw,
}

impl GridDraw {
    pub fn prepare(&mut self, PassContext { gpu, view, camera, .. }: &mut PassContext<'_>) {
        let Some(grid) = &view.grid else { return *self = Self::default() };
        let uniform = self.uniform.get_or_insert_with(|| gpu.uniform::<GridUniform>("grid"));
        gpu.write(uniform, 0, &[GridUniform::new(grid, camera)]);
    }

    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        device: &wgpu::Device,
        pipelines: &mut Pipelines,
        targets: &Targets,
        shared: &SharedBindings,
    ) {
        let Some(uniform) = &self.uniform else { return };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let desc = targets.pipeline(fullscreen_program(&SHADER, "fullscreen_fragment"), blend, Some(false));
        self.draw.record(pass, device, pipelines, desc, &[(0, shared.view()), (1, Binding::Buffer(uniform))]);
    }
}
