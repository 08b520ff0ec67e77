use std::cell::Cell;

use crate::render::{
    cull::{CpuCuller, CullView, GpuCuller, Phase},
    device::Caps,
    gpu::Gpu,
    resources::Resources,
    scene::Scene,
    shading::InstanceFetch,
};

/// Culls a view's scene for its mesh passes. A [`MeshRecorder`](super::MeshRecorder) draws the latest result.
pub struct MeshDrawer<'a> {
    pub scene: &'a mut Scene,
    pub cpu_culler: &'a mut CpuCuller,
    /// One for each page, or none if the CPU culls.
    pub gpu_cullers: &'a mut [GpuCuller],
    pub(super) resources: &'a Resources,
    pub(super) caps: Caps,
    pub(super) fetch: InstanceFetch,
    /// Of the forward pass's target, and how many of its pixels make one of the picture's on each side.
    pub(super) target_size: glam::UVec2,
    pub(super) supersampling: u32,
    /// How many draws the view has recorded so far.
    pub draws: Cell<u64>,
    /// How many were skipped because a pipeline was not ready, or had a placeholder for a texture.
    pub incomplete_draws: Cell<u64>,
}

impl MeshDrawer<'_> {
    pub fn cull(&mut self, gpu: &mut Gpu, view: &CullView, mut phase: Phase<'_>) {
        let _span = tracing::info_span!("cull").entered();
        if !matches!(phase, Phase::Late(..)) {
            self.cpu_culler.cull(gpu, self.scene, view);
        }
        for (page, culler) in self.gpu_cullers.iter_mut().enumerate() {
            culler.cull(gpu, self.scene, page, view, &mut phase);
        }
        self.bind_pages(gpu);
    }

    /// Brings each page's bind group up to date.
    pub fn bind_pages(&mut self, gpu: &Gpu) {
        let (poses, layouts) = (self.scene.poses.cells.bound(), &self.resources.layouts);
        for page in &mut self.scene.pages {
            let bindings =
                [(0, page.transforms.bound()), (1, page.infos.bound()), (2, poses), (3, page.origins.bound())];
            match self.fetch {
                InstanceFetch::IndexedWithOrigins => {
                    page.bindings.get(&gpu.device, &layouts.page_with_origins, &bindings)
                }
                _ => page.bindings.get(&gpu.device, &layouts.page, &bindings[..3]),
            };
        }
    }
}
