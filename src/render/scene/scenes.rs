use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use super::{
    Scene,
    motion::{Motion, SensedFacts, Since},
    poses::Cell,
    proxies::{Proxies, Style},
};
use crate::{
    command::{ProxyId, SceneId},
    render::{
        resources::ChangedAssets,
        shading::{Channel, Channels},
    },
};

/// Every scene of a renderer, and every proxy in them.
#[derive(Default)]
pub struct Scenes {
    pub(super) scenes: Slab<Scene>,
    pub(super) keys: FxHashMap<SceneId, u32>,
    pub(super) proxies: Proxies,
    pub(super) watched: FxHashSet<ProxyId>,
    /// By the scene's key.
    pub(super) motions: FxHashMap<(usize, Since), Motion>,
    /// For each template of the packet that is being applied; `None` if the device could not hold its mesh.
    pub(super) styles: Vec<Option<Style>>,
    pub(super) changed_assets: ChangedAssets,
    /// Scratch space for one emitter's block.
    pub(super) emitter_cells: Vec<Cell>,
}

impl Scenes {
    pub fn iter(&self) -> impl Iterator<Item = (SceneId, &Scene)> {
        self.keys.iter().map(|(&id, &key)| (id, &self.scenes[key as usize]))
    }

    pub fn get(&self, id: SceneId) -> Option<&Scene> {
        self.scenes.get(*self.keys.get(&id)? as usize)
    }

    pub fn get_mut(&mut self, id: SceneId) -> Option<&mut Scene> {
        self.scenes.get_mut(*self.keys.get(&id)? as usize)
    }

    pub fn motion(&self, id: SceneId) -> Option<&Motion> {
        self.motions.get(&(*self.keys.get(&id)? as usize, Since::Read))
    }

    /// `channels` are those of a sensor. Any other view gets the motion since the last frame.
    pub fn for_drawing(&mut self, id: SceneId, channels: Channels) -> Option<(&mut Scene, SensedFacts<'_>)> {
        let key = *self.keys.get(&id)? as usize;
        let proxies = (channels.has(Channel::Id) || channels.has(Channel::Class)).then_some(&self.proxies);
        let since = if channels.has(Channel::Flow) { Since::Read } else { Since::Frame };
        let motion = self.motions.get(&(key, since));
        Some((self.scenes.get_mut(key)?, SensedFacts { proxies, motion }))
    }
}
