//! What a page keeps for each instance, and the bounds that follow from it.

use std::ops::Range;

use glam::{Affine3, UVec4, Vec4};

use super::InstanceInfo;
use crate::{
    asset::{Sphere, unpack_affine},
    render::{
        geometry::Origin,
        gpu::{Gpu, GpuArray},
    },
};

/// The loops for many instances take up to this many at a time, one step for all and then the next.
pub(super) const BLOCK: usize = 64;

/// An instance's proxy, as the index of its handle, and its number within that proxy.
#[derive(Clone, Copy, Default)]
pub struct Owner {
    pub proxy: u32,
    pub instance: u32,
}

/// An instance's bounds are not stored: working them out takes less time than reading and writing them.
pub struct Columns {
    pub transforms: GpuArray<Affine3>,
    /// Of each [`InstanceInfo`]. The GPU has them in the cells' lists.
    pub(super) bits: Vec<u32>,
    /// The rest of each. It ends after the last instance that has had any.
    pub extras: GpuArray<UVec4>,
    /// What each instance's transform is measured from. It is empty until an instance has an origin.
    pub origins: GpuArray<Origin>,
    /// What users' shaders read of each instance. It ends after the last instance that has had any.
    pub data: GpuArray<Vec4>,
    proxies: Vec<u32>,
    /// It ends after the last instance that is not the first of its proxy.
    numbers: Vec<u32>,
    /// Around the mesh of each batch that has instances here.
    batch_bounds: Vec<Sphere>,
    /// Around each instance that has a pose. It ends after the last that has had one.
    posed_bounds: Vec<Sphere>,
    /// No point of any batch's bounds has been farther from its mesh's origin.
    pub(super) greatest_reach: f32,
}

impl Columns {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            transforms: GpuArray::new(gpu, "transforms"),
            bits: Vec::new(),
            extras: GpuArray::new(gpu, "instance extras"),
            origins: GpuArray::new(gpu, "origins"),
            data: GpuArray::new(gpu, "instance data"),
            proxies: Vec::new(),
            numbers: Vec::new(),
            batch_bounds: Vec::new(),
            posed_bounds: Vec::new(),
            greatest_reach: 0.0,
        }
    }

    pub(super) fn reserve(&mut self, length: usize) {
        self.transforms.reserve(length);
        self.bits.reserve(length.saturating_sub(self.bits.len()));
        self.proxies.reserve(length.saturating_sub(self.proxies.len()));
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.transforms.grow(length);
        self.bits.resize(length, 0);
        self.proxies.resize(length, 0);
        if self.has_origins() {
            self.origins.grow(length);
        }
    }

    /// Fills slots with new instances. `number` is that of each within its proxy.
    #[inline(always)]
    pub(super) fn insert<'a>(
        &mut self,
        slots: Range<usize>,
        number: u32,
        instances: impl Iterator<Item = (u32, &'a InstanceInfo, &'a Affine3)> + Clone,
    ) {
        if slots.end > self.proxies.len() {
            self.grow(slots.end.next_multiple_of(64));
        }
        let places = self.transforms.range_mut(slots.clone()).iter_mut().zip(&mut self.bits[slots.clone()]);
        let mut any_extras = UVec4::ZERO;
        for (((transform, bits), proxy), (owner, info, new)) in
            places.zip(&mut self.proxies[slots.clone()]).zip(instances.clone())
        {
            (*proxy, *bits, *transform) = (owner, info.with_mirrored(mirrors(new)).bits, *new);
            any_extras |= info.extras();
        }
        if any_extras != UVec4::ZERO || slots.start < self.extras.len() {
            self.extras.grow(slots.end);
            self.extras
                .range_mut(slots.clone())
                .iter_mut()
                .zip(instances)
                .for_each(|(own, (_, info, _))| *own = info.extras());
        }
        if number != 0 || slots.start < self.numbers.len() {
            slots.clone().for_each(|index| set_growing(&mut self.numbers, index, number));
        }
        self.data.range_mut(slots.start.min(self.data.len())..slots.end.min(self.data.len())).fill(Vec4::ZERO);
        if self.has_origins() {
            self.origins.range_mut(slots).fill(Origin::default());
        }
    }

    /// Gives the bounds of a block of instances, measured from the world's zero. Returns a bit for each that is mirrored.
    pub(super) fn measure(&self, indices: &[u32], spheres: &mut [Sphere; BLOCK]) -> u64 {
        let transforms = &self.transforms[..];
        spheres.iter_mut().zip(indices).for_each(|(sphere, &index)| *sphere = self.mesh_sphere(index as usize));
        let mut mirrored = 0;
        for (first, four) in (0..indices.len()).step_by(4).zip(spheres.as_chunks_mut().0) {
            let matrix = |lane: usize| &transforms[indices[(first + lane).min(indices.len() - 1)] as usize];
            let (moved, bits) = Sphere::transform_four(*four, [matrix(0), matrix(1), matrix(2), matrix(3)]);
            (*four, mirrored) = (moved, mirrored | u64::from(bits) << first);
        }
        if self.has_origins() {
            spheres
                .iter_mut()
                .zip(indices)
                .for_each(|(sphere, &index)| *sphere = self.in_world(index as usize, *sphere));
        }
        mirrored
    }

    /// Appends the bounds of these instances, measured from the world's zero.
    pub(super) fn extend_with_spheres(&self, indices: &[u32], spheres: &mut Vec<Sphere>) {
        let mut measured = [Sphere::default(); BLOCK];
        for block in indices.chunks(BLOCK) {
            self.measure(block, &mut measured);
            spheres.extend_from_slice(&measured[..block.len()]);
        }
    }

    /// How many slots there is memory for.
    pub fn capacity(&self) -> usize {
        self.bits.len()
    }

    #[inline(always)]
    pub fn info(&self, index: usize) -> InstanceInfo {
        InstanceInfo::from_stored(self.bits[index], self.extras.get(index).copied().unwrap_or_default())
    }

    pub(super) fn set_extras(&mut self, index: usize, info: InstanceInfo) {
        self.extras.grow(index + 1);
        self.extras.set(index, info.extras());
    }

    /// Gives a block of instances these transforms. Returns how much any entry of their axes has changed, and any of their
    /// translations; `None` if one of them had already changed in this frame.
    #[inline(always)]
    pub(super) fn set_transforms<'a>(
        &mut self,
        indices: &[u32],
        transform_of: impl Fn(usize) -> &'a Affine3,
    ) -> Option<[f32; 2]> {
        let mut changes = [Vec4::ZERO; 3];
        let is_first_change = self.transforms.edit_each(indices, |lane, own| {
            let [old, new]: [[Vec4; 3]; 2] = bytemuck::cast([*own, *transform_of(lane)]);
            changes = [0, 1, 2].map(|part| changes[part].max((new[part] - old[part]).abs()));
            *own = *transform_of(lane);
        });
        let [first, second, last] = changes;
        is_first_change.then(|| [first.max(second).max_element().max(last.x), last.with_x(0.0).max_element()])
    }

    #[inline]
    pub fn owner(&self, index: usize) -> Owner {
        Owner { proxy: self.proxies[index], instance: self.numbers.get(index).copied().unwrap_or(0) }
    }

    #[inline(always)]
    pub fn has_origins(&self) -> bool {
        !self.origins.is_empty()
    }

    pub fn origin(&self, index: usize) -> Origin {
        self.origins.get(index).copied().unwrap_or_default()
    }

    pub(super) fn set_batch_bounds(&mut self, batch: u32, bounds: Sphere) {
        self.greatest_reach = self.greatest_reach.max(bounds.center().length() + bounds.radius());
        set_growing(&mut self.batch_bounds, batch as usize, bounds);
    }

    pub(super) fn set_posed_bounds(&mut self, index: usize, bounds: Sphere) {
        set_growing(&mut self.posed_bounds, index, bounds);
    }

    /// Around an instance's mesh, before its transform.
    #[inline(always)]
    pub fn mesh_sphere(&self, index: usize) -> Sphere {
        let info = self.info(index);
        if info.pose().is_some() { self.posed_bounds[index] } else { self.batch_bounds[info.batch() as usize] }
    }

    /// An instance's bounds, measured from its origin.
    #[inline(always)]
    pub fn local_sphere(&self, index: usize) -> Sphere {
        self.mesh_sphere(index).transformed(&unpack_affine(&self.transforms[index]))
    }

    /// An instance's bounds, measured from the world's zero.
    #[inline(always)]
    pub fn world_sphere(&self, index: usize) -> Sphere {
        self.in_world(index, self.local_sphere(index))
    }

    #[inline(always)]
    pub(super) fn in_world(&self, index: usize, local: Sphere) -> Sphere {
        self.origins.get(index).filter(|origin| !origin.is_zero()).map_or(local, |origin| origin.to_world_sphere(local))
    }
}

#[inline(always)]
pub(super) fn mirrors(transform: &Affine3) -> bool {
    unpack_affine(transform).matrix3.determinant() < 0.0
}

#[inline]
fn set_growing<T: Copy + Default>(column: &mut Vec<T>, index: usize, value: T) {
    if index >= column.len() {
        column.resize(index + 1, T::default());
    }
    column[index] = value;
}
