//! The instances of a page that only some views show. They are in no cell, so no other view visits them.

use rustc_hash::FxHashMap;

/// Whether a view of one partition shows what is in another.
#[inline]
pub fn is_shown_in(view: u32, partition: u32) -> bool {
    partition == 0 || partition == view
}

#[derive(Default)]
pub struct Partitions {
    /// Each slot's partition, and its index among the members. It ends after the last slot that has had one.
    places: Vec<(u32, u32)>,
    members: FxHashMap<u32, Vec<u32>>,
}

impl Partitions {
    #[inline]
    pub fn of(&self, slot: usize) -> u32 {
        self.places.get(slot).map_or(0, |place| place.0)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// None for partition 0, whose members are in the cells.
    pub fn members(&self, partition: u32) -> &[u32] {
        self.members.get(&partition).map_or(&[], Vec::as_slice)
    }

    pub(super) fn insert(&mut self, slot: usize, partition: u32) {
        let members = self.members.entry(partition).or_default();
        self.places.resize(self.places.len().max(slot + 1), (0, 0));
        self.places[slot] = (partition, members.len() as u32);
        members.push(slot as u32);
    }

    /// The slot must have a partition.
    pub(super) fn remove(&mut self, slot: usize) {
        let (partition, index) = std::mem::take(&mut self.places[slot]);
        let members = self.members.get_mut(&partition).expect("the slot is a member");
        members.swap_remove(index as usize);
        if let Some(&moved) = members.get(index as usize) {
            self.places[moved as usize].1 = index;
        } else if members.is_empty() {
            self.members.remove(&partition);
        }
    }
}
