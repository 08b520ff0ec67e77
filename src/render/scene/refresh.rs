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
            slots.iter().for_each(|&slot| self.refresh_instance(gpu, resources, slot, has_moved));
            self.batch_instances.insert(batch, slots);
            self.pages.iter_mut().for_each(|page| page.bounds_version += u64::from(has_moved));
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
            for (index, batch) in page.infos.iter().map(|info| info.batch()).enumerate() {
                if stale.binary_search(&batch).is_ok() && page.is_of_batch(index, batch) {
                    self.batch_instances.entry(batch).or_default().push(Slot::new(page_index, index));
                }
            }
        }
    }

    fn refresh_instance(&mut self, gpu: &Gpu, resources: &Resources, slot: Slot, has_moved: bool) {
        let ((_, info, transform), (page, index)) = (self.instance(slot), slot.split());
        let (batch, page) = (&self.batches[info.batch()], &mut self.pages[page]);
        page.set_blended(index, batch.is_blended);
        page.note_change(index);
        match info.pose() {
            // A mask or a variant may have changed what it casts.
            _ if !has_moved => page.shadow_invalidations.note(&info, || [page.spheres[index]; 2]),
            // An emitter makes its own bounds when it next advances.
            Some(_) if batch.deformer() != Deformer::Pose => {}
            None => self.move_instance(slot, &transform),
            Some(block) => {
                let (joints, morph_weights) = self.poses.read(block, resources.meshes.held.asset(batch.mesh()));
                let joints: Vec<Affine3> = joints.into();
                // It has its block already, so this cannot fail.
                _ = self.pose_instance(gpu, resources, slot, Pose::new(&joints, &morph_weights));
            }
        }
    }
}
