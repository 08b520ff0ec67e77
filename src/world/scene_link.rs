//! A world's side of its scene.

use std::sync::Arc;

use glam::Affine3;
use rustc_hash::FxHashMap;

use super::{ComponentId, mesh_handles::MeshHandles, slots::Flags};
use crate::asset::{Environment, Sky};
use crate::command::{AssetUpdate, ProxyId, SceneId, Writer};

/// A sky with its environment, which is slow to make. That is `None` if the sky has a value out of range.
pub(super) struct SkyCache {
    pub sky: Sky,
    pub environment: Option<Arc<Environment>>,
}

pub(super) struct SceneLink {
    pub id: SceneId,
    /// Whether its map has been left, so that a new scene is to take its place.
    pub is_retired: bool,
    /// The components with a dirty flag. An entry may outlive its component.
    pub dirty: Vec<u32>,
    /// About how many of them have been spawned in batches, and need a proxy.
    pub batched_adds: usize,
    /// Each with its key in the mesh handles.
    pub removed: Vec<(ProxyId, u32)>,
    pub mesh_handles: MeshHandles,
    pub asset_updates: Vec<AssetUpdate>,
    /// When each watched component was last in view, and the proxy that the renderer watches for it.
    pub watched: FxHashMap<u32, (Option<u64>, Option<ProxyId>)>,
    pub unwatched: Vec<ProxyId>,
    /// The registered components that change views, in the order of registering.
    pub view_components: Vec<ComponentId>,
    pub sky: Option<SkyCache>,
    pub joints: Vec<Affine3>,
    pub morph_weights: Vec<f32>,
}

impl SceneLink {
    /// `flags` are the component's.
    #[inline(always)]
    pub(super) fn mark(&mut self, component: u32, flags: &mut Flags, dirty: Flags) {
        let was_dirty = flags.has(Flags::DIRTY);
        flags.set(dirty, true);
        if !was_dirty {
            self.dirty.push(component);
        }
    }

    #[inline(never)]
    pub(super) fn send_removes(&mut self, writer: &mut Writer) {
        // One is stale only if the game has removed it by itself.
        writer.remove_live(self.removed.iter().map(|&(proxy, _)| proxy));
        self.removed.iter().for_each(|&(_, primitive_key)| self.mesh_handles.release(primitive_key));
        self.removed.clear();
    }

    pub fn new(id: SceneId) -> Self {
        Self {
            id,
            is_retired: false,
            dirty: Vec::new(),
            batched_adds: 0,
            removed: Vec::new(),
            mesh_handles: MeshHandles::default(),
            asset_updates: Vec::new(),
            watched: FxHashMap::default(),
            unwatched: Vec::new(),
            view_components: Vec::new(),
            sky: None,
            joints: Vec::new(),
            morph_weights: Vec::new(),
        }
    }
}
