//! Which solids are in which triggers. Only those that have moved are looked at.

use rapier3d::parry::query;
use smallvec::SmallVec;

use super::colliders::{Collision, Keys};
use crate::world::hook::Hook;

impl Collision {
    pub(in crate::world) fn update_overlaps(&mut self) {
        for place in 0..self.unchecked.len() {
            let key = self.unchecked[place];
            let Some(entry) = self.entries.get_mut(key as usize).filter(|entry| entry.is_unchecked) else { continue };
            entry.is_unchecked = false;
            let mut found = std::mem::take(&mut self.found);
            self.find_overlaps(key, &mut found);
            let old = &self.entries[key as usize].overlaps;
            let (ended, begun) = (old.difference(&found), found.difference(old));
            let changes: SmallVec<[_; 4]> =
                ended.map(|other| (other, false)).chain(begun.map(|other| (other, true))).collect();
            changes.into_iter().for_each(|(other, overlaps)| self.set_overlap([key, other], overlaps));
            found.retain(|_| false);
            self.found = found;
        }
        self.unchecked.clear();
    }

    pub(in crate::world) fn end_overlaps_of(&mut self, key: u32) {
        for other in std::mem::take(&mut self.entries[key as usize].overlaps).iter() {
            self.set_overlap([key, other], false);
        }
    }

    fn find_overlaps(&self, key: u32, found: &mut Keys) {
        let own = &self.entries[key as usize];
        let (tree, shape) =
            (if own.collider.is_trigger { &self.solids } else { &self.triggers }, &*own.collider.shape.0);
        let overlaps = |&other: &u32| {
            let other = &self.entries[other as usize];
            other.actor != own.actor
                && other.collider.channels.meets(own.collider.channels)
                && query::contact(&own.pose, shape, &other.pose, &*other.collider.shape.0, 0.0)
                    .is_ok_and(|found| found.is_some())
        };
        tree.intersect_aabb(&shape.compute_aabb(&own.pose)).filter(overlaps).for_each(|other| found.push(other));
    }

    fn set_overlap(&mut self, [a, b]: [u32; 2], overlaps: bool) {
        for (own, other) in [(a, b), (b, a)] {
            let (other_actor, entry) = (self.entries[other as usize].actor, &mut self.entries[own as usize]);
            match overlaps {
                true => entry.overlaps.push(other),
                false => entry.overlaps.remove(other),
            }
            self.events.push((
                entry.actor,
                if overlaps { Hook::BeginOverlap(other_actor) } else { Hook::EndOverlap(other_actor) },
            ));
        }
    }
}
