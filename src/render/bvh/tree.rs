//! What the trees of both levels share: their nodes, and how one is built from its leaves.

use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use obvhs::{BvhBuildParams, bvh2::builder::build_bvh2};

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

/// Writes a tree over these leaves, and returns its root. It asks for one record fewer than there are leaves, and for each
/// node's before its children's.
pub fn build(arena: &mut Arena, leaves: &[Child], mut next_record: impl FnMut() -> u32) -> Child {
    // The builder compares areas, which must be finite.
    const REACH: Vec3 = Vec3::splat(1e15);
    if leaves.len() < 2 {
        return leaves.first().copied().unwrap_or(Child::NONE);
    }
    let held = |corner: Vec3| corner.clamp(-REACH, REACH).into();
    let boxes: Vec<_> = leaves.iter().map(|leaf| obvhs::aabb::Aabb::new(held(leaf.min), held(leaf.max))).collect();
    let params = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::medium_build() };
    let bvh = build_bvh2(&boxes, params, &mut Duration::default());

    let mut unwritten = Vec::new();
    let mut child_of = |index: u32, unwritten: &mut Vec<(u32, u32)>| {
        let node = &bvh.nodes[index as usize];
        if node.is_leaf() {
            return leaves[bvh.primitive_indices[node.first_index as usize] as usize];
        }
        let (record, bounds) = (next_record(), node.aabb());
        unwritten.push((record, node.first_index));
        Child::new(Reference::node(record), Aabb { min: bounds.min.into(), max: bounds.max.into() })
    };
    let root = child_of(0, &mut unwritten);
    while let Some((record, left)) = unwritten.pop() {
        arena.set::<Node>(record, [left, left + 1].map(|index| child_of(index, &mut unwritten)));
    }
    root
}
