//! The GPU's copies of assets. Each is made for its first user and freed after its last.
//!
//! Freeing only drops wgpu's handles, and wgpu keeps the memory until the submitted work that uses it has ended.

mod cache;
mod environment;
mod equirect;
mod light_sampling;
mod material;
mod mesh;
mod split_sum;
mod texels;
mod texture;

#[cfg(test)]
pub(super) use environment::PREFILTER;
pub(super) use environment::{Environments, GpuEnvironment};
pub(super) use light_sampling::LightSampler;
pub(super) use material::{GpuMaterial, Materials};
pub(super) use mesh::{GpuMesh, Meshes};
use rustc_hash::FxHashMap;

use super::{gpu::Gpu, shading::Layouts};
use crate::command::{FramePacket, FrameStats, MaterialId, MeshId, SceneError};

/// What all scenes and views share. A handle is one of a mesh's or a material's users, and so is each batch.
pub struct Resources {
    pub layouts: Layouts,
    pub meshes: Meshes,
    pub materials: Materials,
    pub environments: Environments,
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
            split_sum: split_sum::split_sum_table(gpu),
            mesh_keys: FxHashMap::default(),
            material_keys: FxHashMap::default(),
            layouts,
        }
    }

    pub fn add(&mut self, gpu: &mut Gpu, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        for (id, mesh) in &packet.new_meshes {
            match self.meshes.acquire(gpu, mesh) {
                Ok(key) => _ = self.mesh_keys.insert(*id, key),
                Err(error) => errors.push(error),
            }
        }
        for (id, material) in &packet.new_materials {
            self.material_keys.insert(*id, self.materials.acquire(gpu, material, errors));
        }
        self.materials.settle(gpu, &self.layouts, gpu.caps.avoids_hitches && !packet.must_be_complete(), errors);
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
        stats.scene_bytes += self.meshes.bytes() + self.materials.textures.bytes();
    }
}
