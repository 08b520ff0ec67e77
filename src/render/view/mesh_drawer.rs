use std::cell::Cell;

use super::Camera;
use crate::command::Cut;
use crate::render::{
    cull::{CpuCuller, CullView, GpuCuller, Phase},
    device::Caps,
    gpu::Gpu,
    resources::Resources,
    scene::{Page, Scene, SensedFacts},
    shading::InstanceFetch,
};

/// What a pass's draws depend on besides their instances, so that a shadow map is kept only while that stays the same.
#[derive(Clone, Copy, Default)]
pub struct ShadowInputs {
    pub shaders: bool,
    pub partial_casters: bool,
    pub time: bool,
    pub camera: bool,
    /// Billboards turn with the camera.
    pub particles: bool,
}

/// Culls a view's scene for its mesh passes. A [`MeshRecorder`](super::MeshRecorder) draws the latest result.
pub struct MeshDrawer<'a> {
    pub scene: &'a mut Scene,
    pub(super) facts: SensedFacts<'a>,
    pub cpu_culler: &'a mut CpuCuller,
    /// One for each page, or none if the CPU culls.
    pub gpu_cullers: &'a mut [GpuCuller],
    pub(super) resources: &'a Resources,
    pub(super) caps: Caps,
    pub(super) fetch: InstanceFetch,
    pub(super) cuts: &'a [Cut],
    /// Of the depth buffers that caps may be drawn into.
    pub depth_format: wgpu::TextureFormat,
    /// Whether the draws leave out the surfaces that a traced picture shows.
    pub skips_traced: bool,
    /// How many tiles the targets have, one below the other.
    pub(super) tile_rows: u32,
    /// Of one tile of the forward pass's target, and how many of its pixels make one of the picture's on each side.
    pub(super) target_size: glam::UVec2,
    pub(super) supersampling: u32,
    /// How many draws the view has recorded so far.
    pub draws: Cell<u64>,
    /// How many were skipped because a pipeline was not ready, or had a placeholder for a texture.
    pub incomplete_draws: Cell<u64>,
    /// Of the draws since it was last reset.
    pub shadow_inputs: Cell<ShadowInputs>,
}

impl MeshDrawer<'_> {
    pub fn cull(&mut self, gpu: &mut Gpu, view: &CullView, mut phase: Phase<'_>) {
        let _span = tracing::info_span!("cull").entered();
        for (page, culler) in self.gpu_cullers.iter_mut().enumerate() {
            culler.cull(gpu, (self.scene, page), self.resources.materials.held.len(), view, &mut phase);
        }
        if self.has_tiles() {
            self.cpu_culler.list_tiles(self.scene, self.facts, std::iter::once(view));
            self.cpu_culler.upload_sensed(gpu);
        } else if !matches!(phase, Phase::Late(..)) {
            let is_on_gpu = |page: usize| self.gpu_cullers.get(page).is_some_and(|culler| culler.considered > 0);
            self.cpu_culler.cull(gpu, self.scene, view, is_on_gpu);
        }
        if view.drops_unseen {
            self.cull_triangles(gpu, |_| view);
        }
        self.bind_pages(gpu);
    }

    /// Culls for several views that one render pass draws, each as a tile.
    pub fn cull_each<'v>(&mut self, gpu: &mut Gpu, views: impl Iterator<Item = &'v CullView>) {
        let _span = tracing::info_span!("cull").entered();
        self.gpu_cullers.iter_mut().for_each(|culler| culler.considered = 0);
        if self.has_tiles() {
            self.cpu_culler.list_tiles(self.scene, self.facts, views);
            self.cpu_culler.upload_sensed(gpu);
        } else {
            self.cpu_culler.cull_each(gpu, self.scene, views);
        }
        self.bind_pages(gpu);
    }

    fn cull_triangles<'v>(&mut self, gpu: &mut Gpu, view_of: impl Fn(u32) -> &'v CullView) {
        let CpuCuller { triangles, solid, slots, .. } = self.cpu_culler;
        triangles.cull(gpu, (self.scene, &self.resources.meshes), (solid, slots), view_of);
    }

    /// Within `draw`, instances are listed as for a sensor, with where they were before.
    pub fn with_previous_instances(&mut self, draw: impl FnOnce(&mut Self)) {
        let usual = std::mem::replace(&mut self.fetch, InstanceFetch::Sensed);
        draw(self);
        self.fetch = usual;
    }

    /// Whether the last culling may have listed an order-independent surface.
    pub fn has_unordered(&self) -> bool {
        let mut on_gpu = self.gpu_cullers.iter().zip(&self.scene.pages).filter(|(culler, _)| culler.considered > 0);
        let has_any = |page: &Page| {
            page.draws(&self.scene.batches).last().is_some_and(|draw| draw.command.surface.is_see_through())
        };
        !self.cpu_culler.unordered.is_empty() || on_gpu.any(|(_, page)| has_any(page))
    }

    /// Those that any of the view's cuts applies to.
    pub fn cut_groups(&self) -> u8 {
        self.cuts.iter().fold(0, |groups, cut| groups | cut.groups)
    }

    pub fn has_tiles(&self) -> bool {
        self.fetch == InstanceFetch::Sensed
    }

    /// Lists what each of a sensor's cameras sees. The culler's `sensed` are still to be uploaded.
    pub fn list_tiles(&mut self, gpu: &mut Gpu, cameras: &[Camera], samples_only_centers: bool) {
        let _span = tracing::info_span!("cull").entered();
        self.cpu_culler.list_tiles(self.scene, self.facts, cameras.iter().map(|camera| &camera.cull));
        if samples_only_centers && self.caps.culls_triangles {
            self.cull_triangles(gpu, |tile| &cameras[tile as usize].cull);
        }
        self.bind_pages(gpu);
    }

    /// Brings each page's bind group up to date.
    pub fn bind_pages(&mut self, gpu: &Gpu) {
        let (poses, layouts) = (self.scene.poses.cells.bound(), &self.resources.layouts);
        let has_origins = self.fetch == InstanceFetch::IndexedWithOrigins;
        self.scene.pages.iter_mut().for_each(|page| page.bind(gpu, layouts, poses, has_origins));
    }
}
