//! A loose octree over a page's instances, so that culling accepts or rejects thousands at a time.

use std::ops::Range;

use glam::{BVec3A, Vec3A};
use smallvec::SmallVec;

use crate::{
    asset::Sphere,
    render::{
        geometry::{Frustum, Overlap},
        gpu::{Gpu, GpuArray},
    },
};

/// A leaf lists its members in chunks of this many: one workgroup of `shaders/compute/cull.wgsl` each.
pub const CHUNK: usize = 64;

/// A leaf this full splits. Larger leaves make moves and the walk cheaper, and leave more instances to test.
const LEAF_CAPACITY: usize = 2048;

/// A member stays in its leaf until its centre is this many half edges from the leaf's, so that jitter at a
/// border does not move it back and forth.
const LOOSENESS: f32 = 1.25;

const NONE: u32 = u32::MAX;
pub const NO_MEMBER: u32 = NONE;

/// In `member_indices`: the slot waits for [`CellTree::apply_pending`].
const PENDING: u32 = u32::MAX - 1;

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

/// Inserts and removes are only queued. [`apply_pending`](Self::apply_pending) then does a whole frame's at once.
pub struct CellTree {
    /// The leaves' chunks: slots, and [`NO_MEMBER`] in holes and in the unused end of each leaf's last.
    pub members: GpuArray<u32>,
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
    octants: Vec<u8>,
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
            octants: Vec::new(),
        }
    }

    /// Gives each leaf that the frustum reaches, roughly from near to far: its chunks, its number of members, and
    /// whether all of it is inside.
    pub fn visit(&self, frustum: &Frustum, visit: &mut impl FnMut(&[u32], usize, bool)) {
        if self.root != NONE {
            self.visit_cell(self.root, frustum, false, visit);
        }
    }

    fn visit_cell(&self, key: u32, frustum: &Frustum, is_inside: bool, visit: &mut impl FnMut(&[u32], usize, bool)) {
        let cell = &self.cells[key as usize];
        let overlap = if is_inside { Overlap::Inside } else { frustum.overlap(cell.min, cell.max) };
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
    pub(super) fn insert(&mut self, slot: usize) {
        if slot >= self.member_indices.len() {
            self.member_indices.resize((slot + 1).next_multiple_of(CHUNK), NONE);
        }
        self.member_indices[slot] = PENDING;
        self.pending.push(slot as u32);
    }

    #[inline(always)]
    pub(super) fn update(&mut self, slot: usize, sphere: Sphere) {
        let Some(&leaf) = self.leaf_of_chunk.get(self.member_indices[slot] as usize / CHUNK) else { return };
        if !self.cells[leaf as usize].encloses(sphere.center() - sphere.radius(), sphere.center() + sphere.radius()) {
            self.refit_or_reinsert(leaf, slot, sphere);
        }
    }

    #[inline(never)]
    fn refit_or_reinsert(&mut self, leaf: u32, slot: usize, sphere: Sphere) {
        if self.cells[leaf as usize].contains(sphere.center(), LOOSENESS) {
            self.enclose(leaf, sphere.center() - sphere.radius(), sphere.center() + sphere.radius(), sphere.radius());
        } else {
            self.remove(slot);
            self.insert(slot);
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, slot: usize) {
        let place = std::mem::replace(&mut self.member_indices[slot], NONE) as usize;
        let Some(&leaf) = self.leaf_of_chunk.get(place / CHUNK) else { return };
        self.members.set(place, NO_MEMBER);
        let cell = &mut self.cells[leaf as usize];
        cell.count -= 1;
        if !cell.is_sparse && cell.count * 4 <= cell.filled * 3 {
            cell.is_sparse = true;
            self.sparse_leaves.push(leaf);
        }
    }

    /// Repacks sparse leaves, and gives every pending slot a leaf.
    pub(super) fn apply_pending(&mut self, spheres: &[Sphere]) {
        while let Some(leaf) = self.sparse_leaves.pop() {
            // A merge may have removed it. Merges create no cells, so its key is not reused.
            if self.cells.get(leaf as usize).is_some_and(|cell| cell.is_sparse) {
                self.repack(leaf, spheres);
            }
        }
        // A split queues again the members whose centres have left the leaf.
        while !self.pending.is_empty() {
            let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            for slot in self.pending.drain(..) {
                if self.member_indices[slot as usize] == PENDING {
                    self.member_indices[slot as usize] = NONE;
                    self.partition_stack.push(slot);
                    let center = spheres[slot as usize].center();
                    (min, max) = (min.min(center), max.max(center));
                }
            }
            if let Some(&first) = self.partition_stack.first() {
                self.grow_root(min, max, spheres[first as usize].radius());
                self.distribute(self.root, 0..self.partition_stack.len(), spheres);
                self.partition_stack.clear();
            }
        }
    }

    /// Grows the root until it contains both corners.
    fn grow_root(&mut self, min: Vec3A, max: Vec3A, typical_radius: f32) {
        if self.root == NONE {
            let half = ((max - min).max_element() / 2.0 + typical_radius * 16.0).max(1e-3);
            self.root = self.new_leaf(min.midpoint(max), half, NONE);
        }
        for corner in [min, max] {
            while !self.cells[self.root as usize].contains(corner, 1.0) {
                self.double_root(corner);
            }
        }
    }

    /// Takes a range of `self.partition_stack` down from a cell to its leaves, splitting those that it would overfill.
    fn distribute(&mut self, key: u32, mut list: Range<usize>, spheres: &[Sphere]) {
        let cell = &self.cells[key as usize];
        let (center, half, stack_top) = (cell.center, cell.half, self.partition_stack.len());
        if cell.is_leaf && (cell.count + list.len() <= LEAF_CAPACITY || !cell.can_split()) {
            return self.append(key, list, spheres);
        }
        if cell.is_leaf {
            list = self.split(key, list, spheres);
        }

        let octant_of = |&slot: &u32| spheres[slot as usize].center().cmpge(center).bitmask() as u8 & 7;
        self.octants.clear();
        self.octants.extend(self.partition_stack[list.clone()].iter().map(octant_of));
        // Neighbours in the list are mostly neighbours in space, so the sort moves runs.
        let runs = || self.octants.chunk_by(u8::eq).map(|run| (usize::from(run[0]), run.len()));
        let mut counts = [0; 8];
        runs().for_each(|(octant, length)| counts[octant] += length);
        let (mut from, mut end) = (list.start, self.partition_stack.len());
        let mut lists = counts.map(|count| {
            end += count;
            end - count..end - count
        });
        self.partition_stack.resize(end, 0);
        for (octant, length) in runs() {
            self.partition_stack.copy_within(from..from + length, lists[octant].end);
            lists[octant].end += length;
            from += length;
        }

        for (octant, list) in lists.into_iter().enumerate().filter(|(_, list)| !list.is_empty()) {
            if self.cells[key as usize].children[octant] == NONE {
                let upper = BVec3A::from([1, 2, 4].map(|bit| octant & bit != 0));
                self.cells[key as usize].children[octant] =
                    self.new_leaf(center + towards(upper) * half / 2.0, half / 2.0, key);
            }
            self.distribute(self.cells[key as usize].children[octant], list, spheres);
        }
        self.partition_stack.truncate(stack_top);
    }

    /// Makes a leaf a branch. Returns its members and the newcomers as one list.
    fn split(&mut self, leaf: u32, newcomers: Range<usize>, spheres: &[Sphere]) -> Range<usize> {
        self.cells[leaf as usize].is_leaf = false;
        if self.cells[leaf as usize].filled == 0 {
            return newcomers;
        }
        let start = self.partition_stack.len();
        self.evict(leaf);
        let cell = &self.cells[leaf as usize];
        for stray in
            self.partition_stack.extract_if(start.., |slot| !cell.contains(spheres[*slot as usize].center(), 1.01))
        {
            self.member_indices[stray as usize] = PENDING;
            self.pending.push(stray);
        }
        self.partition_stack.extend_from_within(newcomers);
        start..self.partition_stack.len()
    }

    fn double_root(&mut self, point: Vec3A) {
        let old = self.root;
        let Cell { min, max, center, half, is_leaf, .. } = self.cells[old as usize];
        if is_leaf {
            self.cells[old as usize].half *= 2.0;
            return;
        }
        let upper = point.cmpge(center);
        self.root = self.new_leaf(center + towards(upper) * half, half * 2.0, NONE);
        self.cells[old as usize].parent = self.root;
        let root = &mut self.cells[self.root as usize];
        root.children[(!upper).bitmask() as usize] = old;
        (root.min, root.max, root.is_leaf) = (min, max, false);
    }

    fn new_leaf(&mut self, center: Vec3A, half: f32, parent: u32) -> u32 {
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

    /// Adds a range of `self.partition_stack` to a leaf.
    fn append(&mut self, leaf: u32, mut list: Range<usize>, spheres: &[Sphere]) {
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let typical_radius = spheres[self.partition_stack[list.start] as usize].radius();
        self.cells[leaf as usize].count += list.len();
        while !list.is_empty() {
            if self.cells[leaf as usize].filled.is_multiple_of(CHUNK) {
                self.add_chunk(leaf);
            }
            let cell = &mut self.cells[leaf as usize];
            let first = cell.chunks[cell.filled / CHUNK] as usize * CHUNK + cell.filled % CHUNK;
            let slots = &self.partition_stack[list.start..][..list.len().min(CHUNK - cell.filled % CHUNK)];
            self.members.range_mut(first..first + slots.len()).copy_from_slice(slots);
            for (&slot, place) in slots.iter().zip(first as u32..) {
                let sphere = spheres[slot as usize];
                (min, max) = (min.min(sphere.center() - sphere.radius()), max.max(sphere.center() + sphere.radius()));
                self.member_indices[slot as usize] = place;
            }
            cell.filled += slots.len();
            list.start += slots.len();
        }
        self.enclose(leaf, min, max, typical_radius);
    }

    fn add_chunk(&mut self, leaf: u32) {
        let chunk = self.free_chunks.pop().unwrap_or_else(|| {
            let start = self.members.len();
            self.members.grow(start + CHUNK);
            self.members.range_mut(start..start + CHUNK).fill(NONE);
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
                self.partition_stack.extend(members.iter().filter(|&&slot| slot != NO_MEMBER));
                members.fill(NO_MEMBER);
            }
            self.free_chunks.push(chunk);
        }
        (cell.count, cell.filled, cell.is_sparse) = (0, 0, false);
        (cell.min, cell.max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    }

    /// Closes a leaf's holes, and merges sibling leaves that are nearly empty.
    fn repack(&mut self, mut leaf: u32, spheres: &[Sphere]) {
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
            self.append(leaf, 0..self.partition_stack.len(), spheres);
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

fn towards(upper: BVec3A) -> Vec3A {
    Vec3A::select(upper, Vec3A::ONE, Vec3A::NEG_ONE)
}
