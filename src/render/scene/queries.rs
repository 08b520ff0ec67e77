//! What the scenes can tell of their proxies.

use super::{PAGE_SLOTS, Page, Scenes, Slot, proxies::AnyProxy};
use crate::command::{FrameStats, ProxyId, SceneId};

impl Scenes {
    /// The instances of a proxy, if it is in this scene.
    fn slots_of(&self, scene: SceneId, id: ProxyId) -> impl Iterator<Item = Slot> {
        let proxy = self.proxies.proxy(id).filter(|(key, _)| self.keys[&scene] as usize == *key);
        proxy.map_or(&[][..], |(_, proxy)| proxy.slots()).iter().copied()
    }

    /// Replaces `slots` with those of these proxies' instances, each with its page in the upper bits.
    pub fn list_slots(&self, scene: SceneId, proxies: &[ProxyId], slots: &mut Vec<u32>) {
        slots.clear();
        slots.extend(proxies.iter().flat_map(|&id| self.slots_of(scene, id)).map(|slot| slot.0));
    }

    /// The proxy of each such slot, and its instance if it has many.
    pub fn owners(&self, scene: SceneId, slots: &[u32]) -> Vec<(ProxyId, Option<u32>)> {
        let pages = &self.scenes[self.keys[&scene] as usize].pages;
        let owner = |&slot: &u32| {
            let owner = pages[slot as usize / PAGE_SLOTS].owner(slot as usize % PAGE_SLOTS);
            let (id, data) = self.proxies.at(owner.proxy);
            (id, matches!(data, AnyProxy::Instanced(_)).then_some(owner.instance))
        };
        slots.iter().map(owner).collect()
    }

    /// Lists the watched proxies of a scene of which `is_visible` accepts an instance.
    pub fn list_seen(&self, scene: SceneId, is_visible: impl Fn(&Page, usize) -> bool, seen: &mut Vec<ProxyId>) {
        let is_seen = |&id: &ProxyId| {
            let mut slots = self.slots_of(scene, id).map(Slot::split);
            slots.any(|(page, index)| is_visible(&self.scenes[self.keys[&scene] as usize].pages[page], index))
        };
        seen.extend(self.watched.iter().copied().filter(is_seen));
    }

    pub fn count(&self, stats: &mut FrameStats) {
        [
            stats.static_meshes,
            stats.skeletal_meshes,
            stats.instanced_meshes,
            stats.lights,
            stats.emitters,
            stats.decals,
            _,
        ] = self.proxies.counts;
        stats.particles = self.proxies.emitters.iter().map(|(_, emitter)| u64::from(emitter.particle_count)).sum();
        stats.scenes = self.scenes.len() as u64;
        for (_, scene) in &self.scenes {
            stats.instance_slots += scene.pages.iter().map(|page| page.len() as u64).sum::<u64>();
            stats.points += scene.unbatched.clouds().map(|cloud| u64::from(cloud.count)).sum::<u64>();
            stats.scene_bytes += scene.gpu_bytes();
        }
    }
}
