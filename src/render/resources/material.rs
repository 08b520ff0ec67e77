use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::{cache::Cache, texture::Textures};
use crate::{
    asset::{AlphaMode, Material, Sampler, TextureSlot},
    command::SceneError,
    render::gpu::{Bound, Gpu, bind_group},
};

/// Twin of `Material` in `shaders/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    base_color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    placements: [[Vec4; 3]; 5],
}

impl MaterialUniform {
    fn new(material: &Material) -> Self {
        Self {
            base_color: material.base_color,
            emissive: material.emissive,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if material.normal_texture.is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            placements: material.slots().map(|slot| slot.map(placement).unwrap_or_default()),
        }
    }
}

fn placement(slot: &TextureSlot) -> [Vec4; 3] {
    let in_set = |row: Vec2| {
        if slot.uv_set == 0 { Vec4::new(row.x, row.y, 0.0, 0.0) } else { Vec4::new(0.0, 0.0, row.x, row.y) }
    };
    let matrix = slot.transform.matrix2;
    [in_set(matrix.row(0)), in_set(matrix.row(1)), slot.transform.translation.extend(0.0).extend(0.0)]
}

pub(in crate::render) struct GpuMaterial {
    pub bindings: wgpu::BindGroup,
    textures: [Option<u32>; 5],
}

pub(in crate::render) struct Materials {
    pub held: Cache<Material, GpuMaterial>,
    pub(super) textures: Textures,
}

impl Materials {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        Self { held: Cache::default(), textures: Textures::new(gpu) }
    }

    pub(super) fn acquire(&mut self, gpu: &mut Gpu, material: &Arc<Material>, errors: &mut Vec<SceneError>) -> u32 {
        if let Some(key) = self.held.share(material) {
            return key;
        }
        let uniform = gpu.uniform::<MaterialUniform>("material");
        gpu.write(&uniform, 0, &[MaterialUniform::new(material)]);
        let slots = material.slots();
        let textures = slots.map(|slot| slot.map(|slot| self.textures.acquire(gpu, &slot.texture, errors)));
        let samplers =
            slots.map(|slot| self.textures.sampler(gpu, slot.map_or_else(Sampler::default, |slot| slot.sampler)));
        let pairs = textures
            .iter()
            .zip(&samplers)
            .flat_map(|(&key, sampler)| [Bound::Texture(self.textures.view(key)), Bound::Sampler(sampler)]);
        let bound: Vec<_> = (0..).zip([Bound::Buffer(&uniform)].into_iter().chain(pairs)).collect();
        let bindings = bind_group(&gpu.device, &gpu.pipelines.layouts.material, &bound);
        self.held.insert(material, GpuMaterial { bindings, textures })
    }

    pub fn release(&mut self, key: u32) {
        let textures = self.held.release(key).into_iter().flat_map(|material| material.textures);
        textures.flatten().for_each(|texture| self.textures.release(texture));
    }
}
