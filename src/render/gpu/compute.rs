use glam::UVec2;

use super::{BindGroupCache, Binding, Gpu};
use crate::render::pipelines::{Kernel, PipelineDesc, PipelineSlot};

/// Workgroups in one row of a dispatch; a device need only allow 65,535. Twin of the one in `shaders/common/math.wgsl`.
const DISPATCH_ROW: u32 = 32_768;

/// Invocations in a one-dimensional kernel's workgroup.
pub const WORKGROUP: u32 = 64;

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub enum Workgroups<'a> {
    Grid(UVec2),
    /// As many as an earlier kernel has written to the start of this buffer.
    Indirect(&'a wgpu::Buffer),
}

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
        self.run_variant(gpu, kernel.into(), bindings, Workgroups::Grid(grid));
    }

    pub fn run_variant(
        &mut self,
        gpu: &mut Gpu,
        desc: PipelineDesc,
        bindings: &[(u32, Binding<'_>)],
        workgroups: Workgroups<'_>,
    ) {
        let label = desc.program.entry_point;
        let Some(pipeline) = self.pipeline.get(&mut gpu.pipelines, desc) else { return };
        let mut pass = gpu.encoder.begin_compute_pass(label);
        pass.set_pipeline(pipeline.compute());
        pass.set_bind_group(0, self.bindings.get(&gpu.device, pipeline.layout(), bindings), &[]);
        match workgroups {
            Workgroups::Grid(grid) => pass.dispatch_workgroups(grid.x, grid.y, 1),
            Workgroups::Indirect(counts) => pass.dispatch_workgroups_indirect(counts, 0),
        }
    }
}
