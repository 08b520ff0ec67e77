//! What the trees of both levels share: their nodes, and how one is built from its leaves.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use obvhs::{
    BvhBuildParams,
    bvh2::{Bvh2, reinsertion::ReinsertionOptimizer},
    ploc::PlocBuilder,
};

use super::arena::Arena;
use crate::asset::Aabb;

/// A record, with its kind in the two highest bits. Twins of the constants in `shaders/rays/scene.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Reference(u32);

impl Reference {
    pub const NONE: Self = Self(u32::MAX);

    pub fn node(record: u32) -> Self {
        Self(record)
    }

    pub fn triangle(record: u32) -> Self {
        Self(1 << 30 | record)
    }

    pub fn instance(record: u32) -> Self {
        Self(2 << 30 | record)
    }

    pub fn is_node(self) -> bool {
        self.0 >> 30 == 0
    }

    pub fn record(self) -> u32 {
        self.0 & ((1 << 30) - 1)
    }
}

/// A node or a leaf, with its box.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Child {
    min: Vec3,
    pub reference: Reference,
    max: Vec3,
    padding: u32,
}

/// A node has its children's boxes, so that a ray tests both before it reads either.
pub type Node = [Child; 2];

impl Child {
    pub const NONE: Self = Self::new(Reference::NONE, Aabb::EMPTY);

    pub const fn new(reference: Reference, Aabb { min, max }: Aabb) -> Self {
        Self { min, reference, max, padding: 0 }
    }

    /// The node in this record, as its parent has it.
    pub fn of_node(record: u32, [left, right]: Node) -> Self {
        Self::new(Reference::node(record), left.bounds().union(right.bounds()))
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min, max: self.max }
    }
}

/// A node that has a record, but is not written yet.
enum Unwritten<'a> {
    /// The builder's, by the index of its left child.
    Built(u32),
    /// Over leaves that all have the same box.
    Equal(&'a [Child]),
}

/// Writes a tree over these leaves, and returns its root. It asks for one record fewer than there are leaves, and for each
/// node's before its children's.
pub fn build(arena: &mut Arena, mut leaves: Vec<Child>, mut next_record: impl FnMut() -> u32) -> Child {
    // The builder compares areas, which must be finite.
    const REACH: Vec3 = Vec3::splat(1e15);
    if leaves.len() < 2 {
        return leaves.first().copied().unwrap_or(Child::NONE);
    }
    // It would make a chain of equal boxes, in quadratic time. So it gets one of each, and the rest are halved evenly.
    let bits = |leaf: &Child| bytemuck::cast::<_, [u32; 6]>([leaf.min, leaf.max]);
    leaves.sort_unstable_by_key(|leaf| (bits(leaf), leaf.reference.0));
    let groups: Vec<_> = leaves.chunk_by(|a, b| bits(a) == bits(b)).collect();
    // Corners go both ways as arrays, since Cargo may give obvhs a later glam than ours.
    let held = |corner: Vec3| corner.clamp(-REACH, REACH).to_array().into();
    let boxes: Vec<_> =
        groups.iter().map(|group| obvhs::aabb::Aabb::new(held(group[0].min), held(group[0].max))).collect();
    let bvh = binary_tree(&boxes);

    let built = |index: u32| {
        let node = &bvh.nodes[index as usize];
        let bounds = Aabb { min: node.aabb().min.to_array().into(), max: node.aabb().max.to_array().into() };
        match node.is_leaf() {
            true => (Unwritten::Equal(groups[bvh.primitive_indices[node.first_index as usize] as usize]), bounds),
            false => (Unwritten::Built(node.first_index), bounds),
        }
    };
    let mut unwritten = Vec::new();
    let mut child_of = |(node, bounds), unwritten: &mut Vec<_>| match node {
        Unwritten::Equal(&[leaf]) => leaf,
        _ => Child::new(Reference::node(unwritten.push_mut((next_record(), node)).0), bounds),
    };
    let root = child_of(built(0), &mut unwritten);
    while let Some((record, node)) = unwritten.pop() {
        let children = match node {
            Unwritten::Built(left) => [left, left + 1].map(built),
            Unwritten::Equal(group) => {
                <[_; 2]>::from(group.split_at(group.len() / 2)).map(|half| (Unwritten::Equal(half), half[0].bounds()))
            }
        };
        arena.set::<Node>(record, children.map(|child| child_of(child, &mut unwritten)));
    }
    root
}

/// With one box in each leaf. obvhs has a function for this, but it reads a clock that a browser lacks.
fn binary_tree(boxes: &[obvhs::aabb::Aabb]) -> Bvh2 {
    let BvhBuildParams {
        ploc_search_distance,
        sort_precision,
        search_depth_threshold,
        reinsertion_batch_ratio,
        post_collapse_reinsertion_batch_ratio_multiplier,
        ..
    } = BvhBuildParams::medium_build();
    let indices = (0..boxes.len() as u32).collect();
    let mut bvh = PlocBuilder::with_capacity(boxes.len()).build(
        ploc_search_distance,
        boxes,
        indices,
        sort_precision,
        search_depth_threshold,
    );
    let mut optimizer = ReinsertionOptimizer::default();
    for factor in [1.0, post_collapse_reinsertion_batch_ratio_multiplier] {
        optimizer.run(&mut bvh, reinsertion_batch_ratio * factor, None);
    }
    bvh
}
