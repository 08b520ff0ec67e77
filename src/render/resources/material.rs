use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    cache::Cache,
    edits::Edits,
    material_uniform::{CORE, MaterialUniforms, SHARED, UniformSlot, is_same},
    texture::Textures,
};
use crate::{
    asset::{AlphaMode, Material, SLOTS, Sampler, TextureSlot},
    command::{Feedback, SceneError},
    render::{
        gpu::{Binding, Gpu, bind_group},
        shading::{Blending, Detail, Layers, Layouts},
    },
};

/// From this alpha on, a blended surface writes depth. Twin of the constant in `mesh_fragment.wgsl`.
const SOLID_ALPHA: f32 = 0.98;

/// The part of a material that draw commands depend on. Any other change is only an upload.
#[derive(Clone, Copy, PartialEq)]
pub struct MaterialVariant {
    pub blending: Blending,
    /// The least that it needs of a vertex.
    pub detail: Detail,
    pub layers: Layers,
    /// Whether it has any core texture but the base colour's.
    pub is_mapped: bool,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    /// Whether it is blended, but with a factor that lets its alpha be 1.
    pub may_be_solid: bool,
    pub stroke_width: f32,
}

type BoundTextures<'a> = SmallVec<[Option<&'a TextureSlot>; SLOTS]>;

/// Returns a material's variant, and the textures that this binds.
fn variant_of<'a>(material: &'a Material, errors: &mut Vec<SceneError>) -> (MaterialVariant, BoundTextures<'a>) {
    let all = material.slots();
    let mut slots = BoundTextures::from_slice(&all[..CORE]);
    for slot in all[CORE..].iter().flatten().filter(|_| !material.unlit) {
        if !slots[CORE..].iter().flatten().any(|other| is_same(slot, other)) {
            slots.push(Some(slot));
        }
    }
    if slots.len() > CORE + SHARED {
        errors.push(SceneError::TooManyTextures { textures: slots.len() - CORE, limit: SHARED });
    }
    let (layers, is_stroke) = (Layers::of(material, (slots.len() - CORE).min(SHARED)), material.stroke_width > 0.0);
    let variant = MaterialVariant {
        blending: match material.alpha_mode {
            AlphaMode::Mask(_) if !is_stroke => Blending::Masked,
            AlphaMode::Blend => Blending::Blended,
            _ => Blending::Opaque,
        },
        detail: match material.alpha_mode {
            _ if is_stroke => Detail::Plain,
            _ if layers != Layers::default() => Detail::Layered,
            AlphaMode::Opaque | AlphaMode::Blend if slots.iter().all(Option::is_none) => Detail::Plain,
            _ => Detail::Textured,
        },
        layers,
        is_mapped: all[1..CORE].iter().any(Option::is_some),
        is_unlit: material.unlit,
        is_double_sided: material.double_sided,
        may_be_solid: material.alpha_mode == AlphaMode::Blend && material.base_color.w >= SOLID_ALPHA,
        stroke_width: material.stroke_width.max(0.0),
    };
    slots.resize(variant.detail.bound_textures(), None);
    (variant, slots)
}

pub struct GpuMaterial {
    pub variant: MaterialVariant,
    /// Set before anything is drawn.
    pub bindings: Option<wgpu::BindGroup>,
    /// Whether it is bound to a placeholder for one of its textures.
    pub has_placeholder: bool,
    uniform: UniformSlot,
    textures: Vec<(Option<u32>, Sampler)>,
}

impl GpuMaterial {
    /// The dynamic offset of its bind group.
    pub fn offset(&self) -> u32 {
        self.uniform.offset()
    }
}

pub struct Materials {
    pub held: Cache<Material, GpuMaterial>,
    pub textures: Textures,
    pub(super) edits: Edits<Material, Arc<Material>>,
    uniforms: MaterialUniforms,
    /// Those that need a new bind group, now or when their textures are uploaded. A key may have been released since.
    unbound: Vec<u32>,
}

impl Materials {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        Self {
            held: Cache::default(),
            textures: Textures::new(gpu),
            edits: Edits::default(),
            uniforms: MaterialUniforms::default(),
            unbound: Vec::new(),
        }
    }

    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        layouts: &Layouts,
        material: &Arc<Material>,
        errors: &mut Vec<SceneError>,
    ) -> u32 {
        if let Some(key) = self.held.share(material) {
            return key;
        }
        let values = self.edits.get(material).unwrap_or(material).clone();
        let (variant, slots) = variant_of(&values, errors);
        let copy = self.create(gpu, layouts, variant, &slots, errors);
        self.uniforms.write(&copy.uniform, &values, &slots);
        let key = self.held.insert(material, copy);
        self.unbound.push(key);
        key
    }

    fn create(
        &mut self,
        gpu: &mut Gpu,
        layouts: &Layouts,
        variant: MaterialVariant,
        slots: &[Option<&TextureSlot>],
        errors: &mut Vec<SceneError>,
    ) -> GpuMaterial {
        let textures = slots.iter().map(|slot| {
            let key = slot.and_then(|slot| self.textures.acquire(gpu, &slot.texture, errors));
            (key, slot.map_or_else(Sampler::default, |slot| slot.sampler))
        });
        let textures = textures.collect();
        let uniform = self.uniforms.allocate(gpu, layouts, !slots.is_empty());
        GpuMaterial { variant, bindings: None, has_placeholder: true, uniform, textures }
    }

    /// Returns the material's key if the batches that use it must be refreshed: its variant or its mask has changed.
    pub(super) fn update(
        &mut self,
        gpu: &mut Gpu,
        layouts: &Layouts,
        material: &Arc<Material>,
        values: &Arc<Material>,
        feedback: &mut Feedback,
    ) -> Option<u32> {
        let current = self.edits.get_or_insert_with(material, || values.clone());
        feedback.replaced_materials.push(std::mem::replace(current, values.clone()));
        let errors = &mut feedback.errors;
        let key = self.held.key_of(material)?;
        let ((variant, slots), old) = (variant_of(values, errors), &self.held[key]);
        let affects_batches = variant != old.variant || variant.blending == Blending::Masked;
        let bound = slots.iter().map(|slot| {
            slot.map_or((None, Sampler::default()), |slot| (self.textures.key_of(&slot.texture), slot.sampler))
        });
        // A texture that is not held yet has no key either.
        let has_same_textures = bound.eq(old.textures.iter().copied())
            && slots.iter().zip(&old.textures).all(|(slot, (key, _))| slot.is_some() == key.is_some());
        if has_same_textures {
            self.held[key].variant = variant;
        } else {
            let new = self.create(gpu, layouts, variant, &slots, errors);
            let old = std::mem::replace(&mut self.held[key], new);
            self.destroy(old);
            self.unbound.push(key);
        }
        self.uniforms.write(&self.held[key].uniform, values, &slots);
        affects_batches.then_some(key)
    }

    /// After a texture's update: rebinds its users if it was replaced, and lists those whose mask may have changed.
    pub(super) fn texture_changed(&mut self, texture: u32, is_replaced: bool, masked: &mut Vec<u32>) {
        let users =
            self.held.iter_mut().filter(|(_, material)| material.textures.iter().any(|(key, _)| *key == Some(texture)));
        for (key, material) in users {
            if is_replaced {
                (material.bindings, material.has_placeholder) = (None, true);
                self.unbound.push(key);
            }
            masked.extend((material.variant.blending == Blending::Masked).then_some(key));
        }
    }

    /// Uploads uniforms and textures, and binds the materials that are new or whose textures have all been uploaded.
    pub(super) fn flush(&mut self, gpu: &mut Gpu, layouts: &Layouts, has_budget: bool, errors: &mut Vec<SceneError>) {
        self.uniforms.flush(gpu);
        self.textures.upload(gpu, has_budget, errors);
        self.unbound.retain(|&key| {
            let Some(material) = self.held.get_mut(key).filter(|material| material.has_placeholder) else {
                return false;
            };
            material.has_placeholder =
                material.textures.iter().filter_map(|(key, _)| *key).any(|key| self.textures.is_uploading(key));
            if material.textures.is_empty() {
                material.bindings = Some(self.uniforms.untextured_bindings(&material.uniform).clone());
            } else if !material.has_placeholder || material.bindings.is_none() {
                let samplers: Vec<_> =
                    material.textures.iter().map(|&(_, sampler)| self.textures.sampler(gpu, sampler)).collect();
                let pairs = material.textures.iter().zip(&samplers);
                let textures = pairs.flat_map(|((key, _), sampler)| {
                    [Binding::Texture(self.textures.view(*key)), Binding::Sampler(sampler)]
                });
                let bindings: Vec<_> =
                    (0..).zip([self.uniforms.binding(&material.uniform)].into_iter().chain(textures)).collect();
                material.bindings = Some(bind_group(&gpu.device, layouts.material(material.variant.detail), &bindings));
            }
            material.has_placeholder
        });
    }

    pub fn release(&mut self, key: u32) {
        if let Some(material) = self.held.release(key) {
            self.destroy(material);
        }
    }

    fn destroy(&mut self, material: GpuMaterial) {
        self.uniforms.free(material.uniform);
        material.textures.into_iter().filter_map(|(key, _)| key).for_each(|texture| self.textures.release(texture));
    }
}
