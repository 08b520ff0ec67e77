use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::{cache::Cache, texture::Textures};
use crate::{
    asset::{AlphaMode, Material, SLOTS, Sampler, TextureSlot},
    command::SceneError,
    render::{
        gpu::{Binding, Gpu, bind_group},
        shading::{Detail, Layers, Layouts},
    },
};

/// Core glTF's textures have a binding each, and all the layers' share as many again.
const CORE: usize = 5;
const SHARED: usize = 5;
/// Its index in [`Material::slots`].
const ANISOTROPY_SLOT: usize = 13;

/// Twin of `Material` in `shaders/material/material.wgsl`.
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
    stroke_width: f32,
    padding: [f32; 3],
    layers: LayersUniform,
    placements: [[Vec4; 3]; CORE + SHARED + 2],
    shared_indices: [u32; 16],
}

/// Twin of `Layers` in `shaders/material/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayersUniform {
    specular_color: Vec3,
    specular: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    absorption: Vec3,
    ior: f32,
    anisotropy: Vec2,
    transmission: f32,
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    iridescence: f32,
    film_thickness: [f32; 2],
    film_ior: f32,
    padding: f32,
}

impl LayersUniform {
    fn new(material: &Material) -> Self {
        let Material { specular, sheen, anisotropy, transmission, clearcoat, iridescence, .. } = material;
        let optical_depth = -transmission.attenuation_color.clamp(Vec3::splat(1e-6), Vec3::ONE).map(f32::ln);
        Self {
            specular_color: specular.color,
            specular: specular.strength.clamp(0.0, 1.0),
            sheen_color: sheen.color,
            sheen_roughness: sheen.roughness,
            absorption: optical_depth / transmission.attenuation_distance.max(1e-9),
            ior: if material.ior > 0.0 { material.ior.min(1e6) } else { 1e6 },
            anisotropy: Vec2::from_angle(anisotropy.rotation) * anisotropy.strength,
            transmission: transmission.strength.clamp(0.0, 1.0),
            thickness: transmission.thickness.max(0.0),
            clearcoat: clearcoat.strength.clamp(0.0, 1.0),
            clearcoat_roughness: clearcoat.roughness,
            clearcoat_normal_scale: if clearcoat.normal_texture.is_some() { clearcoat.normal_scale } else { 0.0 },
            iridescence: iridescence.strength.clamp(0.0, 1.0),
            film_thickness: iridescence.thickness,
            film_ior: iridescence.ior.max(1.0),
            padding: 0.0,
        }
    }
}

impl MaterialUniform {
    fn new(material: &Material, bound: &[Option<&TextureSlot>]) -> Self {
        let slots = material.slots();
        let shared_index = |index: usize| {
            let slot = slots.get(CORE + index).copied().flatten();
            let found = slot.and_then(|slot| {
                bound.iter().skip(CORE).position(|other| other.is_some_and(|other| is_same(slot, other)))
            });
            found.unwrap_or(SHARED + usize::from(CORE + index == ANISOTROPY_SLOT)) as u32
        };
        Self {
            base_color: material.base_color,
            emissive: material.emissive * material.emissive_strength,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if material.normal_texture.is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            stroke_width: material.stroke_width,
            padding: [0.0; 3],
            layers: LayersUniform::new(material),
            placements: std::array::from_fn(|index| {
                bound.get(index).copied().flatten().map_or([Vec4::X, Vec4::Y, Vec4::ZERO], placement)
            }),
            shared_indices: std::array::from_fn(shared_index),
        }
    }
}

fn placement(slot: &TextureSlot) -> [Vec4; 3] {
    let in_set = |row: Vec2| {
        if slot.uv_set == 0 { Vec4::new(row.x, row.y, 0.0, 0.0) } else { Vec4::new(0.0, 0.0, row.x, row.y) }
    };
    // V runs down, so a counter-clockwise turn is a negative angle.
    let matrix = Affine2::from_scale_angle_translation(slot.scale, -slot.rotation, Vec2::ZERO).matrix2;
    [in_set(matrix.row(0)), in_set(matrix.row(1)), slot.offset.extend(0.0).extend(0.0)]
}

fn is_same(a: &TextureSlot, b: &TextureSlot) -> bool {
    Arc::ptr_eq(&a.texture, &b.texture) && a.sampler == b.sampler && placement(a) == placement(b)
}

pub struct GpuMaterial {
    /// Set before anything is drawn.
    pub bindings: Option<wgpu::BindGroup>,
    /// The least that it needs of a vertex.
    pub detail: Detail,
    pub layers: Layers,
    /// Whether it is bound to a stand-in for one of its textures.
    pub is_coarse: bool,
    uniform: wgpu::Buffer,
    textures: Vec<(Option<u32>, wgpu::Sampler)>,
}

pub struct Materials {
    pub held: Cache<Material, GpuMaterial>,
    pub(super) textures: Textures,
    /// Those that are new or coarse. A key may have been released since.
    unsettled: Vec<u32>,
}

impl Materials {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        Self { held: Cache::default(), textures: Textures::new(gpu), unsettled: Vec::new() }
    }

    pub(super) fn acquire(&mut self, gpu: &mut Gpu, material: &Arc<Material>, errors: &mut Vec<SceneError>) -> u32 {
        if let Some(key) = self.held.share(material) {
            return key;
        }
        let all = material.slots();
        let mut slots: SmallVec<[_; SLOTS]> = all[..CORE].into();
        for slot in all[CORE..].iter().flatten().filter(|_| !material.unlit) {
            if !slots[CORE..].iter().flatten().any(|other| is_same(slot, other)) {
                slots.push(Some(slot));
            }
        }
        if slots.len() > CORE + SHARED {
            errors.push(SceneError::TooManyTextures { textures: slots.len() - CORE, limit: SHARED });
        }
        let layers = Layers::of(material, (slots.len() - CORE).min(SHARED));
        let detail = match material.alpha_mode {
            _ if material.stroke_width > 0.0 => Detail::Plain,
            _ if layers != Layers::default() => Detail::Layered,
            AlphaMode::Opaque | AlphaMode::Blend if slots.iter().all(Option::is_none) => Detail::Plain,
            _ => Detail::Textured,
        };
        slots.resize(detail.bound_textures(), None);

        let uniform = gpu.uniform::<MaterialUniform>("material");
        gpu.write(&uniform, 0, &[MaterialUniform::new(material, &slots)]);
        let textures = slots.iter().map(|slot| {
            let key = slot.and_then(|slot| self.textures.acquire(gpu, &slot.texture, errors));
            (key, self.textures.sampler(gpu, slot.map_or_else(Sampler::default, |slot| slot.sampler)))
        });
        let copy =
            GpuMaterial { bindings: None, detail, layers, is_coarse: true, uniform, textures: textures.collect() };
        let key = self.held.insert(material, copy);
        self.unsettled.push(key);
        key
    }

    /// Uploads textures, and binds the materials that are new or whose textures have all arrived.
    pub(super) fn settle(&mut self, gpu: &mut Gpu, layouts: &Layouts, has_budget: bool, errors: &mut Vec<SceneError>) {
        self.textures.upload(gpu, has_budget, errors);
        self.unsettled.retain(|&key| {
            let Some(material) = self.held.get_mut(key).filter(|material| material.is_coarse) else { return false };
            material.is_coarse =
                material.textures.iter().filter_map(|(key, _)| *key).any(|key| self.textures.is_uploading(key));
            if !material.is_coarse || material.bindings.is_none() {
                let pairs = (material.textures.iter())
                    .flat_map(|(key, sampler)| [Binding::Texture(self.textures.view(*key)), Binding::Sampler(sampler)]);
                let bound: Vec<_> = (0..).zip([Binding::Buffer(&material.uniform)].into_iter().chain(pairs)).collect();
                material.bindings = Some(bind_group(&gpu.device, layouts.material(material.detail), &bound));
            }
            material.is_coarse
        });
    }

    pub fn release(&mut self, key: u32) {
        let textures = self.held.release(key).into_iter().flat_map(|material| material.textures);
        textures.filter_map(|(key, _)| key).for_each(|texture| self.textures.release(texture));
    }
}
