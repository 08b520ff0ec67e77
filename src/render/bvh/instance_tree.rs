//! The top level: a tree over a scene's instances.
//!
//! A change touches only the nodes above its leaf. That slowly makes the tree worse, so it is built anew once the changes
//! add up to half its leaves.

use rustc_hash::FxHashMap;

use super::{
    arena::{Arena, Pool},
    tree::{self, Child, Node, Reference},
};
use crate::{asset::Aabb, command::SceneError};

/// A leaf that is put deeper than this has the tree built anew, since a ray's stack is short.
const MAX_DEPTH: usize = 40;

pub struct InstanceTree {
    root: Child,
    /// The record of the node above each node and leaf but the root.
    parents: FxHashMap<Reference, u32>,
    leaves: FxHashMap<Reference, Aabb>,
    /// The leaves that have been added, moved or removed since the last commit.
    changed: Vec<Reference>,
    changes_since_build: usize,
    nodes: Pool<1>,
}

fn half_area(bounds: Aabb) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}

impl InstanceTree {
    pub fn new() -> Self {
        Self {
            root: Child::NONE,
            parents: FxHashMap::default(),
            leaves: FxHashMap::default(),
            changed: Vec::new(),
            changes_since_build: 0,
            nodes: Pool::default(),
        }
    }

    pub fn root(&self) -> Reference {
        self.root.reference
    }

    /// Adds or moves a leaf, or with no bounds removes it.
    pub fn set(&mut self, leaf: Reference, bounds: Option<Aabb>) {
        let old = match bounds {
            Some(bounds) => self.leaves.insert(leaf, bounds),
            None => self.leaves.remove(&leaf),
        };
        self.changed.extend((old != bounds).then_some(leaf));
    }

    /// Writes the changes. If there is no room for them, the tree is left empty until the next.
    pub fn commit(&mut self, arena: &mut Arena) -> Result<(), SceneError> {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return Ok(());
        }
        self.changes_since_build += changed.len();
        let is_edited = self.changes_since_build * 2 < self.leaves.len()
            && self.nodes.reserve(arena, changed.len()).is_ok()
            && changed.into_iter().all(|leaf| {
                self.remove(arena, leaf);
                let bounds = self.leaves.get(&leaf).copied();
                bounds.is_none_or(|bounds| self.insert(arena, Child::new(leaf, bounds)) <= MAX_DEPTH)
            });
        if is_edited { Ok(()) } else { self.rebuild(arena) }
    }

    fn rebuild(&mut self, arena: &mut Arena) -> Result<(), SceneError> {
        let old = self.parents.drain().map(|(child, _)| child).chain([self.root.reference]);
        old.filter(|child| child.is_node()).for_each(|node| self.nodes.give_back(node.record()));
        self.root = Child::NONE;
        self.nodes.reserve(arena, self.leaves.len())?;

        let leaves: Vec<_> = self.leaves.iter().map(|(&leaf, &bounds)| Child::new(leaf, bounds)).collect();
        let mut records = Vec::with_capacity(leaves.len());
        self.root = tree::build(arena, leaves, || *records.push_mut(self.nodes.take()));
        for record in records {
            self.parents.extend(arena.get::<Node>(record).map(|child| (child.reference, record)));
        }
        self.changes_since_build = 0;
        Ok(())
    }

    /// Goes down the side that grows least, and pairs the leaf with the first child that is no larger. Returns its depth.
    fn insert(&mut self, arena: &mut Arena, leaf: Child) -> usize {
        if self.root.reference == Reference::NONE {
            self.root = leaf;
            return 0;
        }
        let growth = |child: &Child| half_area(child.bounds().union(leaf.bounds())) - half_area(child.bounds());
        let (mut sibling, mut depth) = (self.root, 1);
        while sibling.reference.is_node() && growth(&sibling) < half_area(sibling.bounds()) - half_area(leaf.bounds()) {
            let [left, right] = arena.get::<Node>(sibling.reference.record());
            (sibling, depth) = (if growth(&left) <= growth(&right) { left } else { right }, depth + 1);
        }
        let record = self.nodes.take();
        arena.set::<Node>(record, [sibling, leaf]);
        self.replace(arena, sibling.reference, Child::of_node(record, [sibling, leaf]));
        self.parents.extend([(sibling.reference, record), (leaf.reference, record)]);
        depth
    }

    /// Its sibling takes its parent's place.
    fn remove(&mut self, arena: &mut Arena, leaf: Reference) {
        if let Some(record) = self.parents.remove(&leaf) {
            let [left, right] = arena.get::<Node>(record);
            let sibling = if left.reference == leaf { right } else { left };
            self.parents.remove(&sibling.reference);
            self.replace(arena, Reference::node(record), sibling);
            self.nodes.give_back(record);
        } else if self.root.reference == leaf {
            self.root = Child::NONE;
        }
    }

    /// Puts a child in another's place, and refits the boxes above it.
    fn replace(&mut self, arena: &mut Arena, mut old: Reference, mut new: Child) {
        if let Some(parent) = self.parents.remove(&old) {
            self.parents.insert(new.reference, parent);
        }
        while let Some(&record) = self.parents.get(&new.reference) {
            let before = arena.get::<Node>(record);
            let after = before.map(|child| if child.reference == old { new } else { child });
            if after == before {
                return;
            }
            arena.set(record, after);
            (old, new) = (Reference::node(record), Child::of_node(record, after));
        }
        self.root = new;
    }
}
