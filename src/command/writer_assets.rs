//! The writer's commands that update assets in place.

use std::sync::Arc;

use glam::UVec2;

use super::{AssetUpdate, CommandError, Writer};
use crate::asset::{Lods, Material, Mesh, Texture, Vertices};

impl Writer {
    /// Changes how this renderer draws a material. No proxy is rebuilt.
    ///
    /// The `Arc` is the material's identity. The new values hold in every scene of the renderer, for present and future
    /// users of that `Arc`, until it is dropped. The value inside it stays as it was. To change one object alone, give
    /// it an `Arc` of its own.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use proscenium::{asset::*, command::*, glam::Vec3, render::Renderer};
    ///
    /// let mut renderer = Renderer::new(&Default::default())?;
    /// let (writer, lamp) = (renderer.writer(), Arc::new(Material::unlit(Vec3::X)));
    /// let (scene, cube) = (writer.create_scene(), writer.add_mesh(&Mesh::new(shapes::cuboid(Vec3::ONE))?));
    /// let primitive = Primitive::new(cube, &[writer.add_material(lamp.clone())]);
    /// writer.add(scene, &primitive, Transform::IDENTITY)?;
    ///
    /// writer.update_material(&lamp, Material::unlit(Vec3::Y))?;
    /// let image = renderer.read_pixels(&View::new(scene, (1, 1), Transform::from_xyz(0.0, 0.0, 1.0)))?;
    /// assert!(image.rgba[1] > image.rgba[0], "the cube is green");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update_material(&mut self, material: &Arc<Material>, values: Material) -> Result<(), CommandError> {
        self.update_assets([AssetUpdate::material(material, values)?]);
        Ok(())
    }

    /// Replaces a rectangle of a texture with rows of RGBA, from top to bottom. Its mipmaps follow.
    ///
    /// The `Arc` is its identity, as for [a material](Self::update_material). The bytes are moved or shared, and not
    /// copied until they are uploaded. A compressed texture is refused.
    pub fn update_texture(
        &mut self,
        texture: &Arc<Texture>,
        origin: impl Into<UVec2>,
        size: impl Into<UVec2>,
        rgba: impl Into<Arc<Vec<u8>>>,
    ) -> Result<(), CommandError> {
        self.update_assets([AssetUpdate::texture(texture, origin.into(), size.into(), rgba.into())?]);
        Ok(())
    }

    /// Replaces vertex attributes of a mesh. Its indices, skin and morph targets stay, and its bounds follow.
    ///
    /// The `Arc` is its identity, as for [a material](Self::update_material). For another number of vertices, make a
    /// new mesh and use [`set_primitive`](Self::set_primitive).
    pub fn update_mesh(&mut self, mesh: &Arc<Mesh>, vertices: impl Into<Arc<Vertices>>) -> Result<(), CommandError> {
        self.update_assets([AssetUpdate::mesh(mesh, vertices.into())?]);
        Ok(())
    }

    /// Gives levels of detail to a mesh that has none of its own, such as those that `import::LodMaker` has made for it.
    ///
    /// The `Arc` is its identity, as for [a material](Self::update_material). No proxy is rebuilt.
    pub fn update_lods(&mut self, mesh: &Arc<Mesh>, lods: Arc<Lods>) -> Result<(), CommandError> {
        if !mesh.takes(&lods) {
            return Err(CommandError::BadUpdate("the levels of detail are for another mesh"));
        }
        self.update_assets([AssetUpdate::Lods(mesh.clone(), lods)]);
        Ok(())
    }

    pub(crate) fn update_assets(&mut self, updates: impl IntoIterator<Item = AssetUpdate>) {
        self.packet.asset_updates.extend(updates);
    }
}
