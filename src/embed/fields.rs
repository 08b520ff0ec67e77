//! Scalar fields on the objects of a [`Scene`].

use std::sync::Arc;

use super::{ObjectError, ObjectId, Scene, piece::Piece};
use crate::{
    asset::{ColorScale, Material, Mesh, Vertices},
    command::{AssetUpdate, instance_field},
};

impl Scene {
    /// Gives an object a value for each instance, or else for each vertex, through all its meshes in turn. One value is for the
    /// whole object. [`color_by`](Self::color_by) shows them.
    ///
    /// For values on vertices the object gets its own copy of its meshes, once. Later values are updated in place.
    pub fn set_field(&mut self, id: ObjectId, values: &[f32]) -> Result<(), ObjectError> {
        let object = self.edit(id)?;
        let instances = object.pieces.iter().filter_map(Piece::instance_count).max();
        let instances = instances.ok_or(ObjectError::WrongKind("a mesh or a model"))?;
        let parts = object.pieces.iter().filter_map(|piece| piece.content.mesh());
        let vertices = parts.map(|part| part.mesh.data().positions.len()).sum();
        let is_on_vertices = values.len() != instances;
        if is_on_vertices && values.len() != vertices {
            return Err(ObjectError::FieldLength { given: values.len(), vertices, instances });
        }
        let (had_vertex_field, mut rest) = (std::mem::replace(&mut object.has_vertex_field, is_on_vertices), values);
        let mut updates = Vec::new();
        for piece in object.pieces.iter_mut().filter(|_| is_on_vertices) {
            let Some(part) = piece.content.mesh_mut() else { continue };
            let own = rest.split_off(..part.mesh.data().positions.len()).unwrap_or_default();
            if had_vertex_field {
                updates.extend(AssetUpdate::mesh(&part.mesh, Vertices::of_field(own).into()));
            } else {
                part.mesh = Mesh::new(part.mesh.data().clone().with_field(own)).expect("it is valid without the field");
                piece.is_restyled = true;
            }
        }
        let scale = object.color_scale.clone().filter(|_| had_vertex_field != is_on_vertices);
        self.asset_updates.append(&mut updates);
        if !is_on_vertices {
            self.set_instance_data(id, 0, &instance_field(values))?;
        }
        scale.map_or(Ok(()), |scale| self.color_by(id, Some(&scale)))
    }

    /// Colours an object by its [field](Self::set_field), or with `None`, by its own materials again. A new range uploads no
    /// vertex. A cloud's scale is in its [style](Self::set_point_style).
    pub fn color_by(&mut self, id: ObjectId, scale: Option<&ColorScale>) -> Result<(), ObjectError> {
        let object = self.edit(id)?;
        object.color_scale = scale.cloned();
        let values = scale.map(|scale| {
            let material = if object.has_vertex_field { scale.vertex_material() } else { scale.instance_material() };
            Material { double_sided: true, ..material }
        });
        match (object.field_material.clone(), values) {
            (Some(material), Some(values)) => self.asset_updates.extend(AssetUpdate::material(&material, values)),
            (_, values) => (object.field_material, object.has_new_styles) = (values.map(Arc::new), true),
        }
        Ok(())
    }
}
