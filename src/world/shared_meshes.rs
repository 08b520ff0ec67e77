//! Static meshes that are alike share one value until they are changed, so that each is only a small id.

use rustc_hash::FxHashMap;
use slab::Slab;

use super::{
    RenderState, StaticMesh,
    mesh_handles::{AssetKey, key_of},
};

pub(super) struct SharedMesh {
    pub mesh: StaticMesh,
    /// Its key in the mesh handles, while any user has a proxy.
    pub primitive_key: u32,
    /// The round of the mesh handles in which its template was written, and that template.
    pub template: (u64, u32),
    users: u32,
}

/// For each mesh and materials, it holds the first options that they came with.
#[derive(Default)]
pub(super) struct SharedMeshes {
    meshes: Slab<SharedMesh>,
    keys: FxHashMap<AssetKey, u32>,
}

impl SharedMeshes {
    /// Takes the mesh, and returns its key, if it can be shared.
    #[inline(always)]
    pub fn share(&mut self, offered: &mut Option<StaticMesh>) -> Option<u32> {
        let mesh = offered.as_ref()?;
        let assets = key_of(mesh.assets.as_ref()?);
        let Some(&key) = self.keys.get(&assets) else { return offered.take().map(|mesh| self.insert(assets, mesh)) };
        let shared = &mut self[key];
        shared.mesh.options().is_same(mesh.options()).then(|| {
            (shared.users, *offered) = (shared.users + 1, None);
            key
        })
    }

    #[inline(never)]
    fn insert(&mut self, assets: AssetKey, mut mesh: StaticMesh) -> u32 {
        RenderState::StaticMesh(&mut mesh).take_changes();
        let key = self.meshes.insert(SharedMesh { mesh, primitive_key: 0, template: (u64::MAX, 0), users: 1 }) as u32;
        self.keys.insert(assets, key);
        key
    }

    /// Unlike a clone, it counts as unchanged, so its proxy stays.
    pub fn copy(&self, key: u32) -> StaticMesh {
        let mut mesh = self[key].mesh.clone();
        RenderState::StaticMesh(&mut mesh).take_changes();
        mesh
    }

    #[inline]
    pub fn release(&mut self, key: u32) {
        self[key].users -= 1;
        if self[key].users == 0 {
            self.remove(key);
        }
    }

    #[inline(never)]
    fn remove(&mut self, key: u32) {
        if let Some(assets) = &self.meshes.remove(key as usize).mesh.assets {
            self.keys.remove(&key_of(assets));
        }
    }
}

impl std::ops::Index<u32> for SharedMeshes {
    type Output = SharedMesh;

    #[inline]
    fn index(&self, key: u32) -> &SharedMesh {
        &self.meshes[key as usize]
    }
}

impl std::ops::IndexMut<u32> for SharedMeshes {
    #[inline]
    fn index_mut(&mut self, key: u32) -> &mut SharedMesh {
        &mut self.meshes[key as usize]
    }
}
