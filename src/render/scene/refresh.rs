//! Bringing batches and their instances up to date after meshes or materials were updated in place.

use glam::Affine3;
use smallvec::SmallVec;

use super::{Scene, Slot, batches::Deformer};
use crate::{
    command::Pose,
    render::{
        gpu::Gpu,
        resources::{ChangedAssets, Resources},
    },
};

impl Scene {
    /// Returns how many draw commands it rebuilt.
    pub(super) fn refresh_batches(&mut self, gpu: &Gpu, resources: &Resources, changed: &ChangedAssets) -> usize {
        let batches: SmallVec<[u32; 16]> = self.batches.using(changed).collect();
        self.find_instances(&batches);
        let mut rebuilt = 0;
        for &batch in &batches {
            let old_displacement = self.batches[batch].max_displacement;
            rebuilt += self.batches.refresh(batch, resources);
            let has_moved = changed.meshes.binary_search(&self.batches[batch].mesh()).is_ok()
                || self.batches[batch].max_displacement != old_displacement;
            let slots = std::mem::take(self.batch_instances.entry(batch).or_default());
            // A mask or a variant may have changed what they cast.
            slots.iter().for_each(|slot| self.pages[slot.split().0].note_caster(slot.split().1));
            for page in self.pages.iter_mut().filter(|_| has_moved) {
                page.set_batch_bounds(batch, self.batches[batch].sphere);
            }
            slots.iter().for_each(|&slot| self.refresh_instance(gpu, resources, slot, has_moved));
            self.batch_instances.insert(batch, slots);
        }
        if rebuilt > 0 {
            self.pages.iter_mut().for_each(|page| page.mark_draws_stale());
        }
        rebuilt
    }

    /// Brings these batches' lists of instances up to date. Adds and removes keep no such lists, so that they stay cheap.
    /// The scene is searched only if a list turns out to be stale.
    fn find_instances(&mut self, batches: &[u32]) {
        let mut stale = SmallVec::<[u32; 16]>::new();
        for &batch in batches {
            let slots = self.batch_instances.entry(batch).or_default();
            let is_member = |slot: &Slot| self.pages[slot.split().0].is_of_batch(slot.split().1, batch);
            if slots.len() != self.pages.iter().map(|page| page.count_of_batch(batch)).sum::<usize>()
                || !slots.iter().all(is_member)
            {
                slots.clear();
                stale.push(batch);
            }
        }
        for (page_index, page) in self.pages.iter().enumerate().filter(|_| !stale.is_empty()) {
            for (index, batch) in (0..page.capacity()).map(|index| (index, page.info(index).batch())) {
                if stale.binary_search(&batch).is_ok() && page.is_of_batch(index, batch) {
                    self.batch_instances.entry(batch).or_default().push(Slot::new(page_index, index));
                }
            }
        }
    }

    fn refresh_instance(&mut self, gpu: &Gpu, resources: &Resources, slot: Slot, has_moved: bool) {
        let ((_, info, _), (page, index)) = (self.instance(slot), slot.split());
        let (batch, page) = (&self.batches[info.batch()], &mut self.pages[page]);
        page.set_blended(index, batch.is_blended);
        page.note_change(index);
        match info.pose() {
            _ if !has_moved => {}
            // An emitter makes its own bounds when it next advances.
            Some(_) if batch.deformer() != Deformer::Pose => {}
            None => page.update_bounds(index),
            Some(block) => {
                let (joints, morph_weights) = self.poses.read(block, resources.meshes.held.asset(batch.mesh()));
                let joints: Vec<Affine3> = joints.into();
                // It has its block already, so this cannot fail.
                _ = self.pose_instance(gpu, resources, slot, Pose::new(&joints, &morph_weights));
            }
        }
    }
}
