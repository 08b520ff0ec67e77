//! The GPU's copies of assets. Each is made for its first user and freed after its last.
//!
//! Freeing only drops wgpu's handles, and wgpu keeps the memory until the submitted work that uses it has ended.

mod background;
mod cache;
mod edits;
mod environment;
mod environment_upload;
mod equirect;
mod importance_map;
mod live_textures;
mod material;
mod material_uniform;
mod material_variant;
mod mesh;
mod mipmaps;
mod split_sum;
mod texels;
mod texture;
mod texture_atlas;
mod turnover;
mod vertex_packing;
mod view_assets;

#[cfg(test)]
pub(super) use environment::PREFILTER;
pub(super) use environment::{Environments, GpuEnvironment, ShownEnvironment};
use glam::UVec2;
pub(super) use importance_map::importance_map;
pub(super) use live_textures::HostTextures;
use live_textures::LiveTextures;
pub(super) use material::{GpuMaterial, Materials};
pub(super) use material_uniform::{Factors, placement};
pub(super) use material_variant::MaterialVariant;
pub(super) use mesh::{GpuMesh, Meshes};
#[cfg(test)]
pub(super) use mipmaps::MIPMAP;
use rustc_hash::FxHashMap;
pub(super) use texture_atlas::{TextureAtlas, atlas_copy_pipeline};
pub(super) use vertex_packing::{Attributes, pack_detail};
use view_assets::ViewAssets;

use super::{gpu::Gpu, shading::Layouts};
use crate::asset::Decal;
use crate::command::{AssetUpdate, Feedback, FramePacket, FrameStats, MaterialId, MeshId, SceneError, TextureRegion};

const LARGEST_DECAL_TILE: u32 = 2048;

/// The keys of the meshes and materials whose update affects the batches that use them, sorted.
#[derive(Default)]
pub struct ChangedAssets {
    pub meshes: Vec<u32>,
    pub materials: Vec<u32>,
}

/// What all scenes and views share. A handle is one of a mesh's or a material's users, and so is each batch.
pub struct Resources {
    pub layouts: Layouts,
    pub meshes: Meshes,
    pub materials: Materials,
    pub environments: Environments,
    pub decal_atlas: TextureAtlas,
    pub view_assets: ViewAssets,
    pub live: LiveTextures,
    pub split_sum: wgpu::TextureView,
    /// A mesh that the device cannot hold has no entry.
    pub mesh_keys: FxHashMap<MeshId, u32>,
    pub material_keys: FxHashMap<MaterialId, u32>,
}

impl Resources {
    pub fn new(gpu: &mut Gpu) -> Self {
        let layouts = Layouts::new(&gpu.device);
        Self {
            meshes: Meshes::new(gpu, &layouts),
            materials: Materials::new(gpu),
            environments: Environments::new(gpu),
            decal_atlas: TextureAtlas::new(LARGEST_DECAL_TILE),
            view_assets: ViewAssets::default(),
            live: LiveTextures::default(),
            split_sum: split_sum::split_sum_table(gpu),
            mesh_keys: FxHashMap::default(),
            material_keys: FxHashMap::default(),
            layouts,
        }
    }

    /// Applies a packet's updates of assets, and lists them in `changed`.
    pub fn update(
        &mut self,
        gpu: &mut Gpu,
        packet: &FramePacket,
        changed: &mut ChangedAssets,
        feedback: &mut Feedback,
    ) {
        let Self { meshes, materials, layouts, .. } = self;
        meshes.begin_frame(has_budget(gpu, packet));
        for update in &packet.asset_updates {
            match update {
                AssetUpdate::Mesh(mesh, update) => changed.meshes.extend(meshes.update(gpu, mesh, update)),
                AssetUpdate::Lods(mesh, lods) => {
                    changed.meshes.extend(meshes.update_lods(gpu, mesh, lods, &mut feedback.errors))
                }
                AssetUpdate::Material(material, values) => {
                    changed.materials.extend(materials.update(gpu, layouts, material, values, feedback))
                }
                AssetUpdate::Texture(texture, region) => {
                    if let Some((key, is_replaced)) =
                        materials.textures.update(gpu, texture, region, &mut feedback.errors)
                    {
                        materials.texture_changed(key, is_replaced, &mut changed.materials);
                    }
                }
            }
        }
        changed.meshes.sort_unstable();
        changed.materials.sort_unstable();
        for (texture, source) in &packet.texture_sources {
            *self.live.sources.get_or_insert_with(texture, || None) = *source;
            if source.is_none() {
                materials.restore_texture(gpu, texture, &mut feedback.errors);
            }
        }
    }

    /// Writes the updates that would bring fresh copies of all assets to their current contents.
    pub fn snapshot_updates(&self, packet: &mut FramePacket) {
        let materials =
            self.materials.edits.iter().map(|(material, values)| AssetUpdate::Material(material, values.clone()));
        let textures = self.materials.textures.edits.iter().map(|(texture, rgba)| {
            let region = TextureRegion { origin: UVec2::ZERO, size: texture.size(), rgba: rgba.clone() };
            AssetUpdate::Texture(texture, region)
        });
        let meshes = self.meshes.edits.iter().flat_map(|(mesh, updates)| {
            updates.iter().map(move |update| AssetUpdate::Mesh(mesh.clone(), update.clone()))
        });
        let lods = self.meshes.late_lods.iter().map(|(mesh, lods)| AssetUpdate::Lods(mesh, lods.clone()));
        packet.asset_updates.extend(materials.chain(textures).chain(meshes).chain(lods));
        packet.texture_sources.extend(self.live.sources.iter().map(|(texture, source)| (texture, *source)));
    }

    /// Frees what is kept for assets that only the renderer still knows.
    pub fn free_unused(&mut self) {
        self.environments.free_unused();
        self.meshes.edits.free_unused();
        self.meshes.late_lods.free_unused();
        self.materials.edits.free_unused();
        self.materials.textures.edits.free_unused();
        self.live.sources.free_unused();
    }

    pub fn add(&mut self, gpu: &mut Gpu, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        for (id, mesh) in &packet.new_meshes {
            match self.meshes.acquire(gpu, mesh, errors) {
                Ok(key) => _ = self.mesh_keys.insert(*id, key),
                Err(error) => errors.push(error),
            }
        }
        for (id, material) in &packet.new_materials {
            self.material_keys.insert(*id, self.materials.acquire(gpu, &self.layouts, material, errors));
        }
        self.view_assets.update(gpu, &mut self.materials.textures, packet, errors);
    }

    /// Returns the keys of a decal's textures, which get a place in the atlas.
    pub fn acquire_decal_textures(
        &mut self,
        gpu: &mut Gpu,
        decal: &Decal,
        errors: &mut Vec<SceneError>,
    ) -> [Option<u32>; 3] {
        let textures = &mut self.materials.textures;
        let keys = decal.textures().map(|texture| textures.acquire(gpu, texture?, errors));
        keys.into_iter().flatten().for_each(|key| self.decal_atlas.add(key));
        keys
    }

    pub fn release_decal_textures(&mut self, keys: [Option<u32>; 3]) {
        for key in keys.into_iter().flatten() {
            self.decal_atlas.remove(key);
            self.materials.textures.release(key);
        }
    }

    /// Returns whether any decal's texture is still being uploaded.
    pub fn update_decal_atlas(&mut self, gpu: &mut Gpu, sampler: &wgpu::Sampler, errors: &mut Vec<SceneError>) -> bool {
        let overflow = self.decal_atlas.overflow(gpu);
        errors.extend(overflow.map(|(textures, limit)| SceneError::TooManyDecalTextures { textures, limit }));
        self.decal_atlas.update(gpu, &self.materials.textures, sampler)
    }

    /// Uploads the materials and textures that the packet has added or changed.
    pub fn upload(&mut self, gpu: &mut Gpu, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        self.materials.flush(gpu, &self.layouts, has_budget(gpu, packet), errors);
    }

    pub fn release(&mut self, packet: &FramePacket) {
        for key in packet.released_meshes.iter().filter_map(|id| self.mesh_keys.remove(id)) {
            self.meshes.release(key);
        }
        for key in packet.released_materials.iter().filter_map(|id| self.material_keys.remove(id)) {
            self.materials.release(key);
        }
    }

    pub fn count(&self, stats: &mut FrameStats) {
        stats.meshes = self.meshes.held.len() as u64;
        stats.materials = self.materials.held.len() as u64;
        stats.textures = self.materials.textures.len() as u64;
        stats.scene_bytes += self.meshes.bytes() + self.materials.textures.bytes() + self.decal_atlas.bytes();
    }
}

/// Whether a large upload may be spread over frames.
fn has_budget(gpu: &Gpu, packet: &FramePacket) -> bool {
    gpu.caps.avoids_hitches && !packet.must_be_complete()
}
