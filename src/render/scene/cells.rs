//! A loose octree over a page's instances, so that culling accepts or rejects thousands at a time.

use glam::{BVec3A, Vec3A};
use smallvec::SmallVec;

use crate::{
    asset::Sphere,
    render::{
        cull::{Frustum, Overlap},
        gpu::{Gpu, GpuArray},
    },
};

/// A leaf lists its members in chunks of this many: one workgroup of `shaders/cull.wgsl` each.
pub(in crate::render) const CHUNK: usize = 64;

/// A leaf this full splits. Larger leaves make moves and the walk cheaper, and leave more instances to test.
const LEAF_CAPACITY: usize = 2048;

/// A member stays in its leaf until its centre is this many half edges from the leaf's, so that one that jitters on
/// a border does not hop.
const LOOSENESS: f32 = 1.25;

const NONE: u32 = u32::MAX;

struct Cell {
    /// Around all that is in it. It grows as members move, and shrinks only when cells split, merge or empty.
    min: Vec3A,
    max: Vec3A,
    /// The cube whose centres it takes.
    center: Vec3A,
    half: f32,
    parent: u32,
    /// All `NONE` in a leaf.
    children: [u32; 8],
    is_leaf: bool,
    count: usize,
    chunks: SmallVec<[u32; LEAF_CAPACITY / CHUNK]>,
}

impl Cell {
    #[inline]
    fn takes(&self, point: Vec3A, looseness: f32) -> bool {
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

pub(in crate::render) struct CellTree {
    /// The leaves' chunks: slots, then `NONE` in the unused end of each leaf's last.
    pub members: GpuArray<u32>,
    cells: slab::Slab<Cell>,
    root: u32,
    /// Where the last insert went. The next is usually close by.
    recent: u32,
    leaf_of_chunk: Vec<u32>,
    free_chunks: Vec<u32>,
    /// Each slot's index in `members`.
    places: Vec<u32>,
    evicted: Vec<u32>,
}

impl CellTree {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            members: GpuArray::new(gpu, "cell members"),
            cells: slab::Slab::new(),
            root: NONE,
            recent: NONE,
            leaf_of_chunk: Vec::new(),
            free_chunks: Vec::new(),
            places: Vec::new(),
            evicted: Vec::new(),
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
    pub(super) fn insert(&mut self, slot: usize, sphere: Sphere, spheres: &[Sphere]) {
        if slot >= self.places.len() {
            self.places.resize(spheres.len(), NONE);
        }
        let mut leaf = self.leaf_for(sphere);
        while self.cells[leaf as usize].count >= LEAF_CAPACITY && self.cells[leaf as usize].can_split() {
            self.split(leaf, spheres);
            leaf = self.leaf_for(sphere);
        }
        self.push(leaf, slot as u32, sphere);
    }

    #[inline]
    pub(super) fn update(&mut self, slot: usize, sphere: Sphere, spheres: &[Sphere]) {
        let leaf = self.leaf_of_chunk[self.places[slot] as usize / CHUNK];
        let cell = &self.cells[leaf as usize];
        if !cell.encloses(sphere.center() - sphere.radius(), sphere.center() + sphere.radius()) {
            self.follow(leaf, slot, sphere, spheres);
        }
    }

    fn follow(&mut self, leaf: u32, slot: usize, sphere: Sphere, spheres: &[Sphere]) {
        if self.cells[leaf as usize].takes(sphere.center(), LOOSENESS) {
            self.enclose(leaf, sphere);
        } else {
            self.remove(slot, spheres);
            self.insert(slot, sphere, spheres);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: usize, spheres: &[Sphere]) {
        let place = self.places[slot] as usize;
        let leaf = self.leaf_of_chunk[place / CHUNK];
        let cell = &mut self.cells[leaf as usize];
        cell.count -= 1;
        let count = cell.count;
        let last = cell.chunks[count / CHUNK] as usize * CHUNK + count % CHUNK;
        let moved = self.members[last];
        self.members.set(place, moved);
        self.members.set(last, NONE);
        self.places[moved as usize] = place as u32;
        if count.is_multiple_of(CHUNK) {
            self.free_chunks.extend(cell.chunks.pop());
        }
        match count {
            0 => self.prune(leaf),
            // Twice on the way down is often enough to ask.
            4 | 32 => self.merge_siblings(leaf, spheres),
            _ => {}
        }
    }

    #[inline]
    fn leaf_for(&mut self, sphere: Sphere) -> u32 {
        let is_recent = |cell: &Cell| cell.is_leaf && cell.takes(sphere.center(), 1.0);
        if !self.cells.get(self.recent as usize).is_some_and(is_recent) {
            self.recent = self.descend(sphere);
        }
        self.recent
    }

    fn descend(&mut self, sphere: Sphere) -> u32 {
        let point = sphere.center();
        if self.root == NONE {
            self.root = self.new_leaf(point, (sphere.radius() * 16.0).max(1e-3), NONE);
        }
        while !self.cells[self.root as usize].takes(point, 1.0) {
            self.double_root(point);
        }
        let mut key = self.root;
        while !self.cells[key as usize].is_leaf {
            let cell = &self.cells[key as usize];
            let upper = point.cmpge(cell.center);
            let (octant, parent) = (upper.bitmask() as usize, key);
            key = cell.children[octant];
            if key == NONE {
                key = self.new_leaf(cell.center + towards(upper) * cell.half / 2.0, cell.half / 2.0, parent);
                self.cells[parent as usize].children[octant] = key;
            }
        }
        key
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
            chunks: SmallVec::new(),
        }) as u32
    }

    #[inline]
    fn push(&mut self, leaf: u32, slot: u32, sphere: Sphere) {
        if self.cells[leaf as usize].count.is_multiple_of(CHUNK) {
            self.add_chunk(leaf);
        }
        let cell = &mut self.cells[leaf as usize];
        let place = cell.chunks[cell.count / CHUNK] as usize * CHUNK + cell.count % CHUNK;
        cell.count += 1;
        self.members.set(place, slot);
        self.places[slot as usize] = place as u32;
        if !cell.encloses(sphere.center() - sphere.radius(), sphere.center() + sphere.radius()) {
            self.enclose(leaf, sphere);
        }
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
    fn enclose(&mut self, leaf: u32, sphere: Sphere) {
        let reach = sphere.radius() + (sphere.radius() * 2.0).min(self.cells[leaf as usize].half / 8.0);
        let (min, max) = (sphere.center() - reach, sphere.center() + reach);
        let mut key = leaf;
        while let Some(cell) = self.cells.get_mut(key as usize).filter(|cell| !cell.encloses(min, max)) {
            (cell.min, cell.max, key) = (cell.min.min(min), cell.max.max(max), cell.parent);
        }
    }

    /// Moves a leaf's members to `self.evicted`.
    fn evict(&mut self, leaf: u32) {
        let cell = &mut self.cells[leaf as usize];
        for chunk in cell.chunks.drain(..) {
            let members = self.members.range_mut(chunk as usize * CHUNK..(chunk as usize + 1) * CHUNK);
            self.evicted.extend(members.iter().filter(|&&slot| slot != NONE));
            members.fill(NONE);
            self.free_chunks.push(chunk);
        }
        (cell.count, cell.min, cell.max) = (0, Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    }

    fn split(&mut self, leaf: u32, spheres: &[Sphere]) {
        self.evict(leaf);
        self.cells[leaf as usize].is_leaf = false;
        while let Some(slot) = self.evicted.pop() {
            let sphere = spheres[slot as usize];
            let home = self.leaf_for(sphere);
            self.push(home, slot, sphere);
        }
        // All of its members may have strayed to its neighbours.
        if self.cells[leaf as usize].children == [NONE; 8] {
            self.prune(leaf);
        }
    }

    /// Makes one leaf of a family that has few members left.
    fn merge_siblings(&mut self, leaf: u32, spheres: &[Sphere]) {
        let parent = self.cells[leaf as usize].parent;
        let Some(children) = self.cells.get(parent as usize).map(|parent| parent.children) else { return };
        let siblings = children.into_iter().filter(|&child| child != NONE);
        let counts =
            siblings.clone().map(|child| &self.cells[child as usize]).map(|cell| cell.is_leaf.then_some(cell.count));
        if counts.sum::<Option<usize>>().is_none_or(|count| count > LEAF_CAPACITY / 8) {
            return;
        }
        for sibling in siblings {
            self.evict(sibling);
            self.cells.remove(sibling as usize);
        }
        self.evict(parent);
        let merged = &mut self.cells[parent as usize];
        (merged.is_leaf, merged.children) = (true, [NONE; 8]);
        while let Some(slot) = self.evicted.pop() {
            self.push(parent, slot, spheres[slot as usize]);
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
