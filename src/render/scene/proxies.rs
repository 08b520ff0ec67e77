//! From a handle to its proxy.

use super::Slot;
use crate::command::{Handle, ProxyId};

/// Where a proxy's state is.
#[derive(Clone, Copy)]
pub(super) enum Body {
    Static(Slot),
    Skeletal(Slot),
    /// A key of [`Scenes::instanced`].
    Instanced(u32),
    Light(u32),
}

#[derive(Clone, Copy)]
struct Proxy {
    generation: u32,
    scene: u32,
    body: Body,
}

/// By the handle's index.
#[derive(Default)]
pub(super) struct Proxies {
    table: Vec<Option<Proxy>>,
    /// Static, skeletal, instanced and light.
    pub counts: [u64; 4],
}

impl Proxies {
    /// `None` if it has been removed, even when another has its slot by now.
    #[inline(always)]
    pub fn get(&self, id: ProxyId) -> Option<(usize, Body)> {
        let proxy = self.table.get(id.0.slot())?.filter(|proxy| proxy.generation == id.0.generation)?;
        Some((proxy.scene as usize, proxy.body))
    }

    /// Each with its scene.
    pub fn iter(&self) -> impl Iterator<Item = (ProxyId, usize, Body)> {
        self.table.iter().zip(0..).filter_map(|(proxy, index)| {
            let Proxy { generation, scene, body } = (*proxy)?;
            Some((ProxyId(Handle { index, generation }), scene as usize, body))
        })
    }

    /// The live proxy whose handle has this index.
    pub fn at(&self, index: u32) -> (ProxyId, Body) {
        let proxy = self.table[index as usize].expect("an instance's owner is alive");
        (ProxyId(Handle { index, generation: proxy.generation }), proxy.body)
    }

    /// A proxy's index in a page of a scene, if it is a static mesh there.
    #[inline(always)]
    pub fn static_in(&self, id: ProxyId, scene: usize, page: usize) -> Option<usize> {
        match self.get(id)? {
            (own, Body::Static(slot)) if own == scene && slot.split().0 == page => Some(slot.split().1),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, id: ProxyId, scene: u32, body: Body) {
        if id.0.slot() >= self.table.len() {
            self.table.resize((id.0.slot() + 1).next_multiple_of(64), None);
        }
        self.table[id.0.slot()] = Some(Proxy { generation: id.0.generation, scene, body });
        *self.count_of(body) += 1;
    }

    #[inline(always)]
    pub fn remove(&mut self, id: ProxyId) -> Option<(usize, Body)> {
        let (scene, body) = self.get(id)?;
        self.table[id.0.slot()] = None;
        *self.count_of(body) -= 1;
        Some((scene, body))
    }

    /// It must be there.
    #[inline(always)]
    pub fn remove_static(&mut self, id: ProxyId) {
        self.table[id.0.slot()] = None;
        self.counts[0] -= 1;
    }

    #[inline(always)]
    fn count_of(&mut self, body: Body) -> &mut u64 {
        &mut self.counts[match body {
            Body::Static(_) => 0,
            Body::Skeletal(_) => 1,
            Body::Instanced(_) => 2,
            Body::Light(_) => 3,
        }]
    }
}
