//! Finding a leaf for each instance that is new or has left its own. That is done for all together, at the end of a frame.

use std::ops::Range;

use glam::{BVec3A, Vec3A};

use super::{Cell, CellTree, LEAF_CAPACITY, MOST_SLACK, NONE, PENDING};
use crate::render::scene::columns::Columns;

/// After a load of more slots than this, the lists for sorting them are freed.
const KEPT_SLOTS: usize = 1 << 18;

impl CellTree {
    /// The first step at the end of a frame. It repacks sparse leaves, and finds the bounds of the pending slots.
    pub(in crate::render::scene) fn measure_pending(&mut self, columns: &Columns) {
        self.slack += std::mem::take(&mut self.new_slack);
        if self.slack > self.finest_half * MOST_SLACK {
            self.refit_all(columns);
        }
        while let Some(leaf) = self.sparse_leaves.pop() {
            // A merge may have removed it. Merges create no cells, so its key is not reused.
            if self.cells.get(leaf as usize).is_some_and(|cell| cell.is_sparse) {
                self.repack(leaf, columns);
            }
        }
        self.pending.retain(|&slot| {
            let place = &mut self.member_indices[slot as usize];
            (*place == PENDING).then(|| *place = NONE).is_some()
        });
        self.partition_stack.append(&mut self.pending);
        self.measured = self.partition_stack.len();
        self.bins.measure(&self.partition_stack, columns);
    }

    /// Whether [`Self::place_measured`] is worth another thread.
    pub(in crate::render::scene) fn has_many_measured(&self) -> bool {
        self.measured >= 1 << 15
    }

    /// Most of the second step's work, which needs none of the columns that are uploaded.
    pub(in crate::render::scene) fn place_measured(&mut self, bits: &[u32]) {
        if let count @ 1.. = std::mem::take(&mut self.measured) {
            self.grow_root(self.bins.box_around_centers(), self.bins.typical_radius());
            self.distribute(self.root, 0..count, bits);
        }
    }

    /// The second step. It gives every pending slot a leaf.
    pub(in crate::render::scene) fn place_pending(&mut self, columns: &Columns) {
        loop {
            self.place_measured(&columns.bits);
            while let Some((key, list)) = self.undistributed.pop() {
                self.bins.measure(&self.partition_stack[list.clone()], columns);
                self.distribute(key, list, &columns.bits);
            }
            self.partition_stack.clear();
            // A split queues the leaf's members again.
            if self.pending.is_empty() {
                break;
            }
            self.measure_pending(columns);
        }
        if self.pending.capacity() > KEPT_SLOTS {
            (self.pending, self.partition_stack, self.bins) = Default::default();
        }
    }

    /// Grows the root until it contains both corners.
    fn grow_root(&mut self, [min, max]: [Vec3A; 2], typical_radius: f32) {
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

    /// Takes a range of `self.partition_stack`, which the bins have measured, some levels down from a cell.
    fn distribute(&mut self, key: u32, list: Range<usize>, bits: &[u32]) {
        if self.takes(key, list.len()) {
            return self.append(key, list, self.bins.box_around_all(), bits);
        }
        let Cell { center, half, .. } = self.cells[key as usize];
        let levels = self.bins.sort(&mut self.partition_stack, list, center, half);
        self.descend(key, 0..1 << (3 * levels), bits);
    }

    /// Hands the bins that make up a cell's cube to its leaves, splitting those that they would overfill.
    fn descend(&mut self, key: u32, bins: Range<usize>, bits: &[u32]) {
        let list = self.bins.list(bins.clone());
        if self.takes(key, list.len()) {
            return self.append(key, list, self.bins.box_around(bins), bits);
        }
        if self.cells[key as usize].is_leaf {
            self.split(key);
        }
        if bins.len() == 1 {
            return self.undistributed.push((key, list));
        }
        let (&Cell { center, half, .. }, each) = (&self.cells[key as usize], bins.len() / 8);
        for (octant, first) in bins.step_by(each).enumerate() {
            if self.bins.list(first..first + each).is_empty() {
                continue;
            }
            if self.cells[key as usize].children[octant] == NONE {
                let upper = BVec3A::from([1, 2, 4].map(|bit| octant & bit != 0));
                self.cells[key as usize].children[octant] =
                    self.new_leaf(center + towards(upper) * half / 2.0, half / 2.0, key);
            }
            self.descend(self.cells[key as usize].children[octant], first..first + each, bits);
        }
    }

    /// Whether a cell is a leaf that this many more would not split.
    fn takes(&self, key: u32, count: usize) -> bool {
        let cell = &self.cells[key as usize];
        cell.is_leaf && (cell.count + count <= LEAF_CAPACITY || !cell.can_split())
    }

    /// Makes a leaf a branch, and queues its members again.
    fn split(&mut self, leaf: u32) {
        let start = self.partition_stack.len();
        self.cells[leaf as usize].is_leaf = false;
        self.evict(leaf);
        for listed in start..self.partition_stack.len() {
            let slot = self.partition_stack[listed] as usize;
            self.insert(slot..slot + 1);
        }
        self.partition_stack.truncate(start);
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
}

fn towards(upper: BVec3A) -> Vec3A {
    Vec3A::select(upper, Vec3A::ONE, Vec3A::NEG_ONE)
}
