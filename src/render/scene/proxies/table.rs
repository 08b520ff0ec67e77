//! From a handle to its proxy.

use slab::Slab;

use super::{
    DecalProxy, EmitterProxy, InstancedMesh, LightProxy, Proxy, SkeletalMesh, UnbatchedProxy, static_mesh::StaticMesh,
};
use crate::{
    command::{Handle, ProxyId, Segmentation},
    render::scene::Slot,
};

/// A proxy of any kind. It is kept small, since there may be millions.
#[derive(Clone, Copy)]
pub enum AnyProxy {
    Static(StaticMesh),
    Skeletal(SkeletalMesh),
    /// A key of [`Proxies::instanced`].
    Instanced(u32),
    Light(LightProxy),
    /// A key of [`Proxies::emitters`].
    Emitter(u32),
    Decal(DecalProxy),
    Unbatched(UnbatchedProxy),
}

#[derive(Clone, Copy)]
struct Entry {
    generation: u32,
    data: AnyProxy,
}

const _: () = assert!(size_of::<Option<Entry>>() == 12);

#[derive(Default)]
pub struct Proxies {
    /// By the handle's index.
    table: Vec<Option<Entry>>,
    /// The key of each one's scene. It ends after the last proxy that has been in another than the first.
    scenes: Vec<u32>,
    /// By the same index, with the generation that each was given to. It ends after the last proxy that has had one.
    segmentations: Vec<(u32, Segmentation)>,
    pub instanced: Slab<InstancedMesh>,
    pub emitters: Slab<EmitterProxy>,
    /// How many there are of each kind, in the order of [`AnyProxy`].
    pub counts: [u64; 7],
}

impl Proxies {
    /// A proxy's scene, and the proxy itself. `None` if it has been removed, even when another has its index by now.
    #[inline(always)]
    pub fn get(&self, id: ProxyId) -> Option<(usize, AnyProxy)> {
        let entry = self.table.get(id.0.slot())?.filter(|entry| entry.generation == id.0.generation)?;
        Some((self.scene_of(id), entry.data))
    }

    /// A proxy's scene, and the proxy whatever its kind.
    pub fn proxy(&self, id: ProxyId) -> Option<(usize, &dyn Proxy)> {
        let entry = self.table.get(id.0.slot())?.as_ref().filter(|entry| entry.generation == id.0.generation)?;
        let proxy: &dyn Proxy = match &entry.data {
            AnyProxy::Static(mesh) => mesh,
            AnyProxy::Skeletal(mesh) => mesh,
            AnyProxy::Instanced(key) => &self.instanced[*key as usize],
            AnyProxy::Emitter(key) => &self.emitters[*key as usize],
            AnyProxy::Decal(decal) => decal,
            AnyProxy::Unbatched(proxy) => proxy,
            AnyProxy::Light(light) => light,
        };
        Some((self.scene_of(id), proxy))
    }

    pub fn proxy_mut(&mut self, id: ProxyId) -> Option<(usize, &mut dyn Proxy)> {
        let scene = self.scene_of(id);
        let entry = self.table.get_mut(id.0.slot())?.as_mut().filter(|entry| entry.generation == id.0.generation)?;
        let proxy: &mut dyn Proxy = match &mut entry.data {
            AnyProxy::Static(mesh) => mesh,
            AnyProxy::Skeletal(mesh) => mesh,
            AnyProxy::Instanced(key) => &mut self.instanced[*key as usize],
            AnyProxy::Emitter(key) => &mut self.emitters[*key as usize],
            AnyProxy::Decal(decal) => decal,
            AnyProxy::Unbatched(proxy) => proxy,
            AnyProxy::Light(light) => light,
        };
        Some((scene, proxy))
    }

    #[inline(always)]
    fn scene_of(&self, id: ProxyId) -> usize {
        self.scenes.get(id.0.slot()).map_or(0, |&scene| scene as usize)
    }

    /// Makes room for this many in all.
    pub fn reserve(&mut self, count: usize) {
        self.table.reserve((count + 64).saturating_sub(self.table.len()));
    }

    pub fn ids(&self) -> impl Iterator<Item = ProxyId> {
        self.table
            .iter()
            .zip(0..)
            .filter_map(|(entry, index)| Some(ProxyId(Handle { index, generation: entry.as_ref()?.generation })))
    }

    /// The live proxy whose handle has this index.
    pub fn at(&self, index: u32) -> (ProxyId, AnyProxy) {
        let entry = self.table[index as usize].expect("an instance's owner is alive");
        (ProxyId(Handle { index, generation: entry.generation }), entry.data)
    }

    pub fn segmentation(&self, id: ProxyId) -> Segmentation {
        let own = self.segmentations.get(id.0.slot()).filter(|(generation, _)| *generation == id.0.generation);
        own.map_or_else(Segmentation::default, |(_, segmentation)| *segmentation)
    }

    pub fn set_segmentation(&mut self, id: ProxyId, segmentation: Segmentation) {
        if self.get(id).is_some() {
            self.segmentations.resize(self.segmentations.len().max(id.0.slot() + 1), Default::default());
            self.segmentations[id.0.slot()] = (id.0.generation, segmentation);
        }
    }

    /// Gives the proxies' indices in a page of a scene, for as long as they are static meshes there. Returns how many are.
    #[inline(always)]
    pub fn find_static(
        &self,
        ids: impl Iterator<Item = ProxyId>,
        (scene, page): (usize, usize),
        indices: &mut [u32],
    ) -> usize {
        let index_of = |id| match self.get(id)? {
            (own, AnyProxy::Static(StaticMesh(slot))) if own == scene && slot.split().0 == page => Some(slot.split().1),
            _ => None,
        };
        ids.map_while(index_of).zip(indices).map(|(found, index)| *index = found as u32).count()
    }

    /// Takes static meshes whose slots follow each other.
    #[inline(always)]
    pub fn insert_static(&mut self, ids: impl ExactSizeIterator<Item = ProxyId>, scene: u32, first: Slot) {
        self.counts[0] += ids.len() as u64;
        ids.zip(first.0..).for_each(|(id, slot)| self.set(id, scene, AnyProxy::Static(StaticMesh(Slot(slot)))));
    }

    pub fn insert(&mut self, id: ProxyId, scene: u32, data: AnyProxy) {
        self.set(id, scene, data);
        *self.count_of(data) += 1;
    }

    #[inline(always)]
    fn set(&mut self, id: ProxyId, scene: u32, data: AnyProxy) {
        if id.0.slot() >= self.table.len() {
            self.table.resize((id.0.slot() + 1).next_multiple_of(64), None);
        }
        self.table[id.0.slot()] = Some(Entry { generation: id.0.generation, data });
        if scene != 0 || id.0.slot() < self.scenes.len() {
            self.scenes.resize(self.table.len(), 0);
            self.scenes[id.0.slot()] = scene;
        }
    }

    /// Forgets a proxy that has been removed from its scene.
    pub fn remove(&mut self, id: ProxyId) {
        let Some(Entry { data, .. }) = self.table[id.0.slot()].take() else { return };
        *self.count_of(data) -= 1;
        match data {
            AnyProxy::Instanced(key) => drop(self.instanced.remove(key as usize)),
            AnyProxy::Emitter(key) => drop(self.emitters.remove(key as usize)),
            _ => {}
        }
    }

    /// The same for those that are known to be static meshes.
    #[inline(always)]
    pub fn remove_static(&mut self, ids: &[ProxyId]) {
        let table = &mut self.table[..];
        ids.iter().for_each(|id| table[id.0.slot()] = None);
        self.counts[0] -= ids.len() as u64;
    }

    #[inline(always)]
    fn count_of(&mut self, data: AnyProxy) -> &mut u64 {
        &mut self.counts[match data {
            AnyProxy::Static(_) => 0,
            AnyProxy::Skeletal(_) => 1,
            AnyProxy::Instanced(_) => 2,
            AnyProxy::Light(_) => 3,
            AnyProxy::Emitter(_) => 4,
            AnyProxy::Decal(_) => 5,
            AnyProxy::Unbatched(_) => 6,
        }]
    }
}
