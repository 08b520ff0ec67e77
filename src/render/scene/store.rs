use glam::{Affine3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    Batches, InstanceInfo, Lights, Owner, Page, Slot,
    decals::Decals,
    particles::particle_count,
    poses::{Cell, Poses},
    unbatched::Unbatched,
};
use crate::{
    command::{Pose, SceneError},
    render::{geometry::Origin, gpu::Gpu, resources::Resources},
};

/// One scene's instances, lights and decals, whichever proxies they belong to.
pub struct Scene {
    pub batches: Batches,
    pub pages: Vec<Page>,
    pub poses: Poses,
    pub lights: Lights,
    pub decals: Decals,
    pub unbatched: Unbatched,
    /// Its particles' clock. It is not kept up while it has had no emitter.
    pub(super) time: f64,
    /// The instances of each batch whose assets have been updated, as last found. They are checked before each use.
    pub(super) batch_instances: FxHashMap<u32, Vec<Slot>>,
}

impl Scene {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            batches: Batches::default(),
            pages: Vec::new(),
            poses: Poses::new(gpu),
            lights: Lights::new(gpu),
            decals: Decals::default(),
            unbatched: Unbatched::default(),
            time: 0.0,
            batch_instances: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn add_instance(&mut self, gpu: &Gpu, owner: Owner, info: InstanceInfo, transform: &Affine3) -> Slot {
        let page = self.page_with_room(gpu);
        let info = info.with_blended(self.batches[info.batch()].is_blended);
        Slot::new(page, self.pages[page].insert(owner, info, &self.batches, transform))
    }

    #[inline]
    pub(super) fn remove_instance(&mut self, slot: Slot) {
        let (page, index) = slot.split();
        let page = &mut self.pages[page];
        let info = page.info(index);
        page.remove(&[index as u32]);
        if let Some(pose) = info.pose() {
            self.poses.free(pose);
        }
    }

    #[inline]
    pub(super) fn move_instance(&mut self, slot: Slot, transform: &Affine3) {
        let (page, index) = slot.split();
        let page = &mut self.pages[page];
        let is_inside_out = page.info(index).pose().is_some_and(|pose| self.poses.shape(pose).1);
        page.set_transform(index, transform, is_inside_out);
    }

    #[inline]
    pub(super) fn page_with_room(&mut self, gpu: &Gpu) -> usize {
        self.pages.iter().position(Page::has_room).unwrap_or_else(|| {
            self.pages.push(Page::new(gpu));
            self.pages.len() - 1
        })
    }

    pub(super) fn edit_instance(&mut self, slot: Slot, edit: impl FnOnce(InstanceInfo) -> InstanceInfo) {
        let (page, index) = slot.split();
        self.pages[page].edit_info(index, edit);
    }

    pub(super) fn pose_instance(
        &mut self,
        gpu: &Gpu,
        resources: &Resources,
        slot: Slot,
        pose: Pose<'_>,
    ) -> Result<(), SceneError> {
        let (_, info, _) = self.instance(slot);
        let (meshes, batch) = (&resources.meshes.held, &self.batches[info.batch()]);
        let (mesh, placed) = (meshes.asset(batch.mesh()), &meshes[batch.mesh()]);
        let block = self.poses.write(gpu, info.pose(), mesh, placed, pose, batch.max_displacement)?;
        self.set_block(slot, block);
        Ok(())
    }

    pub(super) fn set_emitter_block(&mut self, gpu: &Gpu, slot: Slot, cells: &[Cell]) -> Result<(), SceneError> {
        let block = self.poses.write_cells(gpu, self.instance(slot).1.pose(), cells)?;
        let commands = self.batches[self.instance(slot).1.batch()].commands(0, false);
        let casts = commands.into_iter().any(|command| !command.surface.is_see_through());
        let (page, _) = slot.split();
        let noted = self.pages[page].shadow_invalidations.len();
        self.set_block(slot, block);
        // A torch's flame changes in every frame, and must not have the shadows around it redrawn.
        if !casts {
            self.pages[page].shadow_invalidations.truncate(noted);
        }
        Ok(())
    }

    /// Gives an instance a block of the poses that has just been written, and takes its bounds from that.
    fn set_block(&mut self, slot: Slot, block: u32) {
        self.pages[slot.split().0].set_pose(slot.split().1, block, self.poses.shape(block));
    }

    /// Of the emitter in a slot, which has its page in the upper bits.
    pub fn particle_count(&self, slot: u32) -> u32 {
        self.instance(Slot(slot)).1.pose().map_or(0, |block| particle_count(&self.poses.cells[block as usize..]))
    }

    /// The data of a proxy's instances where it is not zero, each with its index among these slots.
    pub(super) fn instance_data(&self, slots: &[Slot]) -> impl Iterator<Item = (u32, Vec4)> {
        (0..).zip(slots).filter_map(|(index, slot)| {
            let (page, place) = slot.split();
            self.pages[page].data.get(place).filter(|&&data| data != Vec4::ZERO).map(|&data| (index, data))
        })
    }

    pub(super) fn set_instance_data(&mut self, slot: Slot, value: Vec4) {
        let (page, index) = slot.split();
        self.pages[page].set_data(index, value);
    }

    pub(super) fn origin(&self, slot: Slot) -> Origin {
        self.pages[slot.split().0].origin(slot.split().1)
    }

    pub(super) fn set_origin(&mut self, slot: Slot, origin: Origin) {
        self.pages[slot.split().0].set_origin(slot.split().1, origin);
    }

    pub(super) fn partition(&self, slot: Slot) -> u32 {
        self.pages[slot.split().0].partitions.of(slot.split().1)
    }

    pub(super) fn set_partition(&mut self, slot: Slot, partition: u32) {
        self.pages[slot.split().0].set_partition(slot.split().1, partition);
    }

    #[inline]
    pub(super) fn info(&self, slot: Slot) -> InstanceInfo {
        self.pages[slot.split().0].info(slot.split().1)
    }

    pub(super) fn instance(&self, slot: Slot) -> (Owner, InstanceInfo, Affine3) {
        let (page, index) = slot.split();
        let page = &self.pages[page];
        (page.owner(index), page.info(index), page.transforms[index])
    }

    /// Each instance's page, and its index there.
    pub fn instances(&self) -> impl Iterator<Item = (&Page, usize)> {
        self.pages
            .iter()
            .flat_map(|page| (0..page.capacity()).filter(|&index| page.is_used(index)).map(move |index| (page, index)))
    }

    /// Appends the slots, each with its page in the upper bits, that have changed since the last call. The first call, and
    /// the first after [`Self::stop_noting_changes`], has all that are in use.
    pub fn take_changes(&mut self, slots: &mut Vec<u32>) {
        for (number, page) in self.pages.iter_mut().enumerate() {
            let slot = |index: usize| Slot::new(number, index).0;
            match &mut page.changes {
                Some(changes) => slots.extend(changes.drain().map(|index| slot(index as usize))),
                None => slots.extend((0..page.capacity()).filter(|&index| page.is_used(index)).map(slot)),
            }
            page.changes.get_or_insert_default();
        }
    }

    pub fn stop_noting_changes(&mut self) {
        self.pages.iter_mut().for_each(|page| page.changes = None);
    }

    pub(super) fn free_emptied_batches(&mut self, resources: &mut Resources) {
        self.pages.iter_mut().for_each(|page| page.hold_batches(&mut self.batches));
        self.batches.free_unused(resources, |batch| _ = self.batch_instances.remove(&batch));
    }

    /// Uploads what changed.
    pub(super) fn flush(&mut self, gpu: &mut Gpu, resources: &mut Resources) {
        // The largest first, while no page has lists for sorting: making a buffer can take twice its size for a moment.
        self.pages.iter_mut().for_each(|page| page.grow_transform_buffer(gpu));
        self.pages.iter_mut().for_each(|page| page.flush(gpu));
        self.poses.cells.flush(gpu);
        self.lights.gpu_lights.flush(gpu);
        self.decals.flush(|textures| resources.release_decal_textures(textures));
    }

    pub(super) fn gpu_bytes(&self) -> u64 {
        self.pages.iter().map(Page::gpu_bytes).sum::<u64>()
            + self.unbatched.clouds().map(|cloud| cloud.buffer.bytes()).sum::<u64>()
            + self.poses.cells.gpu_bytes()
            + self.lights.gpu_lights.gpu_bytes()
    }
}
