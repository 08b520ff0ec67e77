//! A counting sort of instances by where they are in a cube, which takes them several levels down an octree at once.

use std::ops::Range;

use glam::{UVec4, Vec3A, Vec4};

use super::columns::Columns;
use crate::asset::Sphere;

const MOST_LEVELS: u32 = 4;
/// There are about this many instances to a bin, or more.
const FEWEST_IN_BIN: usize = 64;

/// The bins are in Morton order, so those of each cell of the octree follow each other.
#[derive(Default)]
pub(super) struct Bins {
    /// Where each one's slots end in the list.
    ends: Vec<usize>,
    start: usize,
    /// Around each one's instances.
    boxes: Vec<[Vec3A; 2]>,
    /// The bounds of the instances that were last measured, and each one's bin.
    spheres: Vec<Sphere>,
    codes: Vec<u16>,
}

impl Bins {
    pub fn measure(&mut self, slots: &[u32], columns: &Columns) {
        self.spheres.clear();
        self.spheres.reserve(slots.len());
        columns.extend_with_spheres(slots, &mut self.spheres);
    }

    pub fn typical_radius(&self) -> f32 {
        self.spheres[0].radius()
    }

    pub fn box_around_centers(&self) -> [Vec3A; 2] {
        self.spheres.iter().fold(Sphere::NO_BOX, |[min, max], one| [min.min(one.center()), max.max(one.center())])
    }

    pub fn box_around_all(&self) -> [Vec3A; 2] {
        self.spheres.iter().fold(Sphere::NO_BOX, |around, sphere| sphere.union_with(around))
    }

    /// Appends the range of `slots` that was measured to it again, sorted. Returns how many times the cube was halved.
    pub fn sort(&mut self, slots: &mut Vec<u32>, list: Range<usize>, center: Vec3A, half: f32) -> u32 {
        let levels = ((list.len() / FEWEST_IN_BIN).max(8).ilog2() / 3).min(MOST_LEVELS);
        self.ends.clear();
        self.ends.resize(1 << (3 * levels), 0);
        self.boxes.clear();
        self.boxes.resize(self.ends.len(), Sphere::NO_BOX);
        self.codes.resize(list.len(), 0);
        let (ends, boxes, codes) = (&mut self.ends[..], &mut self.boxes[..], &mut self.codes[..]);
        let side = (1 << levels) as f32;
        let (center, scale) = (center.extend(0.0), side / 2.0 / half);
        for (sphere, own) in self.spheres.iter().zip(&mut *codes) {
            let code = morton_code((sphere.0 - center) * scale + side / 2.0, side);
            (boxes[code], ends[code], *own) = (sphere.union_with(boxes[code]), ends[code] + 1, code as u16);
        }

        let (start, mut end) = (slots.len(), slots.len());
        ends.iter_mut().for_each(|count| end += std::mem::replace(count, end));
        slots.resize(end, 0);
        let (unsorted, sorted) = slots.split_at_mut(start);
        for (&slot, &code) in unsorted[list].iter().zip(&*codes) {
            sorted[ends[usize::from(code)] - start] = slot;
            ends[usize::from(code)] += 1;
        }
        self.start = start;
        levels
    }

    /// Where the slots of these bins are.
    pub fn list(&self, bins: Range<usize>) -> Range<usize> {
        bins.start.checked_sub(1).map_or(self.start, |before| self.ends[before])..self.ends[bins.end - 1]
    }

    pub fn box_around(&self, bins: Range<usize>) -> [Vec3A; 2] {
        self.boxes[bins].iter().fold(Sphere::NO_BOX, |[a, b], [min, max]| [a.min(*min), b.max(*max)])
    }
}

/// Of the nearest cell of a grid with this many on each side. A point between two gets either.
#[inline(always)]
fn morton_code(point: Vec4, side: f32) -> usize {
    /// Each number's bits, three apart.
    const SPREAD: [usize; 1 << MOST_LEVELS] = [0, 1, 8, 9, 64, 65, 72, 73, 512, 513, 520, 521, 576, 577, 584, 585];
    // Adding 2²³ rounds into the floats' low bits.
    let cell: UVec4 = bytemuck::cast((point - 0.5).clamp(Vec4::ZERO, Vec4::splat(side - 1.0)) + (1 << 23) as f32);
    let spread = |bits: u32| SPREAD[bits as usize % SPREAD.len()];
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}
