//! Updating assets in place. The updates go out with the scene's next `update`.

use std::sync::Arc;

use glam::UVec2;

use super::Scene;
#[cfg(doc)]
use crate::command::Writer;
use crate::{
    asset::{Material, Mesh, Texture, Vertices},
    command::{AssetUpdate, CommandError},
};

impl Scene {
    /// Changes how a material is drawn, in every scene of the renderer: see [`Writer::update_material`].
    pub fn update_material(&mut self, material: &Arc<Material>, values: Material) -> Result<(), CommandError> {
        AssetUpdate::material(material, values).map(|update| self.asset_updates.push(update))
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
            .map(|update| self.asset_updates.push(update))
    }

    /// Replaces vertex attributes of a mesh: see [`Writer::update_mesh`].
    /// [`bounds`](Self::bounds) still measures the mesh as it was made.
    pub fn update_mesh(&mut self, mesh: &Arc<Mesh>, vertices: impl Into<Arc<Vertices>>) -> Result<(), CommandError> {
        AssetUpdate::mesh(mesh, vertices.into()).map(|update| self.asset_updates.push(update))
    }
}
