//! Culling for sensors: one list for all the cameras of a pass, on the CPU. Its cost follows what each camera sees.

use glam::{Affine3, Vec3};

use super::{CpuCuller, CullView, DirectDraw, cpu::upload_visible};
use crate::{
    asset::MAX_LODS,
    render::{
        gpu::Gpu,
        scene::{PAGE_SLOTS, Page, Scene, SensedFacts},
        shading::{SensedInstance, StreamedInstance},
    },
};

impl CpuCuller {
    /// Fills the draws and [`Self::sensed`], one tile after another.
    pub fn list_tiles<'a>(&mut self, scene: &Scene, facts: SensedFacts<'_>, views: impl Iterator<Item = &'a CullView>) {
        self.clear();
        self.sensed.clear();
        self.tile_ends.clear();
        let has_order_independent = scene.batches.has_order_independent();
        for (tile, view) in (0..).zip(views) {
            let (first_draw, first_slot) = (self.solid.len(), self.slots.len());
            for (index, page) in scene.pages.iter().enumerate() {
                self.passed.clear();
                self.test_page(page, &scene.batches, view);
                self.drawn += self.passed.len() as u64;
                self.gather_runs(scene, index, tile, view);
                let may_be_sorted =
                    |slot: u32| page.info(slot as usize).is_blended() || (view.sorts_all && has_order_independent);
                self.passed.retain(|&(_, slot)| may_be_sorted(slot) && !view.is_shadow);
                self.gather_blended(index, page, &scene.batches, view);
            }
            // Each draw binds a material anyway, so those of one pipeline go from near to far.
            self.solid[first_draw..].sort_by_key(|draw| {
                let slot = self.slots[draw.instances.start as usize] as usize % PAGE_SLOTS;
                (draw.page, draw.command.surface, far_side(&scene.pages[draw.page], slot, view))
            });
            self.sort_blended(tile);
            self.sensed.extend(self.slots[first_slot..].iter().map(|&slot| {
                sensed_instance(&scene.pages[slot as usize / PAGE_SLOTS], slot as usize % PAGE_SLOTS, facts, view)
            }));
            self.tile_ends.push(self.slots.len());
        }
    }

    /// The tile of each of [`Self::sensed`].
    pub fn tiles(&self) -> impl Iterator<Item = u32> {
        let starts = std::iter::once(&0).chain(&self.tile_ends);
        (0..).zip(starts.zip(&self.tile_ends)).flat_map(|(tile, (start, end))| std::iter::repeat_n(tile, end - start))
    }

    pub fn upload_sensed(&mut self, gpu: &mut Gpu) {
        upload_visible(&mut self.visible, gpu, &self.sensed);
    }

    /// Lists the sections that need no sorting. It sorts what passed, and so visits no batch that is out of view.
    fn gather_runs(&mut self, scene: &Scene, page: usize, tile: u32, view: &CullView) {
        let key = |&(list, slot): &(u32, u32)| {
            u128::from(list) << 64
                | u128::from(far_side(&scene.pages[page], slot as usize, view)) << 32
                | u128::from(slot)
        };
        self.sort_keys.clear();
        self.sort_keys.extend(self.passed.iter().map(key));
        self.sort_keys.sort_unstable();
        for run in self.sort_keys.chunk_by(|a, b| a >> 64 == b >> 64) {
            let (list, first) = ((run[0] >> 64) as u32, self.slots.len() as u32);
            let (bucket, lod) = (list / MAX_LODS as u32, list as usize % MAX_LODS);
            self.slots.extend(run.iter().map(|&key| (page * PAGE_SLOTS) as u32 + key as u32));
            let instances = first..self.slots.len() as u32;
            for command in scene.batches[bucket >> 1].commands(lod, bucket & 1 == 1) {
                let (surface, draw) =
                    (command.surface, DirectDraw { tile, page, command, instances: instances.clone() });
                if !surface.is_see_through() || (view.has_partial_casters && surface.casts_partial_shadow()) {
                    self.solid.push(draw);
                } else if !view.sorts(surface) && !view.is_shadow {
                    self.unordered.push(draw);
                }
            }
        }
    }
}

/// Orders instances so that the depth test saves shading. By its far side, a floor comes after what stands on it.
#[inline]
fn far_side(page: &Page, index: usize, view: &CullView) -> u32 {
    let sphere = view.sphere_of(page, index);
    (sphere.center().distance(view.frustum.eye) + sphere.radius()).to_bits()
}

#[inline]
fn sensed_instance(page: &Page, index: usize, facts: SensedFacts<'_>, view: &CullView) -> SensedInstance {
    let instance =
        StreamedInstance { transform: view.transform_of(page, index), info: page.info(index).streamed(index) };
    let [.., pose] = instance.info;
    let (previous_transform, previous_pose) =
        facts.previous(page, index).map_or((instance.transform, pose), |previous| {
            let offset = Vec3::from(previous.origin.minus(&view.origin.unwrap_or_default()));
            (
                Affine3 { translation: previous.transform.translation + offset, ..previous.transform },
                previous.pose.unwrap_or(pose),
            )
        });
    SensedInstance {
        instance,
        previous_transform,
        segmentation: facts.segmentation(page, index),
        previous_pose,
        padding: 0,
    }
}
