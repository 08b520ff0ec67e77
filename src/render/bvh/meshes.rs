//! Which tree each instance has: its mesh's, which all rigid instances share, or its own if it is posed.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::{
    arena::Arena,
    mesh_tree::{MeshTree, Shape},
    posing::PosedVertices,
};
use crate::{
    asset::Mesh,
    command::SceneError,
    render::{resources::Meshes, scene::Scene},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TreeKey {
    /// By the mesh's key.
    Rigid(u32),
    /// By the instance's slot.
    Posed(u32),
}

struct Entry {
    tree: MeshTree,
    /// A key may have come to stand for another mesh.
    mesh: Weak<Mesh>,
    revision: u64,
    users: u32,
}

#[derive(Default)]
pub struct MeshTrees {
    entries: FxHashMap<TreeKey, Entry>,
    /// Those that have had no user at some point since the last refresh.
    emptied: Vec<TreeKey>,
    /// That of all meshes, at the last refresh.
    revision: u64,
    posed: PosedVertices,
}

fn rigid_shape(meshes: &Meshes, mesh: u32) -> Shape<'_> {
    Shape { mesh: meshes.held.asset(mesh), attributes: meshes.attributes(mesh), is_inside_out: false }
}

impl MeshTrees {
    pub fn get(&self, key: TreeKey) -> &MeshTree {
        &self.entries[&key].tree
    }

    /// Adds a user to a tree, and brings it up to date. `pose` is a posed instance's block of the scene's poses.
    pub fn acquire(
        &mut self,
        arena: &mut Arena,
        (scene, meshes): (&Scene, &Meshes),
        key: TreeKey,
        mesh: u32,
        pose: Option<u32>,
    ) -> Result<(), SceneError> {
        let (asset, revision, mut shape) =
            (meshes.held.asset(mesh), meshes.held[mesh].revision, rigid_shape(meshes, mesh));
        if let Some(block) = pose {
            let (joints, weights) = scene.poses.read(block, asset);
            shape.attributes = self.posed.pose(asset.data(), shape.attributes, joints, &weights);
            shape.is_inside_out = scene.poses.shape(block).1;
        }
        if let Some(entry) = self.entries.get_mut(&key).filter(|entry| entry.mesh.as_ptr() == Arc::as_ptr(asset)) {
            if pose.is_some() || entry.revision != revision {
                entry.tree.refit(arena, shape);
            }
            (entry.revision, entry.users) = (revision, entry.users + 1);
            return Ok(());
        }
        self.entries.remove(&key).into_iter().for_each(|entry| entry.tree.free(arena));
        let tree = MeshTree::new(arena, shape)?;
        self.entries.insert(key, Entry { tree, mesh: Arc::downgrade(asset), revision, users: 1 });
        Ok(())
    }

    pub fn release(&mut self, key: TreeKey) {
        let entry = self.entries.get_mut(&key).expect("it was acquired");
        entry.users -= 1;
        self.emptied.extend((entry.users == 0).then_some(key));
    }

    /// Frees the trees that have no user, and follows the updates that have moved no vertex, and so changed no instance.
    pub fn refresh(&mut self, arena: &mut Arena, meshes: &Meshes) {
        for key in self.emptied.drain(..) {
            if self.entries.get(&key).is_some_and(|entry| entry.users == 0) {
                self.entries.remove(&key).into_iter().for_each(|entry| entry.tree.free(arena));
            }
        }
        if std::mem::replace(&mut self.revision, meshes.revision) == meshes.revision {
            return;
        }
        for (&key, entry) in &mut self.entries {
            if let TreeKey::Rigid(mesh) = key
                && std::mem::replace(&mut entry.revision, meshes.held[mesh].revision) != entry.revision
            {
                entry.tree.refit(arena, rigid_shape(meshes, mesh));
            }
        }
    }
}
