//! The waves of one slice.

use glam::UVec2;
use smallvec::SmallVec;

use super::{
    material_draws::MaterialDraws,
    paths::{KERNELS, NO_PROBES, PROBES, Paths, SCHEDULE, Slice, kernel},
};
use crate::render::{
    gpu::{Binding, Dispatch, Gpu, Workgroups},
    pipelines::Kernel,
    view::PassContext,
};

/// Going straight through a surface takes a wave, but is no bounce. A path has this many waves to spare for that.
const SPARE_WAVES: u32 = 8;

pub struct Wavefront {
    pub paths: Paths,
    materials: MaterialDraws,
    next_queue: Dispatch,
    extend: Dispatch,
    scatter: Dispatch,
}

impl Wavefront {
    pub fn new(gpu: &Gpu) -> Self {
        let [next_queue, extend, scatter] = Default::default();
        Self { paths: Paths::new(gpu), materials: MaterialDraws::new(gpu), next_queue, extend, scatter }
    }

    /// Follows the queued paths to their ends. The view's camera must be set. With the bindings of `probes.wgsl` and
    /// `screen.wgsl` in `shaders/rays/`, a path ends as soon as either can tell the rest of its light.
    pub fn trace(&mut self, context: &mut PassContext<'_>, slice: &Slice, probes: Option<[(u32, Binding<'_>); 4]>) {
        let PassContext { ray_scene: Some(rays), resources, .. } = *context else { return };
        self.materials.begin(context, slice);
        let extend = kernel(context, &[&NO_PROBES, &KERNELS], "extend", &[]);
        let scatter = kernel(context, &[if probes.is_some() { &PROBES } else { &NO_PROBES }, &KERNELS], "scatter", &[]);
        let (paths, common) = (&self.paths, self.paths.for_tracing(context, rays));
        let lighting = joined(&common, probes.as_ref().map_or(&[], |bindings| bindings));
        let mut next_queue = |gpu: &mut Gpu| {
            let bindings = [paths.queues(), (29, Binding::Buffer(&paths.workgroups))];
            self.next_queue.run_grid(gpu, Kernel(&SCHEDULE, "next_queue"), &bindings, UVec2::ONE);
        };
        let queued = Workgroups::Indirect(&paths.workgroups);

        // The last wave finds only what its hits emit.
        for _ in 0..=slice.bounces + if rays.has_see_through() { SPARE_WAVES } else { 0 } {
            next_queue(context.gpu);
            self.extend.run_variant(context.gpu, extend.clone(), &joined(&common, &[self.materials.bins()]), queued);
            next_queue(context.gpu);
            self.materials.record(context, paths);
            let own = [(5, Binding::Texture(&resources.split_sum)), self.materials.surfaces()];
            self.scatter.run_variant(context.gpu, scatter.clone(), &joined(&lighting, &own), queued);
        }
    }
}

fn joined<T: Copy>(first: &[T], second: &[T]) -> SmallVec<[T; 20]> {
    first.iter().chain(second).copied().collect()
}
