//! The waves of one slice.

use glam::UVec2;
use smallvec::SmallVec;

use super::{
    material_draws::MaterialDraws,
    paths::{KERNELS, Paths, Slice},
};
use crate::render::{
    gpu::{Binding, Dispatch, Gpu, Workgroups},
    pipelines::{Kernel, PipelineDesc, Program},
    resources::importance_map,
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

    /// Follows the queued paths to their ends. The view's camera must be set.
    pub fn trace(&mut self, context: &mut PassContext<'_>, slice: &Slice) {
        let PassContext { view, ray_scene: Some(rays), resources, environment, shared, .. } = *context else { return };
        let importance = view.environment.as_ref().map_or(&shared.fallback_data, |asset| {
            environment.importance_map.get_or_init(|| importance_map(context.gpu, asset))
        });
        self.materials.begin(context, slice);

        let of_view = [("ENVIRONMENT", view.environment.is_some()), ("FOG", view.fog.is_some())];
        let [extend, scatter] = ["extend", "scatter"].map(|entry_point| {
            let program = Program::new(&KERNELS, entry_point, None);
            PipelineDesc::compute(
                rays.constants().chain(of_view).fold(program, |all, (name, on)| all.with_constant(name, on)),
            )
        });
        let paths = &self.paths;
        let common = [
            (0, shared.view()),
            (8, Binding::Sampler(&shared.sampler)),
            paths.scene(),
            (21, Binding::Texture(rays.records())),
            (22, Binding::Texture(rays.atlas().unwrap_or(&shared.fallback_color))),
            paths.slice(),
            paths.states(),
            paths.queues(),
            (31, Binding::Texture(&environment.picture)),
            (32, Binding::Sampler(&resources.environments.sampler)),
            (33, Binding::Texture(importance)),
        ];
        let mut next_queue = |gpu: &mut Gpu| {
            let bindings = [paths.queues(), (29, Binding::Buffer(&paths.workgroups))];
            self.next_queue.run_grid(gpu, Kernel(&KERNELS, "next_queue"), &bindings, UVec2::ONE);
        };
        let queued = Workgroups::Indirect(&paths.workgroups);

        // The last wave finds only what its hits emit.
        for _ in 0..=slice.bounces + if rays.has_see_through() { SPARE_WAVES } else { 0 } {
            next_queue(context.gpu);
            self.extend.run_variant(context.gpu, extend.clone(), &joined(&common, &[self.materials.bins()]), queued);
            next_queue(context.gpu);
            self.materials.record(context, paths);
            let own = [(5, Binding::Texture(&resources.split_sum)), self.materials.surfaces()];
            self.scatter.run_variant(context.gpu, scatter.clone(), &joined(&common, &own), queued);
        }
    }
}

fn joined<T: Copy>(first: &[T], second: &[T]) -> SmallVec<[T; 16]> {
    first.iter().chain(second).copied().collect()
}
