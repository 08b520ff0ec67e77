//! Components name their assets by `Arc`. Here those become the renderer's handles, for as long as a proxy needs them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use slab::Slab;

use super::{Appearance, Materials};
use crate::{
    asset::Mesh,
    command::{CommandError, DrawOptions, Primitive, ProxyKind, SceneId, Writer},
};

/// A mesh with its materials.
struct SharedPrimitive {
    /// Holding them keeps their addresses from being reused.
    assets: (Arc<Mesh>, Materials),
    primitive: Primitive,
    users: u32,
    /// The packet's template for a static mesh with `primitive`'s options, and the round in which it was written.
    template: (u64, u32),
}

/// The addresses of a mesh and its materials.
pub(super) type AssetKey = (usize, usize);

#[inline]
pub(super) fn key_of((mesh, materials): &(Arc<Mesh>, Materials)) -> AssetKey {
    (Arc::as_ptr(mesh).addr(), materials.address())
}

#[derive(Default)]
pub(super) struct MeshHandles {
    mesh_handles: Slab<SharedPrimitive>,
    keys: FxHashMap<AssetKey, u32>,
    /// Those that had no user at some point in this round.
    emptied: Vec<u32>,
    /// Counts the calls of `send_render_updates`.
    pub round: u64,
}

impl MeshHandles {
    #[inline(always)]
    pub fn acquire(&mut self, writer: &mut Writer, assets: &(Arc<Mesh>, Materials)) -> u32 {
        let primitive_key = self.keys.get(&key_of(assets)).copied().unwrap_or_else(|| self.insert(writer, assets));
        self.retain(primitive_key);
        primitive_key
    }

    #[inline(always)]
    pub fn retain(&mut self, primitive_key: u32) {
        self.mesh_handles[primitive_key as usize].users += 1;
    }

    #[cold]
    fn insert(&mut self, writer: &mut Writer, assets: &(Arc<Mesh>, Materials)) -> u32 {
        let materials: smallvec::SmallVec<[_; 4]> =
            assets.1.as_slice().iter().map(|material| writer.add_material(material.clone())).collect();
        let primitive = Primitive::new(writer.add_mesh(&assets.0), &materials);
        let primitive_key = self.mesh_handles.insert(SharedPrimitive {
            assets: assets.clone(),
            primitive,
            users: 0,
            template: (u64::MAX, 0),
        }) as u32;
        self.keys.insert(key_of(assets), primitive_key);
        self.emptied.push(primitive_key);
        primitive_key
    }

    #[inline]
    pub fn release(&mut self, primitive_key: u32) {
        if let Some(held) = self.mesh_handles.get_mut(primitive_key as usize) {
            held.users -= 1;
            if held.users == 0 {
                self.emptied.push(primitive_key);
            }
        }
    }

    pub fn is_of(&self, primitive_key: u32, assets: &(Arc<Mesh>, Materials)) -> bool {
        self.mesh_handles
            .get(primitive_key as usize)
            .is_some_and(|primitive_key| key_of(&primitive_key.assets) == key_of(assets))
    }

    pub fn primitive(&mut self, primitive_key: u32, options: DrawOptions) -> &Primitive {
        let primitive_key = &mut self.mesh_handles[primitive_key as usize];
        (primitive_key.primitive.options, primitive_key.template.0) = (options, u64::MAX);
        &primitive_key.primitive
    }

    /// Static meshes that look alike share one template, in whatever order they come.
    #[inline(always)]
    pub fn static_template(
        &mut self,
        writer: &mut Writer,
        scene: SceneId,
        key: u32,
        options: &DrawOptions,
    ) -> Result<u32, CommandError> {
        let primitive_key = &self.mesh_handles[key as usize];
        if primitive_key.template.0 == self.round && primitive_key.primitive.options.is_same(options) {
            return Ok(primitive_key.template.1);
        }
        self.write_template(writer, scene, key, options)
    }

    #[inline(never)]
    fn write_template(
        &mut self,
        writer: &mut Writer,
        scene: SceneId,
        key: u32,
        options: &DrawOptions,
    ) -> Result<u32, CommandError> {
        let template = writer.template(scene, ProxyKind::StaticMesh, self.primitive(key, *options))?;
        self.mesh_handles[key as usize].template = (self.round, template);
        Ok(template)
    }

    /// A static mesh's key and template, if it has a mesh and the writer takes it. The key holds until the round ends.
    #[inline]
    pub fn prepare_static(&mut self, writer: &mut Writer, scene: SceneId, mesh: &Appearance) -> Option<(u32, u32)> {
        let assets = mesh.assets.as_ref()?;
        let key = self.keys.get(&key_of(assets)).copied().unwrap_or_else(|| self.insert(writer, assets));
        Some((key, self.static_template(writer, scene, key, mesh.options()).ok()?))
    }

    /// Gives up the handles that no proxy uses any more.
    pub fn end_round(&mut self, writer: &mut Writer) {
        self.round += 1;
        for key in self.emptied.drain(..).map(|key| key as usize) {
            if self.mesh_handles.get(key).is_some_and(|primitive_key| primitive_key.users == 0) {
                let SharedPrimitive { assets, primitive, .. } = self.mesh_handles.remove(key);
                self.keys.remove(&key_of(&assets));
                // They are stale only in another renderer's writer, which the proxies' commands have reported.
                _ = writer.release_mesh(primitive.mesh);
                primitive.materials.iter().for_each(|&material| _ = writer.release_material(material));
            }
        }
    }
}
