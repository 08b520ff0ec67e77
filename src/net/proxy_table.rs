//! What a client remembers of its copies of the server's actors.

use rustc_hash::{FxHashMap, FxHashSet};

use super::message::{Encoded, NetId};
use crate::{asset::Transform, world::ActorId};

#[derive(Default)]
pub(super) struct Proxy {
    pub version: u32,
    /// The fields that name actors, which mean something else when those come or come back.
    pub references: FxHashMap<usize, Encoded>,
}

#[derive(Default)]
pub(super) struct Proxies {
    pub open: FxHashMap<NetId, Proxy>,
    /// For an actor, the proxies that name it, or once did.
    pub named_by: FxHashMap<NetId, FxHashSet<NetId>>,
    /// Where each moving actor is to be, and in how many seconds.
    pub moving: FxHashMap<ActorId, (Transform, f32)>,
    /// Actors that hang from a node of their parent's model, which the parent may add or swap at any time. Without the
    /// model they wait at the parent's root.
    pub on_nodes: FxHashSet<ActorId>,
    /// In a replay, a property may have had another type.
    pub skips_bad_values: bool,
}

impl Proxies {
    pub fn forget(&mut self, id: NetId) {
        let references = self.open.remove(&id).into_iter().flat_map(|proxy| proxy.references.into_values());
        references.for_each(|value| self.unlist(id, &value));
    }

    fn unlist(&mut self, holder: NetId, old: &Encoded) {
        let still = |target| {
            self.open
                .get(&holder)
                .is_some_and(|proxy| proxy.references.values().any(|value| value.actors.contains(target)))
        };
        for target in old.actors.iter().filter(|&target| !still(target)) {
            if self.named_by.get_mut(target).is_some_and(|holders| holders.remove(&holder) && holders.is_empty()) {
                self.named_by.remove(target);
            }
        }
    }

    pub(super) fn note(&mut self, holder: NetId, index: usize, value: &Encoded) {
        let references = &mut self.open.entry(holder).or_default().references;
        let old =
            if value.actors.is_empty() { references.remove(&index) } else { references.insert(index, value.clone()) };
        old.iter().for_each(|old| self.unlist(holder, old));
        value.actors.iter().for_each(|&target| _ = self.named_by.entry(target).or_default().insert(holder));
    }
}
