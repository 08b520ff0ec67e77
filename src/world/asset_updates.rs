//! Updating assets in place. The updates go out with the next `send_render_updates`.

use std::sync::Arc;

use glam::UVec2;

use super::World;
#[cfg(doc)]
use crate::command::Writer;
use crate::{
    asset::{Material, Mesh, Texture, Vertices},
    command::{AssetUpdate, CommandError},
};

impl World {
    /// Changes how a material is drawn, in every scene of the renderer: see [`Writer::update_material`].
    /// If it is a component's material that clips animate, they go on from the new values.
    pub fn update_material(&mut self, material: &Arc<Material>, values: Material) -> Result<(), CommandError> {
        let update = AssetUpdate::material(material, values)?;
        if let AssetUpdate::Material(_, values) = &update {
            let mut all = self.posing.controls.iter_mut();
            let animator =
                all.find_map(|(&animator, (controls, _))| controls.adopt(material, values).then_some(animator));
            animator.into_iter().for_each(|animator| self.note_reposed(animator));
        }
        self.queue_asset_update(update);
        Ok(())
    }

    /// Replaces a rectangle of a texture: see [`Writer::update_texture`].
    pub fn update_texture(
        &mut self,
        texture: &Arc<Texture>,
        origin: impl Into<UVec2>,
        size: impl Into<UVec2>,
        rgba: impl Into<Arc<Vec<u8>>>,
    ) -> Result<(), CommandError> {
        AssetUpdate::texture(texture, origin.into(), size.into(), rgba.into())
            .map(|update| self.queue_asset_update(update))
    }

    /// Replaces vertex attributes of a mesh: see [`Writer::update_mesh`]. Colliders keep their shapes.
    pub fn update_mesh(&mut self, mesh: &Arc<Mesh>, vertices: impl Into<Arc<Vertices>>) -> Result<(), CommandError> {
        AssetUpdate::mesh(mesh, vertices.into()).map(|update| self.queue_asset_update(update))
    }

    fn queue_asset_update(&mut self, update: AssetUpdate) {
        if let Some(link) = &mut self.scene {
            link.asset_updates.push(update);
        }
    }
}
