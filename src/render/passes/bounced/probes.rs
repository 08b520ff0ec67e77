//! The light probes, and their share of each step.

use crate::render::{
    gpu::{Binding, Dispatch, Gpu, WORKGROUP, Workgroups},
    pipelines::{Shader, shader},
    tracer::{KERNELS, PROBES, Paths, kernel},
    view::PassContext,
};

pub static UPDATE: Shader = shader!("passes/probe_update");

/// Twins of the constants in `shaders/rays/probes.wgsl`.
const CASCADE_SIDE: u64 = 16;
const CASCADES: u64 = 4;
const PROBE_RAYS: u32 = 32;
/// Of `Probe` there.
const PROBE_BYTES: u64 = 128;

pub struct Probes {
    /// How many a step updates at most.
    pub budget: u32,
    probes: wgpu::Buffer,
    chosen: wgpu::Buffer,
    dispatches: [Dispatch; 3],
}

impl Probes {
    pub fn new(gpu: &Gpu) -> Self {
        let budget = if gpu.caps.is_software { 256 } else { 2048 };
        Self {
            budget,
            probes: gpu.buffer("probes", CASCADES * CASCADE_SIDE.pow(3) * PROBE_BYTES, wgpu::BufferUsages::STORAGE),
            chosen: gpu.buffer("chosen probes", (1 + u64::from(budget)) * 4, wgpu::BufferUsages::STORAGE),
            dispatches: Default::default(),
        }
    }

    pub fn path_count(&self) -> u32 {
        self.budget * PROBE_RAYS
    }

    pub fn bound(&self) -> (u32, Binding<'_>) {
        (36, Binding::Buffer(&self.probes))
    }

    pub fn forget(&self, gpu: &mut Gpu) {
        gpu.encoder.clear_buffer(&self.probes, 0, None);
    }

    /// Queues the paths of the probes that surfaces have used. `step` is the binding of the step's uniform.
    pub fn start_paths(&mut self, context: &mut PassContext<'_>, paths: &Paths, step: (u32, Binding<'_>)) {
        let (probes, chosen) = ((36, Binding::Buffer(&self.probes)), (37, Binding::Buffer(&self.chosen)));
        let [choose, start, _] = &mut self.dispatches;
        run(choose, context, "choose_probes", &[step, probes, chosen], 1);
        let bindings = [paths.scene(), paths.slice(), paths.states(), paths.queues(), step, chosen];
        run(start, context, "start_probe_paths", &bindings, self.budget * PROBE_RAYS);
    }

    /// Takes in what those paths have found.
    pub fn update(&mut self, context: &mut PassContext<'_>, paths: &Paths, step: (u32, Binding<'_>)) {
        let (probes, chosen) = ((36, Binding::Buffer(&self.probes)), (37, Binding::Buffer(&self.chosen)));
        let bindings = [(0, context.shared.view()), paths.scene(), paths.states(), step, probes, chosen];
        run(&mut self.dispatches[2], context, "update_probes", &bindings, self.budget);
    }
}

fn run(
    dispatch: &mut Dispatch,
    context: &mut PassContext<'_>,
    entry_point: &'static str,
    bindings: &[(u32, Binding<'_>)],
    invocations: u32,
) {
    let desc = kernel(context, &[&KERNELS, &PROBES, &UPDATE], entry_point, &[]);
    dispatch.run_variant(context.gpu, desc, bindings, Workgroups::Grid((invocations.div_ceil(WORKGROUP), 1).into()));
}
