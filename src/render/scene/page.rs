use std::{ops::Range, sync::OnceLock};

use glam::{Affine3, Vec4};
use smallvec::{SmallVec, smallvec};

use super::{
    Batches, DrawCommand, InstanceInfo,
    cells::CellTree,
    columns::{BLOCK, Columns, Owner, mirrors},
    partitions::Partitions,
    shadow_invalidations::ShadowInvalidations,
    slots::SlotSet,
};
use crate::{
    asset::{MAX_LODS, Sphere, unpack_affine},
    render::{
        Culling,
        geometry::Origin,
        gpu::{BindGroupCache, Binding, Gpu, IndexSet},
        shading::Layouts,
    },
};

/// Instances in one page. Their transforms take 24 MiB, which is also the most that a growing scene copies at once.
pub const PAGE_SLOTS: usize = 1 << 19;

/// An instance's page, and its place there.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub u32);

impl Slot {
    #[inline]
    pub fn new(page: usize, index: usize) -> Self {
        Self((page * PAGE_SLOTS + index) as u32)
    }

    #[inline]
    pub fn split(self) -> (usize, usize) {
        (self.0 as usize / PAGE_SLOTS, self.0 as usize % PAGE_SLOTS)
    }
}

/// A command, and the list of visible instances that it draws. There is a list for each bucket and level of detail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Draw {
    pub command: DrawCommand,
    pub list: u32,
}

impl Draw {
    /// One for each section that needs no sorting.
    pub fn of_list(list: u32, batches: &Batches) -> impl Iterator<Item = Self> {
        let (bucket, lod) = (list / MAX_LODS as u32, list as usize % MAX_LODS);
        let commands = batches[bucket >> 1].commands(lod, bucket & 1 == 1);
        commands.filter(|command| !command.surface.is_always_sorted()).map(move |command| Self { command, list })
    }
}

/// As many instances as one set of bindings can hold. It dereferences to their columns.
pub struct Page {
    columns: Columns,
    /// The instances that are culled together: those of solid batches, then those of batches with a sorted section.
    pub layers: [CellTree; 2],
    pub partitions: Partitions,
    /// How many instances each bucket has here.
    pub bucket_counts: Vec<u32>,
    /// How many of those have any.
    pub used_buckets: usize,
    mirrored_buckets: usize,
    /// Advances when a bucket fills or empties, or its commands change.
    pub draws_version: u64,
    /// Advances when the bounds of a batch change.
    pub bounds_version: u64,
    /// Advances in each frame in which a bucket gains an instance.
    pub growth_version: u64,
    /// Advances in each frame in which anything changes that culling reads.
    pub version: u64,
    pub bindings: BindGroupCache,
    pub shadow_invalidations: ShadowInvalidations,
    /// The slots that have changed since they were last taken, while a BVH follows the page.
    pub(super) changes: Option<IndexSet>,
    /// They are listed when a pass first needs them all.
    draws: OnceLock<Vec<Draw>>,
    /// The batches of the buckets that have filled, and emptied, since the last flush. A bucket in use holds its batch.
    filled: Vec<u32>,
    emptied: Vec<u32>,
    slots: SlotSet,
    has_stale_draws: bool,
    has_grown: bool,
    has_changed: bool,
}

impl std::ops::Deref for Page {
    type Target = Columns;

    #[inline(always)]
    fn deref(&self) -> &Columns {
        &self.columns
    }
}

impl Page {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            columns: Columns::new(gpu),
            layers: std::array::from_fn(|_| CellTree::new(gpu)),
            partitions: Partitions::default(),
            bucket_counts: Vec::new(),
            used_buckets: 0,
            mirrored_buckets: 0,
            draws_version: 0,
            bounds_version: 0,
            growth_version: 0,
            version: 0,
            bindings: BindGroupCache::default(),
            shadow_invalidations: ShadowInvalidations::default(),
            changes: None,
            draws: OnceLock::new(),
            filled: Vec::new(),
            emptied: Vec::new(),
            slots: SlotSet::default(),
            has_stale_draws: false,
            has_grown: false,
            has_changed: false,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.used()
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.len() < PAGE_SLOTS
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        self.columns.reserve((self.len() + additional).min(PAGE_SLOTS).next_multiple_of(64));
    }

    pub(super) fn insert(&mut self, owner: Owner, info: InstanceInfo, batches: &Batches, transform: &Affine3) -> usize {
        let slots = self.slots.take_run(1);
        self.columns.insert(slots.clone(), owner.instance, std::iter::once((owner.proxy, &info, transform)));
        self.finish_insert(slots.clone(), batches);
        slots.start
    }

    /// Adds the first instances of as many proxies as fit in the next free slots, and at least one. Returns those slots.
    #[inline(always)]
    pub(super) fn insert_run<'a>(
        &mut self,
        instances: impl ExactSizeIterator<Item = (u32, &'a InstanceInfo, &'a Affine3)> + Clone,
        batches: &Batches,
    ) -> Range<usize> {
        let slots = self.slots.take_run(instances.len());
        self.columns.insert(slots.clone(), 0, instances);
        self.finish_insert(slots.clone(), batches);
        slots
    }

    #[inline(always)]
    fn finish_insert(&mut self, slots: Range<usize>, batches: &Batches) {
        let mut has_blended = false;
        for index in slots.clone() {
            let info = self.info(index);
            has_blended |= info.is_blended();
            if self.add_to_bucket(info.bucket()) {
                self.columns.set_batch_bounds(info.batch(), batches[info.batch()].sphere);
            }
        }
        self.has_grown = true;
        if self.shadow_invalidations.is_kept() {
            slots.clone().for_each(|index| self.note_caster(index));
        }
        if has_blended {
            slots.for_each(|index| {
                self.layers[usize::from(self.columns.info(index).is_blended())].insert(index..index + 1)
            });
        } else {
            self.layers[0].insert(slots);
        }
    }

    /// Uploads nothing but the cells' lists: no pass reads a slot that no cell names.
    #[inline(always)]
    pub(super) fn remove(&mut self, indices: &[u32]) {
        let slots = || indices.iter().map(|&index| index as usize);
        if self.shadow_invalidations.is_kept() || self.changes.is_some() || !self.partitions.is_empty() {
            for index in slots() {
                self.note_caster(index);
                self.note_change(index);
                if self.partitions.of(index) != 0 {
                    self.partitions.remove(index);
                }
            }
        }
        slots().for_each(|index| self.remove_from_bucket(self.info(index).bucket()));
        // A slot is in at most one of them.
        self.layers.iter_mut().for_each(|cells| cells.remove(indices));
        self.slots.give_back_each(indices);
        self.has_changed = true;
    }

    /// Whether so many moves are most of the page, so that its cells may as well be refitted now and then, all at once.
    pub(super) fn is_bulk(&self, moves: usize) -> bool {
        moves * 2 >= self.len().max(BLOCK * BLOCK) && !self.has_origins() && !self.shadow_invalidations.is_kept()
    }

    /// Moves a block of instances that have no pose.
    #[inline(always)]
    pub(super) fn set_transforms<'a>(
        &mut self,
        indices: &[u32],
        transform_of: impl Fn(usize) -> &'a Affine3,
        is_bulk: bool,
    ) {
        if self.shadow_invalidations.is_kept() {
            let mut spheres = [Sphere::default(); BLOCK];
            self.columns.measure(indices, &mut spheres);
            self.note_casters(indices, &spheres);
        }
        if let Some([axes, translation]) = self.columns.set_transforms(indices, &transform_of).filter(|_| is_bulk) {
            // No point of a mesh has gone farther than this along any axis.
            let distance = translation + axes * 3f32.sqrt() * self.greatest_reach;
            if self.layers.iter_mut().all(|cells| cells.allow_for(distance)) {
                if axes > 0.0 {
                    self.set_windings(indices, |lane| mirrors(transform_of(lane)));
                }
                return;
            }
        }
        self.update_block(indices);
    }

    #[inline(never)]
    fn update_block(&mut self, indices: &[u32]) {
        let mut spheres = [Sphere::default(); BLOCK];
        let mirrored = self.columns.measure(indices, &mut spheres);
        if mirrored != 0 || self.mirrored_buckets > 0 {
            self.set_windings(indices, |lane| mirrored >> lane & 1 == 1);
        }
        self.layers.iter_mut().for_each(|cells| cells.update(indices, &spheres));
        if self.shadow_invalidations.is_kept() {
            self.note_casters(indices, &spheres);
        }
    }

    #[inline(always)]
    fn set_windings(&mut self, indices: &[u32], is_mirrored: impl Fn(usize) -> bool) {
        for (lane, &index) in indices.iter().enumerate() {
            if is_mirrored(lane) != self.info(index as usize).is_mirrored() {
                self.flip(index as usize);
            }
        }
    }

    fn note_casters(&mut self, indices: &[u32], spheres: &[Sphere]) {
        let casters = indices
            .iter()
            .zip(spheres)
            .filter(|(index, _)| self.columns.info(**index as usize).has(InstanceInfo::CASTS_SHADOW));
        casters.for_each(|(_, &sphere)| self.shadow_invalidations.note(sphere));
    }

    /// Has the shadow maps around an instance, as it is now, drawn again.
    #[inline(always)]
    pub(super) fn note_caster(&mut self, index: usize) {
        if self.shadow_invalidations.is_kept() && self.info(index).has(InstanceInfo::CASTS_SHADOW) {
            self.note_caster_bounds(index);
        }
    }

    #[inline(never)]
    fn note_caster_bounds(&mut self, index: usize) {
        self.shadow_invalidations.note(self.columns.world_sphere(index));
    }

    pub(super) fn set_origin(&mut self, index: usize, origin: Origin) {
        if origin != self.origin(index) {
            self.note_caster(index);
            self.columns.origins.grow(self.columns.capacity());
            self.columns.origins.set(index, origin);
            self.update_bounds(index);
        }
    }

    pub(super) fn set_partition(&mut self, index: usize, partition: u32) {
        let (info, old) = (self.info(index), self.partitions.of(index));
        if partition == old {
            return;
        }
        self.note_caster(index);
        self.note_change(index);
        let cells = &mut self.layers[usize::from(info.is_blended())];
        if old == 0 {
            cells.remove(&[index as u32])
        } else {
            self.partitions.remove(index)
        }
        if partition == 0 { cells.insert(index..index + 1) } else { self.partitions.insert(index, partition) }
    }

    /// `is_inside_out` says that the pose itself mirrors the mesh.
    #[inline(always)]
    pub(super) fn set_transform(&mut self, index: usize, packed: &Affine3, is_inside_out: bool) {
        self.note_caster(index);
        let (info, transform) = (self.info(index), unpack_affine(packed));
        let sphere = self.in_world(index, self.mesh_sphere(index).transformed(&transform));
        self.columns.transforms.set(index, *packed);
        if ((transform.matrix3.determinant() < 0.0) != is_inside_out) != info.is_mirrored() {
            self.flip(index);
        }
        self.layers[usize::from(info.is_blended())].update(&[index as u32], &[sphere]);
        self.note_caster(index);
    }

    /// Gives an instance a block of the poses, which has these bounds.
    pub(super) fn set_pose(&mut self, index: usize, block: u32, (bounds, is_inside_out): (Sphere, bool)) {
        self.note_caster(index);
        let info = self.info(index);
        if info.pose() != Some(block) {
            self.columns.set_extras(index, info.with_pose(block));
        }
        if (mirrors(&self.transforms[index]) != is_inside_out) != info.is_mirrored() {
            self.flip(index);
        }
        self.columns.set_posed_bounds(index, bounds);
        self.update_bounds(index);
    }

    /// Moves an instance to the bucket with the other winding.
    #[cold]
    fn flip(&mut self, index: usize) {
        let info = self.info(index);
        self.columns.bits[index] = info.with_mirrored(!info.is_mirrored()).bits;
        self.layers[usize::from(info.is_blended())].set_bits(index as u32, self.columns.bits[index]);
        self.remove_from_bucket(info.bucket());
        self.add_to_bucket(info.bucket() ^ 1);
        self.has_grown = true;
    }

    /// After they have changed.
    pub(super) fn update_bounds(&mut self, index: usize) {
        let (is_blended, sphere) = (self.info(index).is_blended(), self.world_sphere(index));
        self.layers[usize::from(is_blended)].update(&[index as u32], &[sphere]);
        self.note_caster(index);
        self.note_change(index);
    }

    /// Each of the batch's instances then needs [`Self::update_bounds`].
    pub(super) fn set_batch_bounds(&mut self, batch: u32, bounds: Sphere) {
        self.columns.set_batch_bounds(batch, bounds);
        self.bounds_version += 1;
    }

    /// The edit may change only its tint and layers.
    pub(super) fn edit_info(&mut self, index: usize, edit: impl FnOnce(InstanceInfo) -> InstanceInfo) {
        // Even a tint's alpha may cut a masked surface away.
        self.note_caster(index);
        self.columns.set_extras(index, edit(self.info(index)));
    }

    pub(super) fn set_data(&mut self, index: usize, value: Vec4) {
        self.note_caster(index);
        self.columns.data.grow(index + 1);
        self.columns.data.set(index, value);
    }

    /// For a change that is not uploaded. A flush notes those that are.
    #[inline(always)]
    pub(super) fn note_change(&mut self, index: usize) {
        self.has_changed = true;
        if let Some(changes) = &mut self.changes {
            changes.insert(index);
        }
    }

    pub fn is_used(&self, index: usize) -> bool {
        self.slots.is_used(index)
    }

    /// Whether a slot holds an instance of this batch.
    pub(super) fn is_of_batch(&self, index: usize, batch: u32) -> bool {
        self.slots.is_used(index) && self.info(index).batch() == batch
    }

    pub(super) fn count_of_batch(&self, batch: u32) -> usize {
        self.bucket_counts.iter().skip(batch as usize * 2).take(2).sum::<u32>() as usize
    }

    /// Moves an instance to the layer that its batch belongs in.
    pub(super) fn set_blended(&mut self, index: usize, is_blended: bool) {
        let info = self.info(index);
        if info.is_blended() != is_blended {
            let partition = self.partitions.of(index);
            self.set_partition(index, 0);
            self.layers[usize::from(!is_blended)].remove(&[index as u32]);
            self.layers[usize::from(is_blended)].insert(index..index + 1);
            self.columns.bits[index] = info.with_blended(is_blended).bits;
            self.note_change(index);
            self.set_partition(index, partition);
        }
    }

    pub(super) fn mark_draws_stale(&mut self) {
        self.has_stale_draws = true;
    }

    /// Returns whether it was empty.
    #[inline(always)]
    fn add_to_bucket(&mut self, bucket: usize) -> bool {
        let used = self.bucket_counts.get_mut(bucket).filter(|count| **count > 0);
        let was_empty = used.map(|count| *count += 1).is_none();
        if was_empty {
            self.open_bucket(bucket);
        }
        was_empty
    }

    #[inline(always)]
    fn remove_from_bucket(&mut self, bucket: usize) {
        self.bucket_counts[bucket] -= 1;
        if self.bucket_counts[bucket] == 0 {
            self.close_bucket(bucket);
        }
    }

    #[cold]
    fn open_bucket(&mut self, bucket: usize) {
        self.bucket_counts.resize(self.bucket_counts.len().max(bucket + 1), 0);
        (self.bucket_counts[bucket], self.has_stale_draws) = (1, true);
        self.used_buckets += 1;
        self.mirrored_buckets += bucket & 1;
        self.filled.push(bucket as u32 >> 1);
    }

    #[cold]
    fn close_bucket(&mut self, bucket: usize) {
        self.has_stale_draws = true;
        self.used_buckets -= 1;
        self.mirrored_buckets -= bucket & 1;
        self.emptied.push(bucket as u32 >> 1);
    }

    /// Tells the batches which of them it has come to use, and has stopped using.
    pub(super) fn hold_batches(&mut self, batches: &mut Batches) {
        self.filled.drain(..).for_each(|batch| batches.retain(batch));
        self.emptied.drain(..).for_each(|batch| batches.release(batch));
    }

    pub(super) fn grow_transform_buffer(&mut self, gpu: &mut Gpu) {
        self.columns.transforms.grow_buffer(gpu);
    }

    pub(super) fn flush(&mut self, gpu: &mut Gpu) {
        self.layers.iter_mut().for_each(|cells| cells.measure_pending(&self.columns));
        let Columns { transforms, bits, extras, origins, data, .. } = &mut self.columns;
        if let Some(changes) = &mut self.changes {
            let moved = transforms.changed().chain(origins.changed());
            moved.chain(extras.changed()).chain(data.changed()).for_each(|index| changes.insert(index));
        }
        let mut upload = || transforms.flush(gpu) | extras.flush(gpu) | origins.flush(gpu) | data.flush(gpu);
        let is_uploaded = if self.layers[0].has_many_measured() {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| self.layers[0].place_measured(bits));
                upload()
            })
        } else {
            upload()
        };
        self.layers.iter_mut().for_each(|cells| cells.place_pending(&self.columns));
        self.version += u64::from(is_uploaded | std::mem::take(&mut self.has_changed) | self.has_stale_draws);
        if std::mem::take(&mut self.has_stale_draws) {
            self.draws.take();
            self.draws_version += 1;
        }
        self.growth_version += u64::from(std::mem::take(&mut self.has_grown));
        if gpu.caps.culling == Culling::Gpu {
            self.layers[0].members.flush(gpu);
        }
        self.shadow_invalidations.end_frame();
    }

    /// The first layer's draws, in order, with the order-independent ones last.
    pub fn draws(&self, batches: &Batches) -> &[Draw] {
        self.draws.get_or_init(|| {
            let used = (0..).zip(&self.bucket_counts).filter(|(_, count)| **count > 0).map(|(bucket, _)| bucket);
            let lists = used.filter(|bucket| !batches[bucket >> 1].is_blended).flat_map(|bucket: u32| {
                (0..batches[bucket >> 1].lod_count).map(move |lod| bucket * MAX_LODS as u32 + u32::from(lod))
            });
            let mut draws: Vec<_> = lists.flat_map(|list| Draw::of_list(list, batches)).collect();
            draws.sort_unstable();
            draws
        })
    }

    /// Brings [`Self::bindings`] up to date.
    pub fn bind(&mut self, gpu: &Gpu, layouts: &Layouts, poses: Binding<'_>, has_origins: bool) {
        let Columns { transforms, extras, origins, data, .. } = &self.columns;
        let mut bindings: SmallVec<[_; 5]> = smallvec![(0, transforms.bound()), (1, extras.bound()), (2, poses)];
        bindings.extend(has_origins.then(|| (3, origins.bound())));
        bindings.extend(layouts.has_instance_data.then(|| (4, data.bound())));
        self.bindings.get(&gpu.device, if has_origins { &layouts.page_with_origins } else { &layouts.page }, &bindings);
    }

    pub(super) fn gpu_bytes(&self) -> u64 {
        self.transforms.gpu_bytes()
            + self.extras.gpu_bytes()
            + self.origins.gpu_bytes()
            + self.data.gpu_bytes()
            + self.layers[0].members.gpu_bytes()
    }
}
