//! What the C API has changed of its materials, and its shaders. C sets one thing at a time, and the renderer takes a
//! material's values whole.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::{
    asset::{Material, ShaderInstance},
    command::{CommandError, Handle, HandleTable},
    embed::Scene,
};

struct Edited {
    material: Weak<Material>,
    values: Material,
    shader: Option<Handle>,
}

#[derive(Default)]
pub(super) struct Materials {
    pub shaders: HandleTable<ShaderInstance>,
    /// By their address.
    edited: FxHashMap<usize, Edited>,
}

impl Materials {
    pub fn values(&self, material: &Arc<Material>) -> Material {
        self.edited.get(&Arc::as_ptr(material).addr()).map_or(&**material, |edited| &edited.values).clone()
    }

    pub fn update(
        &mut self,
        scene: &mut Scene,
        material: &Arc<Material>,
        values: Material,
    ) -> Result<(), CommandError> {
        scene.update_material(material, values.clone())?;
        let address = Arc::as_ptr(material).addr();
        let shader = self.edited.get(&address).and_then(|edited| edited.shader);
        self.edited.insert(address, Edited { material: Arc::downgrade(material), values, shader });
        Ok(())
    }

    pub fn set_shader(
        &mut self,
        scene: &mut Scene,
        material: &Arc<Material>,
        shader: Option<Handle>,
    ) -> Result<(), CommandError> {
        let instance = shader.and_then(|shader| self.shaders.get(shader)).cloned();
        self.update(scene, material, Material { shader: instance, ..self.values(material) })?;
        self.edited.entry(Arc::as_ptr(material).addr()).and_modify(|edited| edited.shader = shader);
        Ok(())
    }

    /// Sends a shader that has changed to the materials that use it.
    pub fn follow_shader(&mut self, scene: &mut Scene, shader: Handle) -> Result<(), CommandError> {
        let users = self.edited.values().filter(|edited| edited.shader == Some(shader));
        let users: Vec<_> = users.filter_map(|edited| edited.material.upgrade()).collect();
        users.iter().try_for_each(|material| self.set_shader(scene, material, Some(shader)))
    }

    pub fn free_unused(&mut self) {
        self.edited.retain(|_, edited| edited.material.strong_count() > 0);
    }
}
