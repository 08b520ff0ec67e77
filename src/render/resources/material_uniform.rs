//! A material as its shaders read it, and the shared buffers that hold all materials.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::{
    asset::{AlphaMode, MAX_PARAM_BYTES, MAX_SHADER_TEXTURES, Material, ShaderInstance, TextureSlot},
    render::{
        gpu::{Binding, Gpu, GpuArray, RangeAllocator, bind_group},
        shading::{Detail, Layouts},
    },
};

/// Core glTF's textures have a binding each, and all the layers' share as many again.
pub(super) const CORE: usize = 5;
pub(super) const SHARED: usize = 5;
/// Its index in [`Material::slots`].
const ANISOTROPY_SLOT: usize = 13;

/// The unit of allocation: the alignment that every device allows for a uniform's offset.
type Block = [u32; 64];

const PAGE_BLOCKS: u32 = 1024;
/// A user's shader's parameters follow the rest.
const PARAMS_AT: usize = size_of::<Factors>() + size_of::<TextureTransforms>();
const UNIFORM_BYTES: usize = PARAMS_AT + MAX_PARAM_BYTES;
const _: () = assert!(PARAMS_AT.is_multiple_of(16) && MAX_SHADER_TEXTURES <= SHARED);

const fn blocks_for(bytes: usize) -> u32 {
    bytes.div_ceil(size_of::<Block>()) as u32
}

/// The blocks that a material takes. Its binding overlaps the next materials, which its shaders never read.
pub(super) fn blocks_of(material: &Material, is_textured: bool) -> u32 {
    match params_of(material).len() {
        0 if is_textured => blocks_for(PARAMS_AT),
        0 => blocks_for(size_of::<Factors>()),
        bytes => blocks_for(PARAMS_AT + bytes),
    }
}

fn params_of(material: &Material) -> &[u8] {
    material.shader.as_ref().map_or(&[], ShaderInstance::param_bytes)
}

/// Where a material's uniform is.
#[derive(Clone)]
pub(super) struct UniformSlot {
    page: usize,
    blocks: std::ops::Range<u32>,
}

impl UniformSlot {
    pub fn block_count(&self) -> u32 {
        self.blocks.end - self.blocks.start
    }

    pub fn offset(&self) -> u32 {
        self.blocks.start * size_of::<Block>() as u32
    }
}

struct UniformPage {
    blocks: GpuArray<Block>,
    free: RangeAllocator,
    /// For all its untextured materials.
    bindings: wgpu::BindGroup,
}

/// Materials share buffers, so that many updates are one upload, and many draws share one bind group.
#[derive(Default)]
pub(super) struct MaterialUniforms {
    pages: Vec<UniformPage>,
}

impl MaterialUniforms {
    pub fn allocate(&mut self, gpu: &Gpu, layouts: &Layouts, count: u32) -> UniformSlot {
        let mut pages = self.pages.iter_mut().enumerate();
        if let Some(slot) = pages.find_map(|(page, own)| Some(UniformSlot { page, blocks: own.free.allocate(count)? }))
        {
            return slot;
        }
        let blocks = GpuArray::uniforms(gpu, "materials", (PAGE_BLOCKS + blocks_for(UNIFORM_BYTES)) as usize);
        let binding = (0, Binding::Dynamic(blocks.raw(), UNIFORM_BYTES as u64));
        let bindings = bind_group(&gpu.device, layouts.material(Detail::Plain), &[binding]);
        self.pages.push(UniformPage { blocks, free: RangeAllocator::new(0..PAGE_BLOCKS), bindings });
        self.allocate(gpu, layouts, count)
    }

    pub fn free(&mut self, slot: UniformSlot) {
        self.pages[slot.page].free.free(slot.blocks);
    }

    /// `textures` are the ones that it binds.
    pub fn write(&mut self, slot: &UniformSlot, material: &Material, textures: &[Option<&TextureSlot>]) {
        let blocks = self.pages[slot.page].blocks.range_mut(slot.blocks.start as usize..slot.blocks.end as usize);
        let (factors, rest) = bytemuck::cast_slice_mut::<_, u8>(blocks).split_at_mut(size_of::<Factors>());
        factors.copy_from_slice(bytemuck::bytes_of(&Factors::new(material)));
        if !textures.is_empty() {
            rest[..size_of::<TextureTransforms>()]
                .copy_from_slice(bytemuck::bytes_of(&TextureTransforms::new(material, textures)));
        }
        if let params @ [_, ..] = params_of(material) {
            rest[size_of::<TextureTransforms>()..][..params.len()].copy_from_slice(params);
        }
    }

    pub fn binding(&self, slot: &UniformSlot) -> Binding<'_> {
        Binding::Dynamic(self.pages[slot.page].blocks.raw(), UNIFORM_BYTES as u64)
    }

    pub fn untextured_bindings(&self, slot: &UniformSlot) -> &wgpu::BindGroup {
        &self.pages[slot.page].bindings
    }

    pub fn flush(&mut self, gpu: &mut Gpu) {
        self.pages.iter_mut().for_each(|page| _ = page.blocks.flush(gpu));
    }
}

/// Twin of the start of `Material` in `shaders/material/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Factors {
    base_color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    stroke_width: f32,
    depth_fade: f32,
    padding: [f32; 2],
    layers: LayersUniform,
}

/// Twin of the rest of it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TextureTransforms {
    placements: [[Vec4; 3]; CORE + SHARED + 2],
    shared_indices: [u32; 16],
}

/// Twin of `Layers` in `shaders/material/surface.wgsl`.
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
    dispersion: f32,
}

impl LayersUniform {
    fn new(material: &Material) -> Self {
        let Material { specular, sheen, anisotropy, transmission, clearcoat, iridescence, .. } = material;
        let log = |value: f32| if value == 1.0 { 0.0 } else { value.ln() };
        let optical_depth = -transmission.attenuation_color.clamp(Vec3::splat(1e-6), Vec3::ONE).map(log);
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
            dispersion: transmission.dispersion.max(0.0),
        }
    }
}

impl Factors {
    pub fn new(material: &Material) -> Self {
        Self {
            base_color: material.base_color,
            emissive: if material.unlit { Vec3::ZERO } else { material.emissive * material.emissive_strength },
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if material.normal_texture.is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            stroke_width: material.stroke_width,
            depth_fade: material.depth.fade,
            padding: [0.0; 2],
            layers: LayersUniform::new(material),
        }
    }
}

impl TextureTransforms {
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
            placements: std::array::from_fn(|index| {
                bound.get(index).copied().flatten().map_or([Vec4::X, Vec4::Y, Vec4::ZERO], placement)
            }),
            shared_indices: std::array::from_fn(shared_index),
        }
    }
}

/// Twin of `Placement` in `shaders/material/material.wgsl`.
pub fn placement(slot: &TextureSlot) -> [Vec4; 3] {
    let in_set = |row: Vec2| {
        if slot.uv_set == 0 { Vec4::new(row.x, row.y, 0.0, 0.0) } else { Vec4::new(0.0, 0.0, row.x, row.y) }
    };
    // V runs down, so a counter-clockwise turn is a negative angle.
    let matrix = Affine2::from_scale_angle_translation(slot.scale, -slot.rotation, Vec2::ZERO).matrix2;
    [in_set(matrix.row(0)), in_set(matrix.row(1)), slot.offset.extend(0.0).extend(0.0)]
}

pub(super) fn is_same(a: &TextureSlot, b: &TextureSlot) -> bool {
    Arc::ptr_eq(&a.texture, &b.texture) && a.sampler == b.sampler && placement(a) == placement(b)
}
