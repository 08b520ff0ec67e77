//! A loose octree over a page's instances, so that culling accepts or rejects thousands at a time.

mod placing;

use std::ops::Range;

use glam::Vec3A;
use smallvec::SmallVec;

use super::{
    binning::Bins,
    columns::{BLOCK, Columns},
};
use crate::{
    asset::Sphere,
    render::{
        geometry::{Frustum, Overlap},
        gpu::{Gpu, GpuArray},
    },
};

/// A leaf lists its members in chunks of this many: one workgroup of `shaders/compute/cull.wgsl` each.
const CHUNK: usize = 64;

/// A leaf this full splits. Larger leaves make moves and the walk cheaper, and leave more instances to test.
const LEAF_CAPACITY: usize = 2048;

/// A member stays in its leaf until its centre is this many half edges from the leaf's, so that jitter at a
/// border does not move it back and forth.
const LOOSENESS: f32 = 1.25;

const NONE: u32 = u32::MAX;
/// A member is a slot, and its instance's bits.
const NO_MEMBER: [u32; 2] = [NONE, 0];

/// In `member_indices`: the slot waits for [`CellTree::place_pending`].
const PENDING: u32 = u32::MAX - 1;

/// The slack grows to this share of the smallest leaf's half edge, and moves may use it if it then lasts this many frames.
const MOST_SLACK: f32 = 0.125;
const FRAMES_OF_SLACK: f32 = 4.0;

struct Cell {
    /// The bounds of its members. They grow as members move, and shrink when a leaf is repacked.
    min: Vec3A,
    max: Vec3A,
    /// Its cube. A member belongs to the leaf whose cube holds its centre.
    center: Vec3A,
    half: f32,
    parent: u32,
    /// All `NONE` in a leaf.
    children: [u32; 8],
    is_leaf: bool,
    count: usize,
    /// The entries of its chunks that have been used, including the holes that removed members left.
    filled: usize,
    /// Whether it is in [`CellTree::sparse_leaves`].
    is_sparse: bool,
    chunks: SmallVec<[u32; LEAF_CAPACITY / CHUNK]>,
}

impl Cell {
    #[inline]
    fn contains(&self, point: Vec3A, looseness: f32) -> bool {
        (point - self.center).abs().cmple(Vec3A::splat(self.half * looseness)).all()
    }

    #[inline]
    fn encloses(&self, min: Vec3A, max: Vec3A) -> bool {
        (self.min.cmple(min) & self.max.cmpge(max)).all()
    }

    /// Floats cannot tell the halves of a smaller cell apart. A pile on one point then shares one large leaf.
    fn can_split(&self) -> bool {
        self.half > self.center.abs().max_element() * 1e-5 + 1e-6
    }
}

/// Inserts and removes are only queued. A whole frame's are then done at once.
pub struct CellTree {
    /// The leaves' chunks, with [`NO_MEMBER`] in holes and in the unused end of each leaf's last.
    pub members: GpuArray<[u32; 2]>,
    cells: slab::Slab<Cell>,
    root: u32,
    leaf_of_chunk: Vec<u32>,
    free_chunks: Vec<u32>,
    /// Each slot's index in `members`.
    member_indices: Vec<u32>,
    /// Slots that wait for a leaf. An entry is stale unless the slot is still marked [`PENDING`].
    pending: Vec<u32>,
    /// The leaves that are a quarter holes or more.
    sparse_leaves: Vec<u32>,
    /// Lists of slots that are being partitioned down the tree.
    partition_stack: Vec<u32>,
    /// The cells that ranges of the partition stack are still to be taken down from.
    undistributed: Vec<(u32, Range<usize>)>,
    bins: Bins,
    /// How many pending slots are on the partition stack, with their bounds in the bins.
    measured: usize,
    /// How far a member may be outside its cells' bounds, and how much this frame adds to that.
    slack: f32,
    new_slack: f32,
    /// The least half edge that a cell has had.
    finest_half: f32,
}

impl CellTree {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            members: GpuArray::new(gpu, "cell members"),
            cells: slab::Slab::new(),
            root: NONE,
            leaf_of_chunk: Vec::new(),
            free_chunks: Vec::new(),
            member_indices: Vec::new(),
            pending: Vec::new(),
            sparse_leaves: Vec::new(),
            partition_stack: Vec::new(),
            undistributed: Vec::new(),
            bins: Bins::default(),
            measured: 0,
            slack: 0.0,
            new_slack: 0.0,
            finest_half: 0.0,
        }
    }

    /// Gives each leaf that the frustum reaches, roughly from near to far: its chunks, its number of members, and
    /// whether all of it is inside.
    pub fn visit(&self, frustum: &Frustum, visit: &mut impl FnMut(&[u32], usize, bool)) {
        if self.root != NONE {
            self.visit_cell(self.root, frustum, false, visit);
        }
    }

    /// The slots in some of a leaf's chunks.
    #[inline]
    pub fn members_of(&self, chunks: &[u32]) -> impl Iterator<Item = u32> {
        let members = chunks.iter().flat_map(|&chunk| &self.members[chunk as usize * CHUNK..][..CHUNK]);
        members.map(|&[slot, _]| slot).filter(|&slot| slot != NONE)
    }

    fn visit_cell(&self, key: u32, frustum: &Frustum, is_inside: bool, visit: &mut impl FnMut(&[u32], usize, bool)) {
        let cell = &self.cells[key as usize];
        let overlap =
            if is_inside { Overlap::Inside } else { frustum.overlap(cell.min - self.slack, cell.max + self.slack) };
        if overlap == Overlap::Outside {
            return;
        }
        if cell.is_leaf {
            return visit(&cell.chunks, cell.count, overlap == Overlap::Inside);
        }
        let nearest = frustum.eye.cmpge(cell.center).bitmask() as usize;
        for child in (0..8).map(|octant| cell.children[octant ^ nearest]).filter(|&child| child != NONE) {
            self.visit_cell(child, frustum, overlap == Overlap::Inside, visit);
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, slots: Range<usize>) {
        if slots.end > self.member_indices.len() {
            self.member_indices.resize(slots.end.next_multiple_of(CHUNK), NONE);
        }
        self.member_indices[slots.clone()].fill(PENDING);
        self.pending.extend(slots.start as u32..slots.end as u32);
    }

    /// `None` for a slot that is not a member, or is pending.
    #[inline(always)]
    fn leaf_of(&self, slot: u32) -> Option<u32> {
        self.leaf_of_chunk.get(*self.member_indices.get(slot as usize)? as usize / CHUNK).copied()
    }

    /// Takes the new bounds of those of the slots that are members.
    #[inline(always)]
    pub(super) fn update(&mut self, slots: &[u32], spheres: &[Sphere]) {
        let misfit = |cells: &Self, slot: u32, sphere: Sphere| {
            let (min, max) = (sphere.center() - sphere.radius(), sphere.center() + sphere.radius());
            cells.leaf_of(slot).filter(|&leaf| !cells.cells[leaf as usize].encloses(min, max))
        };
        let changes = || slots.iter().copied().zip(spheres.iter().copied());
        // Most blocks need nothing, and a loop that only reads is much faster.
        if self.root == NONE || !changes().any(|(slot, sphere)| misfit(self, slot, sphere).is_some()) {
            return;
        }
        for (slot, sphere) in changes() {
            if let Some(leaf) = misfit(self, slot, sphere) {
                self.refit_or_reinsert(leaf, slot, sphere);
            }
        }
    }

    #[inline(never)]
    fn refit_or_reinsert(&mut self, leaf: u32, slot: u32, sphere: Sphere) {
        if self.cells[leaf as usize].contains(sphere.center(), LOOSENESS) {
            self.enclose(leaf, sphere.center() - sphere.radius(), sphere.center() + sphere.radius(), sphere.radius());
        } else {
            self.remove(&[slot]);
            self.insert(slot as usize..slot as usize + 1);
        }
    }

    /// Takes out those of the slots that are members or pending.
    #[inline(always)]
    pub(super) fn remove(&mut self, slots: &[u32]) {
        let Self { member_indices, leaf_of_chunk, members, cells, sparse_leaves, .. } = self;
        let (member_indices, leaf_of_chunk) = (&mut member_indices[..], &leaf_of_chunk[..]);
        if member_indices.is_empty() {
            return;
        }
        for &slot in slots {
            let place =
                member_indices.get_mut(slot as usize).map_or(NONE, |place| std::mem::replace(place, NONE)) as usize;
            let Some(&leaf) = leaf_of_chunk.get(place / CHUNK) else { continue };
            members.set(place, NO_MEMBER);
            let cell = &mut cells[leaf as usize];
            cell.count -= 1;
            if !cell.is_sparse && cell.count * 4 <= cell.filled * 3 {
                cell.is_sparse = true;
                sparse_leaves.push(leaf);
            }
        }
    }

    pub(super) fn set_bits(&mut self, slot: u32, bits: u32) {
        if self.leaf_of(slot).is_some() {
            self.members.set(self.member_indices[slot as usize] as usize, [slot, bits]);
        }
    }

    /// In place of [`Self::update`], for members that have moved at most this far in this frame. Returns whether that is
    /// little enough.
    #[inline]
    pub(super) fn allow_for(&mut self, distance: f32) -> bool {
        let is_little = self.root == NONE || distance * FRAMES_OF_SLACK <= self.finest_half * MOST_SLACK;
        if is_little && self.root != NONE {
            self.new_slack = self.new_slack.max(distance);
        }
        is_little
    }

    /// Brings all bounds up to date, so that they need no slack.
    fn refit_all(&mut self, columns: &Columns) {
        let mut spheres = [Sphere::default(); BLOCK];
        for first in (0..self.member_indices.len() as u32).step_by(BLOCK) {
            let members = (first..first + BLOCK as u32).filter(|&slot| self.leaf_of(slot).is_some());
            let slots: SmallVec<[_; BLOCK]> = members.collect();
            columns.measure(&slots, &mut spheres);
            self.update(&slots, &spheres);
        }
        self.slack = 0.0;
    }

    fn new_leaf(&mut self, center: Vec3A, half: f32, parent: u32) -> u32 {
        self.finest_half = if self.root == NONE { half } else { self.finest_half.min(half) };
        let (min, max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        self.cells.insert(Cell {
            min,
            max,
            center,
            half,
            parent,
            children: [NONE; 8],
            is_leaf: true,
            count: 0,
            filled: 0,
            is_sparse: false,
            chunks: SmallVec::new(),
        }) as u32
    }

    /// Adds a range of `self.partition_stack`, whose bounds are in this box, to a leaf.
    fn append(&mut self, leaf: u32, mut list: Range<usize>, [min, max]: [Vec3A; 2], bits: &[u32]) {
        self.cells[leaf as usize].count += list.len();
        while !list.is_empty() {
            if self.cells[leaf as usize].filled.is_multiple_of(CHUNK) {
                self.add_chunk(leaf);
            }
            let cell = &mut self.cells[leaf as usize];
            let first = cell.chunks[cell.filled / CHUNK] as usize * CHUNK + cell.filled % CHUNK;
            let slots = &self.partition_stack[list.start..][..list.len().min(CHUNK - cell.filled % CHUNK)];
            let members = self.members.range_mut(first..first + slots.len());
            for ((&slot, member), place) in slots.iter().zip(members).zip(first as u32..) {
                *member = [slot, bits[slot as usize]];
                self.member_indices[slot as usize] = place;
            }
            cell.filled += slots.len();
            list.start += slots.len();
        }
        self.enclose(leaf, min, max, self.bins.typical_radius());
    }

    fn add_chunk(&mut self, leaf: u32) {
        let chunk = self.free_chunks.pop().unwrap_or_else(|| {
            let start = self.members.len();
            self.members.grow(start + CHUNK);
            self.members.range_mut(start..start + CHUNK).fill(NO_MEMBER);
            self.leaf_of_chunk.push(NONE);
            (start / CHUNK) as u32
        });
        self.leaf_of_chunk[chunk as usize] = leaf;
        self.cells[leaf as usize].chunks.push(chunk);
    }

    /// With a margin, so that the next small move needs nothing.
    fn enclose(&mut self, leaf: u32, min: Vec3A, max: Vec3A, radius: f32) {
        let margin = (radius * 2.0).min(self.cells[leaf as usize].half / 8.0);
        let (min, max) = (min - margin, max + margin);
        let mut key = leaf;
        while let Some(cell) = self.cells.get_mut(key as usize).filter(|cell| !cell.encloses(min, max)) {
            (cell.min, cell.max, key) = (cell.min.min(min), cell.max.max(max), cell.parent);
        }
    }

    /// Moves a leaf's members to the end of `self.partition_stack`.
    fn evict(&mut self, leaf: u32) {
        let cell = &mut self.cells[leaf as usize];
        for chunk in cell.chunks.drain(..) {
            if cell.count > 0 {
                let members = self.members.range_mut(chunk as usize * CHUNK..(chunk as usize + 1) * CHUNK);
                self.partition_stack.extend(members.iter().map(|&[slot, _]| slot).filter(|&slot| slot != NONE));
                members.fill(NO_MEMBER);
            }
            self.free_chunks.push(chunk);
        }
        (cell.count, cell.filled, cell.is_sparse) = (0, 0, false);
        (cell.min, cell.max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    }

    /// Closes a leaf's holes, and merges sibling leaves that are nearly empty.
    fn repack(&mut self, mut leaf: u32, columns: &Columns) {
        self.evict(leaf);
        while let Some(&Cell { children, .. }) = self.cells.get(self.cells[leaf as usize].parent as usize) {
            let siblings = children.into_iter().filter(|&child| child != NONE);
            let cells = siblings.clone().map(|child| &self.cells[child as usize]);
            let others = cells.map(|cell| cell.is_leaf.then_some(cell.count)).sum::<Option<usize>>();
            if others.is_none_or(|others| others + self.partition_stack.len() > LEAF_CAPACITY / 8) {
                break;
            }
            leaf = self.cells[leaf as usize].parent;
            for sibling in siblings {
                self.evict(sibling);
                self.cells.remove(sibling as usize);
            }
            self.evict(leaf);
            let merged = &mut self.cells[leaf as usize];
            (merged.is_leaf, merged.children) = (true, [NONE; 8]);
        }
        if self.partition_stack.is_empty() {
            self.prune(leaf);
        } else {
            self.bins.measure(&self.partition_stack, columns);
            self.append(leaf, 0..self.partition_stack.len(), self.bins.box_around_all(), &columns.bits);
            self.partition_stack.clear();
        }
    }

    /// Drops an empty cell and the ancestors that this leaves childless, and tightens the rest.
    fn prune(&mut self, mut key: u32) {
        while self.cells.get(key as usize).is_some_and(|cell| cell.count == 0 && cell.children == [NONE; 8]) {
            let parent = self.cells.remove(key as usize).parent;
            match self.cells.get_mut(parent as usize) {
                Some(cell) => cell.children = cell.children.map(|child| if child == key { NONE } else { child }),
                None => self.root = NONE,
            }
            key = parent;
        }
        while let Some(&Cell { children, parent, .. }) = self.cells.get(key as usize) {
            let bounds = children.iter().filter_map(|&child| self.cells.get(child as usize));
            let (min, max) = bounds.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), child| {
                (min.min(child.min), max.max(child.max))
            });
            let cell = &mut self.cells[key as usize];
            (cell.min, cell.max, key) = (min, max, parent);
        }
    }
}
