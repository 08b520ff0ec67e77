use std::sync::Arc;

use super::{
    cache::Cache,
    edits::Edits,
    material_uniform::{MaterialUniforms, UniformSlot, blocks_of},
    material_variant::{MaterialVariant, variant_of},
    texture::Textures,
};
use crate::{
    asset::{Material, Sampler, Shader, Texture, TextureSlot},
    command::{Feedback, SceneError},
    render::{
        gpu::{Binding, Gpu, bind_group},
        shading::{Blending, Layouts},
    },
};

pub struct GpuMaterial {
    pub variant: MaterialVariant,
    /// Set before anything is drawn.
    pub bindings: Option<wgpu::BindGroup>,
    /// Whether it is bound to a placeholder for one of its textures.
    pub has_placeholder: bool,
    /// What it was before its shader was replaced. That is drawn until the new one's pipelines are built.
    pub previous: Option<Box<Self>>,
    /// That of [`Materials`] when its values or its textures last changed.
    pub revision: u64,
    /// Held for the sake of its pipelines, which are freed with it.
    _shader: Option<Arc<Shader>>,
    uniform: UniformSlot,
    textures: Vec<(Option<u32>, Sampler)>,
}

impl GpuMaterial {
    /// The dynamic offset of its bind group.
    pub fn offset(&self) -> u32 {
        self.uniform.offset()
    }

    /// The key of the texture in one of core glTF's slots.
    pub fn texture(&self, slot: usize) -> Option<u32> {
        self.textures.get(slot)?.0
    }
}

pub struct Materials {
    pub held: Cache<Material, GpuMaterial>,
    pub textures: Textures,
    pub(super) edits: Edits<Material, Arc<Material>>,
    uniforms: MaterialUniforms,
    /// Those that need a new bind group, now or when their textures are uploaded. A key may have been released since.
    unbound: Vec<u32>,
    /// Those that have a previous state. A key may have been released since.
    swapping: Vec<u32>,
    /// Advances when any material's values or textures change.
    pub revision: u64,
    /// Advances when anything that a user's shader may read of a material changes.
    pub shader_revision: u64,
    /// Advances when a material that casts a partial shadow changes.
    pub partial_caster_revision: u64,
    /// Raised when a masked material's texture shows a new picture from a viewport or the host.
    pub live_mask_revision: u64,
}

impl Materials {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        Self {
            held: Cache::default(),
            textures: Textures::new(gpu),
            edits: Edits::default(),
            uniforms: MaterialUniforms::default(),
            unbound: Vec::new(),
            swapping: Vec::new(),
            revision: 0,
            shader_revision: 0,
            partial_caster_revision: 0,
            live_mask_revision: 0,
        }
    }

    /// A held material's, as last updated.
    pub fn values(&self, key: u32) -> &Material {
        let material = self.held.asset(key);
        self.edits.get(material).unwrap_or(material)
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
        let (variant, slots) = variant_of(&values, &mut gpu.pipelines.user_shaders, errors);
        let copy = self.create(gpu, layouts, &values, variant, &slots, errors);
        self.uniforms.write(&copy.uniform, &values, &slots);
        let key = self.held.insert(material, copy);
        self.unbound.push(key);
        key
    }

    fn create(
        &mut self,
        gpu: &mut Gpu,
        layouts: &Layouts,
        values: &Material,
        variant: MaterialVariant,
        slots: &[Option<&TextureSlot>],
        errors: &mut Vec<SceneError>,
    ) -> GpuMaterial {
        let textures = slots.iter().map(|slot| {
            let key = slot.and_then(|slot| self.textures.acquire(gpu, &slot.texture, errors));
            (key, slot.map_or_else(Sampler::default, |slot| slot.sampler))
        });
        let textures = textures.collect();
        let uniform = self.uniforms.allocate(gpu, layouts, blocks_of(values, !slots.is_empty()));
        let _shader = values.shader.as_ref().map(|instance| instance.shader().clone());
        self.revision += 1;
        let (bindings, previous, revision) = (None, None, self.revision);
        GpuMaterial { variant, bindings, has_placeholder: true, previous, revision, _shader, uniform, textures }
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
        let ((variant, slots), old) = (variant_of(values, &mut gpu.pipelines.user_shaders, errors), &self.held[key]);
        let (surface, is_swapped) = (variant.surface, variant.surface.shader != old.variant.surface.shader);
        // The shadows that a shader has a part in follow the revision instead, which costs nothing for each instance.
        let affects_batches =
            variant != old.variant || (surface.blending == Blending::Masked && !surface.is_shaped_by_shader());
        self.shader_revision += u64::from(surface.shader.is_some());
        self.partial_caster_revision += u64::from(surface.casts_partial_shadow());
        let bound = slots.iter().map(|slot| {
            slot.map_or((None, Sampler::default()), |slot| (self.textures.key_of(&slot.texture), slot.sampler))
        });
        // A texture that is not held yet has no key either.
        let has_same_textures = bound.eq(old.textures.iter().copied())
            && slots.iter().zip(&old.textures).all(|(slot, (key, _))| slot.is_some() == key.is_some());
        if has_same_textures && !is_swapped && old.uniform.block_count() == blocks_of(values, !slots.is_empty()) {
            self.revision += 1;
            (self.held[key].variant, self.held[key].revision) = (variant, self.revision);
        } else {
            let new = self.create(gpu, layouts, values, variant, &slots, errors);
            let mut old = std::mem::replace(&mut self.held[key], new);
            // One that has a previous state of its own has never been ready.
            if old.previous.is_none() && is_swapped && old.bindings.is_some() && gpu.caps.avoids_hitches {
                self.held[key].previous = Some(old.into());
                self.swapping.push(key);
            } else {
                self.held[key].previous = old.previous.take();
                self.destroy(old);
            }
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
            self.revision += 1;
            material.revision = self.revision;
            self.shader_revision += u64::from(material.variant.surface.shader.is_some());
            self.partial_caster_revision += u64::from(material.variant.surface.casts_partial_shadow());
            if is_replaced {
                (material.bindings, material.has_placeholder) = (None, true);
                self.unbound.push(key);
            }
            masked.extend((material.variant.surface.blending == Blending::Masked).then_some(key));
        }
    }

    /// Uploads uniforms and textures, and binds the materials that are new or whose textures have all been uploaded.
    pub(super) fn flush(&mut self, gpu: &mut Gpu, layouts: &Layouts, has_budget: bool, errors: &mut Vec<SceneError>) {
        self.uniforms.flush(gpu);
        self.textures.upload(gpu, has_budget, errors);
        self.bind(gpu, layouts);
    }

    /// Has a texture show a picture, unless it has this revision of it already.
    pub(super) fn copy_to_texture(
        &mut self,
        gpu: &mut Gpu,
        layouts: &Layouts,
        texture: &Arc<Texture>,
        picture: (&wgpu::TextureView, u64),
        errors: &mut Vec<SceneError>,
    ) {
        if let Some((key, is_replaced)) = self.textures.copy_picture(gpu, texture, picture, errors) {
            self.live_texture_changed(key, is_replaced);
            self.bind(gpu, layouts);
        }
    }

    /// Has a texture show its own texels again, from the next flush on.
    pub(super) fn restore_texture(&mut self, gpu: &mut Gpu, texture: &Arc<Texture>, errors: &mut Vec<SceneError>) {
        if let Some(key) = self.textures.restore(gpu, texture, errors) {
            self.live_texture_changed(key, true);
        }
    }

    fn live_texture_changed(&mut self, texture: u32, is_replaced: bool) {
        let mut masked = Vec::new();
        self.texture_changed(texture, is_replaced, &mut masked);
        self.live_mask_revision += u64::from(!masked.is_empty());
    }

    /// Drops every previous state. Call it after a frame that has drawn with no pipeline missing.
    pub fn finish_swaps(&mut self) {
        while let Some(key) = self.swapping.pop() {
            let previous = self.held.get_mut(key).and_then(|material| material.previous.take());
            previous.into_iter().for_each(|previous| self.destroy(*previous));
        }
    }

    fn bind(&mut self, gpu: &Gpu, layouts: &Layouts) {
        self.unbound.retain(|&key| {
            let Some(material) = self.held.get_mut(key).filter(|material| material.has_placeholder) else {
                return false;
            };
            material.has_placeholder =
                material.textures.iter().filter_map(|(key, _)| *key).any(|key| self.textures.is_uploading(key));
            if material.textures.is_empty() {
                material.bindings = Some(self.uniforms.untextured_bindings(&material.uniform).clone());
            } else if !material.has_placeholder || material.bindings.is_none() {
                self.revision += 1;
                material.revision = self.revision;
                let samplers: Vec<_> =
                    material.textures.iter().map(|&(_, sampler)| self.textures.sampler(gpu, sampler)).collect();
                let pairs = material.textures.iter().zip(&samplers);
                let textures = pairs.flat_map(|((key, _), sampler)| {
                    [Binding::Texture(self.textures.view(*key)), Binding::Sampler(sampler)]
                });
                let bindings: Vec<_> =
                    (0..).zip([self.uniforms.binding(&material.uniform)].into_iter().chain(textures)).collect();
                material.bindings =
                    Some(bind_group(&gpu.device, layouts.material(material.variant.surface.detail), &bindings));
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
        material.previous.into_iter().for_each(|previous| self.destroy(*previous));
        self.uniforms.free(material.uniform);
        material.textures.into_iter().filter_map(|(key, _)| key).for_each(|texture| self.textures.release(texture));
    }
}
