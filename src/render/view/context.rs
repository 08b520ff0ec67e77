use rustc_hash::FxHashMap;

use super::{PassKind, overlay_renderer::OverlayRenderer, shared_bindings::SharedBindings};
use crate::{
    command::{AssetUpdate, Feedback, FramePacket, FrameStats, SceneId},
    render::{
        Culling,
        bvh::RayScene,
        cull::{CpuCuller, GpuCuller},
        gpu::Gpu,
        resources::Resources,
        scene::Scenes,
    },
};

/// All that the views of a renderer share.
pub struct RenderContext {
    pub scenes: Scenes,
    /// For the scenes whose views trace rays.
    pub(super) ray_scenes: FxHashMap<SceneId, RayScene>,
    pub resources: Resources,
    pub overlays: OverlayRenderer,
    /// In the order of recording.
    pub(super) passes: &'static [PassKind],
    pub(super) shared: SharedBindings,
    pub(super) cpu_culler: CpuCuller,
    /// For each page of each scene, if the GPU culls.
    pub(super) gpu_cullers: FxHashMap<SceneId, Vec<GpuCuller>>,
    pub gpu: Gpu,
}

impl RenderContext {
    pub fn new(mut gpu: Gpu, passes: &'static [PassKind]) -> Self {
        let resources = Resources::new(&mut gpu);
        Self {
            scenes: Scenes::default(),
            ray_scenes: FxHashMap::default(),
            overlays: OverlayRenderer::default(),
            passes,
            shared: SharedBindings::new(&gpu, &resources.layouts),
            cpu_culler: CpuCuller::default(),
            gpu_cullers: FxHashMap::default(),
            resources,
            gpu,
        }
    }

    /// Applies a packet's changes to the scenes, and uploads them.
    pub fn apply(&mut self, packet: &mut FramePacket, feedback: &mut Feedback) {
        let _span = tracing::info_span!("apply_scene_updates").entered();
        let Self { scenes, resources, overlays, gpu_cullers, gpu, .. } = self;
        for update in &packet.asset_updates {
            if let AssetUpdate::Texture(texture, region) = update {
                overlays.update_texture(gpu, texture, region);
            }
        }
        scenes.apply_scene_updates(gpu, resources, packet, feedback);
        if gpu.caps.culling != Culling::Gpu {
            return;
        }
        for (id, scene) in scenes.iter() {
            gpu_cullers.entry(id).or_default().resize_with(scene.pages.len(), || GpuCuller::new(gpu));
        }
    }

    /// Call it after the frame's reads, which may still name the scenes.
    pub fn destroy_scenes(&mut self, packet: &FramePacket) {
        self.scenes.destroy_scenes(packet);
        for id in &packet.destroyed_scenes {
            self.gpu_cullers.remove(id);
            self.ray_scenes.remove(id);
        }
    }

    /// Frees the assets that only the renderer still holds.
    pub fn free_unused(&mut self) {
        self.resources.free_unused();
        self.overlays.free_unused();
        for (id, _) in self.ray_scenes.extract_if(|_, rays| rays.is_unused(self.gpu.frame)) {
            self.scenes.get_mut(id).into_iter().for_each(|scene| scene.stop_noting_changes());
        }
    }

    pub fn count(&mut self, stats: &mut FrameStats) {
        self.scenes.count(stats);
        self.resources.count(stats);
        stats.scene_bytes += self.gpu_cullers.values().flatten().map(GpuCuller::gpu_bytes).sum::<u64>();
        stats.scene_bytes += self.ray_scenes.values().map(RayScene::gpu_bytes).sum::<u64>();
        stats.target_bytes = self.gpu.targets.bytes();
        stats.pipelines = self.gpu.pipelines.count() as u64;
        stats.pipelines_built = self.gpu.pipelines.awaited;
        stats.gpu = self.gpu.latest_stats();
    }
}
