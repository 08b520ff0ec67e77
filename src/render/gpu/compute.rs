use glam::UVec2;

use super::{BindGroupCache, Binding, Gpu};
use crate::render::pipelines::{Kernel, PipelineSlot};

/// Workgroups in one row of a dispatch; a device need only allow 65,535. Twin of the one in `shaders/common/math.wgsl`.
const DISPATCH_ROW: u32 = 32_768;

/// Invocations in a one-dimensional kernel's workgroup.
pub const WORKGROUP: u32 = 64;

/// A compute dispatch that recurs each frame. It keeps its pipeline and its bind group.
#[derive(Default)]
pub struct Dispatch {
    pipeline: PipelineSlot,
    bindings: BindGroupCache,
}

impl Dispatch {
    /// Runs at least `groups` workgroups of a one-dimensional kernel.
    pub fn run(&mut self, gpu: &mut Gpu, kernel: Kernel, bindings: &[(u32, Binding<'_>)], groups: u32) {
        self.run_grid(gpu, kernel, bindings, UVec2::new(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW)));
    }

    pub fn run_grid(&mut self, gpu: &mut Gpu, kernel: Kernel, bindings: &[(u32, Binding<'_>)], grid: UVec2) {
        let Some(pipeline) = self.pipeline.get(&mut gpu.pipelines, kernel.into()) else { return };
        let mut pass = gpu.encoder.begin_compute_pass(kernel.1);
        pass.set_pipeline(pipeline.compute());
        pass.set_bind_group(0, self.bindings.get(&gpu.device, pipeline.layout(), bindings), &[]);
        pass.dispatch_workgroups(grid.x, grid.y, 1);
    }
}
