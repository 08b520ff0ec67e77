use glam::{Affine3, Vec4};

use super::{
    Batch, Batches, DrawCommand, InstanceInfo, cells::CellTree, partitions::Partitions,
    shadow_invalidations::ShadowInvalidations, slots::SlotSet,
};
use crate::{
    asset::{MAX_LODS, Sphere, unpack_affine},
    render::{
        Culling,
        geometry::Origin,
        gpu::{BindGroupCache, Gpu, GpuArray, IndexSet},
    },
};

/// Instances in one page: their transforms take 48 MiB, of the 128 that every device allows a binding.
pub const PAGE_SLOTS: usize = 1 << 20;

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

/// An instance's proxy, as the index of its handle, and its number within that proxy.
#[derive(Clone, Copy, Default)]
pub struct Owner {
    pub proxy: u32,
    pub instance: u32,
}

/// Instances that are culled together.
pub struct Layer {
    pub cells: CellTree,
    /// For all sections that need no sorting, with the blended ones last. Kept until a bucket fills or empties.
    pub draws: Vec<Draw>,
}

impl Layer {
    /// The solid draws, and the order-independent ones.
    pub fn split_draws(&self) -> (&[Draw], &[Draw]) {
        self.draws.split_at(self.draws.partition_point(|draw| !draw.command.surface.is_see_through()))
    }
}

/// As many instances as one set of bindings can hold.
pub struct Page {
    pub transforms: GpuArray<Affine3>,
    pub infos: GpuArray<InstanceInfo>,
    /// Each instance's bounds, measured from the world's zero.
    pub spheres: Vec<Sphere>,
    /// What each instance's transform is measured from. It is empty until an instance has an origin.
    pub origins: GpuArray<Origin>,
    /// Each instance's exact bounds, measured from its origin. It is as long as `origins`.
    local_spheres: Vec<Sphere>,
    /// What users' shaders read of each instance. It ends after the last instance that has had any.
    pub data: GpuArray<Vec4>,
    pub owners: Vec<Owner>,
    /// The instances of solid batches, then those of batches with a sorted section.
    pub layers: [Layer; 2],
    pub partitions: Partitions,
    /// How many instances each bucket has here.
    pub bucket_counts: Vec<u32>,
    /// Advances when the layers' draws are listed anew.
    pub draws_version: u64,
    /// Advances when the bounds of a batch change.
    pub bounds_version: u64,
    /// Advances in each frame in which a bucket gains an instance.
    pub growth_version: u64,
    pub bindings: BindGroupCache,
    pub shadow_invalidations: ShadowInvalidations,
    /// The slots that have changed since they were last taken, while a BVH follows the page.
    pub(super) changes: Option<IndexSet>,
    slots: SlotSet,
    has_stale_draws: bool,
    has_grown: bool,
}

impl Page {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            transforms: GpuArray::new(gpu, "transforms"),
            infos: GpuArray::new(gpu, "instance infos"),
            spheres: Vec::new(),
            origins: GpuArray::new(gpu, "origins"),
            local_spheres: Vec::new(),
            data: GpuArray::new(gpu, "instance data"),
            owners: Vec::new(),
            layers: std::array::from_fn(|_| Layer { cells: CellTree::new(gpu), draws: Vec::new() }),
            partitions: Partitions::default(),
            bucket_counts: Vec::new(),
            draws_version: 0,
            bounds_version: 0,
            growth_version: 0,
            bindings: BindGroupCache::default(),
            shadow_invalidations: ShadowInvalidations::default(),
            changes: None,
            slots: SlotSet::default(),
            has_stale_draws: false,
            has_grown: false,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.used()
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.len() < PAGE_SLOTS
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, owner: Owner, info: InstanceInfo, batch: &Batch, packed: &Affine3) -> usize {
        let index = self.slots.take();
        if index >= self.spheres.len() {
            self.grow();
        }
        let transform = unpack_affine(packed);
        let info = info.with_mirrored(transform.matrix3.determinant() < 0.0);
        self.transforms.set(index, *packed);
        self.infos.set(index, info);
        self.owners[index] = owner;
        if index < self.data.len() {
            self.data.set(index, Vec4::ZERO);
        }
        let sphere = batch.sphere.transformed(&transform);
        if self.has_origins() {
            self.origins.set(index, Origin::default());
            self.local_spheres[index] = sphere;
        }
        self.spheres[index] = sphere;
        self.shadow_invalidations.note(&info, || [sphere; 2]);
        self.add_to_bucket(info.bucket());
        self.layers[usize::from(info.is_blended())].cells.insert(index);
        index
    }

    #[cold]
    fn grow(&mut self) {
        self.transforms.grow(self.slots.end());
        self.infos.grow(self.slots.end());
        self.owners.resize(self.slots.end(), Owner::default());
        self.spheres.resize(self.slots.end(), Sphere::default());
        if self.has_origins() {
            self.origins.grow(self.slots.end());
            self.local_spheres.resize(self.slots.end(), Sphere::default());
        }
    }

    #[inline(always)]
    pub fn has_origins(&self) -> bool {
        !self.origins.is_empty()
    }

    pub fn origin(&self, index: usize) -> Origin {
        self.origins.get(index).copied().unwrap_or_default()
    }

    /// An instance's bounds, measured from its origin.
    pub fn local_sphere(&self, index: usize) -> Sphere {
        self.local_spheres.get(index).copied().unwrap_or(self.spheres[index])
    }

    pub(super) fn set_origin(&mut self, index: usize, origin: Origin) {
        if origin == self.origin(index) {
            return;
        }
        if !self.has_origins() {
            self.origins.grow(self.spheres.len());
            self.local_spheres.clone_from(&self.spheres);
        }
        self.origins.set(index, origin);
        self.set_sphere(index, self.world_sphere(index));
    }

    fn world_sphere(&self, index: usize) -> Sphere {
        let (origin, local) = (self.origins[index], self.local_spheres[index]);
        if origin.is_zero() { local } else { origin.to_world_sphere(local) }
    }

    /// Uploads nothing but the cell's list: no pass reads a slot that no cell names.
    #[inline(always)]
    pub(super) fn remove(&mut self, index: usize) {
        let info = self.infos[index];
        self.shadow_invalidations.note(&info, || [self.spheres[index]; 2]);
        self.remove_from_bucket(info.bucket());
        self.layers[usize::from(info.is_blended())].cells.remove(index);
        self.slots.give_back(index);
        self.note_change(index);
        if self.partitions.of(index) != 0 {
            self.partitions.remove(index);
        }
    }

    pub(super) fn set_partition(&mut self, index: usize, partition: u32) {
        let (info, old) = (self.infos[index], self.partitions.of(index));
        if partition == old {
            return;
        }
        self.shadow_invalidations.note(&info, || [self.spheres[index]; 2]);
        self.note_change(index);
        let cells = &mut self.layers[usize::from(info.is_blended())].cells;
        if old == 0 {
            cells.remove(index)
        } else {
            self.partitions.remove(index)
        }
        if partition == 0 { cells.insert(index) } else { self.partitions.insert(index, partition) }
    }

    /// `is_inside_out` says that the pose itself mirrors the mesh.
    #[inline(always)]
    pub(super) fn set_transform(&mut self, index: usize, packed: &Affine3, local: Sphere, is_inside_out: bool) {
        let sphere = self.transform_bounds(index, packed, local, is_inside_out);
        self.transforms.set(index, *packed);
        if self.has_origins() {
            self.local_spheres[index] = sphere;
            self.set_sphere(index, self.world_sphere(index));
        } else {
            self.set_sphere(index, sphere);
        }
    }

    /// Returns an instance's bounds under a new transform, and changes its bucket if that mirrors it.
    #[inline(always)]
    fn transform_bounds(&mut self, index: usize, packed: &Affine3, local: Sphere, is_inside_out: bool) -> Sphere {
        let (info, transform) = (self.infos[index], unpack_affine(packed));
        let is_mirrored = (transform.matrix3.determinant() < 0.0) != is_inside_out;
        if is_mirrored != info.is_mirrored() {
            self.infos.set(index, info.with_mirrored(is_mirrored));
            self.remove_from_bucket(info.bucket());
            self.add_to_bucket(info.bucket() ^ 1);
        }
        local.transformed(&transform)
    }

    /// The fast way to move an instance whose mesh has kept its shape, in a page without origins.
    #[inline(always)]
    pub(super) fn move_rigidly(&mut self, index: usize, packed: &Affine3, local: Sphere) {
        let [old, new]: [[Vec4; 3]; 2] = bytemuck::cast([self.transforms[index], *packed]);
        // Unless it turns or scales, its size and its bucket stay.
        if (old[0].cmpeq(new[0]) & old[1].cmpeq(new[1])).all() && old[2].x == new[2].x {
            let center = unpack_affine(packed).transform_point3a(local.center());
            self.transforms.set(index, *packed);
            self.set_sphere(index, Sphere::new(center, self.spheres[index].radius()));
        } else {
            let sphere = self.transform_bounds(index, packed, local, false);
            self.transforms.set(index, *packed);
            self.set_sphere(index, sphere);
        }
    }

    #[inline(always)]
    fn set_sphere(&mut self, index: usize, sphere: Sphere) {
        let info = self.infos[index];
        self.shadow_invalidations.note(&info, || [self.spheres[index], sphere]);
        self.spheres[index] = sphere;
        self.layers[usize::from(info.is_blended())].cells.update(index, sphere);
    }

    /// For a change that is not uploaded. A flush notes those that are.
    #[inline(always)]
    pub(super) fn note_change(&mut self, index: usize) {
        if let Some(changes) = &mut self.changes {
            changes.insert(index);
        }
    }

    pub fn is_used(&self, index: usize) -> bool {
        self.slots.is_used(index)
    }

    /// Whether a slot holds an instance of this batch.
    pub(super) fn is_of_batch(&self, index: usize, batch: u32) -> bool {
        self.slots.is_used(index) && self.infos[index].batch() == batch
    }

    pub(super) fn count_of_batch(&self, batch: u32) -> usize {
        self.bucket_counts.iter().skip(batch as usize * 2).take(2).sum::<u32>() as usize
    }

    /// Moves an instance to the layer that its batch belongs in.
    pub(super) fn set_blended(&mut self, index: usize, is_blended: bool) {
        let info = self.infos[index];
        if info.is_blended() != is_blended {
            let partition = self.partitions.of(index);
            self.set_partition(index, 0);
            self.layers[usize::from(!is_blended)].cells.remove(index);
            self.layers[usize::from(is_blended)].cells.insert(index);
            self.infos.set(index, info.with_blended(is_blended));
            self.set_partition(index, partition);
        }
    }

    pub(super) fn mark_draws_stale(&mut self) {
        self.has_stale_draws = true;
    }

    #[inline]
    fn add_to_bucket(&mut self, bucket: usize) {
        if bucket >= self.bucket_counts.len() {
            self.bucket_counts.resize(bucket + 1, 0);
        }
        self.has_stale_draws |= self.bucket_counts[bucket] == 0;
        self.has_grown = true;
        self.bucket_counts[bucket] += 1;
    }

    #[inline]
    fn remove_from_bucket(&mut self, bucket: usize) {
        self.bucket_counts[bucket] -= 1;
        self.has_stale_draws |= self.bucket_counts[bucket] == 0;
    }

    pub(super) fn flush(&mut self, gpu: &mut Gpu, batches: &Batches) {
        self.shadow_invalidations.end_frame();
        self.layers.iter_mut().for_each(|layer| layer.cells.apply_pending(&self.spheres));
        if let Some(changes) = &mut self.changes {
            let moved = self.transforms.changed().chain(self.origins.changed());
            moved.chain(self.infos.changed()).chain(self.data.changed()).for_each(|index| changes.insert(index));
        }
        self.transforms.flush(gpu);
        self.infos.flush(gpu);
        self.origins.flush(gpu);
        self.data.flush(gpu);
        if std::mem::take(&mut self.has_stale_draws) {
            self.list_draws(batches);
            self.draws_version += 1;
        }
        self.growth_version += u64::from(std::mem::take(&mut self.has_grown));
        if gpu.caps.culling == Culling::Gpu {
            self.layers[0].cells.members.flush(gpu);
        }
    }

    fn list_draws(&mut self, batches: &Batches) {
        self.layers.iter_mut().for_each(|layer| layer.draws.clear());
        for (bucket, _) in self.bucket_counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let batch = &batches[bucket as u32 >> 1];
            for lod in 0..usize::from(batch.lod_count) {
                let commands =
                    batch.commands(lod, bucket & 1 == 1).filter(|command| !command.surface.is_always_sorted());
                let list = (bucket * MAX_LODS + lod) as u32;
                self.layers[usize::from(batch.is_blended)].draws.extend(commands.map(|command| Draw { command, list }));
            }
        }
        self.layers.iter_mut().for_each(|layer| layer.draws.sort_unstable());
    }

    pub(super) fn gpu_bytes(&self) -> u64 {
        self.transforms.gpu_bytes()
            + self.infos.gpu_bytes()
            + self.origins.gpu_bytes()
            + self.data.gpu_bytes()
            + self.layers[0].cells.members.gpu_bytes()
    }
}
