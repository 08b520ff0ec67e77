//! What bare meshes have in place of an object's style and field.

use std::sync::Arc;

use proscenium::{
    asset::{ColorScale, Material, Mesh, Vertices},
    command::CommandError,
    embed,
};

#[derive(Default)]
pub struct MeshStyle {
    pub ghost: Option<f32>,
    pub cut_groups: Option<u8>,
    /// A copy of the mesh, with a value on each vertex.
    pub field_mesh: Option<Arc<Mesh>>,
    /// A value for each member, until they are sent.
    pub unsent_values: Vec<f32>,
    pub field_material: Option<Arc<Material>>,
}

impl MeshStyle {
    pub fn drop_vertex_field(&mut self) {
        if self.field_mesh.take().is_some() {
            self.field_material = None;
        }
    }

    /// Returns whether the proxies need their primitive again. So does the next.
    pub fn set_vertex_field(
        &mut self,
        scene: &mut embed::Scene,
        mesh: &Mesh,
        values: &[f32],
    ) -> Result<bool, CommandError> {
        match &self.field_mesh {
            Some(copy) => scene.update_mesh(copy, Vertices::of_field(values)).map(|()| false),
            None => {
                self.field_mesh = Mesh::new(mesh.data().clone().with_field(values)).ok();
                Ok(true)
            }
        }
    }

    pub fn set_scale(&mut self, scene: &mut embed::Scene, scale: Option<&ColorScale>) -> Result<bool, CommandError> {
        let values = scale.map(|scale| {
            let mut values =
                if self.field_mesh.is_some() { scale.vertex_material() } else { scale.instance_material() };
            values.double_sided = true;
            values
        });
        match (&self.field_material, values) {
            (Some(material), Some(values)) => scene.update_material(material, values).map(|()| false),
            (_, values) => {
                self.field_material = values.map(Arc::new);
                Ok(true)
            }
        }
    }
}
