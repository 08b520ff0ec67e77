//! The calls of a scene for a model's parts, and for cuts.

use proscenium::{
    command::{Cut, CutShape},
    embed::{self, ObjectError, ObjectId, PartId},
    glam::{DAffine3, DMat4, Quat, Vec3},
};
use pyo3::prelude::*;

use crate::{assets::Material, contents::Selection, group::Members, scene::Scene};

/// `proscenium/parts.py` has its twin.
#[derive(FromPyObject)]
struct Style<'py> {
    visible: bool,
    color: [f32; 4],
    native_material: Option<PyRef<'py, Material>>,
    ghost: Option<f32>,
    cut_groups: Option<u8>,
}

/// `proscenium/cuts.py` has its twin.
#[derive(FromPyObject)]
struct CutValues {
    shape: String,
    position: [f64; 3],
    rotation: [f32; 4],
    size: [f32; 3],
    capped: bool,
    groups: u8,
}

pub fn part_of(scene: &embed::Scene, object: ObjectId, node: Option<usize>) -> Result<PartId, ObjectError> {
    node.map_or(Ok(object.into()), |node| scene.parts(object)?.nth(node).ok_or(ObjectError::Gone))
}

#[pymethods]
impl Scene {
    /// With no node, it is for the whole. Bare meshes take only the ghost and the groups.
    fn set_style(&self, py: Python<'_>, members: Selection, node: Option<usize>, new: Style<'_>) -> PyResult<()> {
        let are_objects = self.with(py, |stage| {
            let Members::Meshes { style, is_restyled, .. } = &mut stage.edit(members.0)?.0.members else {
                return Ok(true);
            };
            (style.ghost, style.cut_groups, *is_restyled) = (new.ghost, new.cut_groups, true);
            Ok(false)
        })?;
        if !are_objects {
            return Ok(());
        }
        self.edit_objects(py, members, |scene, object, _| {
            scene.edit_style(part_of(scene, object, node)?, |style| {
                (style.is_hidden, style.tint, style.ghost, style.cut_groups) =
                    (!new.visible, new.color.into(), new.ghost, new.cut_groups);
                style.material = new.native_material.as_ref().map(|material| material.identity.clone());
            })
        })
    }

    /// By a transform of the world, given by rows.
    fn move_part(&self, py: Python<'_>, members: Selection, node: usize, step: [f64; 16]) -> PyResult<()> {
        let step = DAffine3::from_mat4(DMat4::from_cols_array(&step).transpose());
        self.edit_objects(py, members, |scene, object, _| scene.move_part(part_of(scene, object, Some(node))?, step))
    }

    fn explode(&self, py: Python<'_>, members: Selection, amount: f32) -> PyResult<()> {
        self.edit_objects(py, members, |scene, object, _| scene.explode(object, amount))
    }

    fn set_cuts(&self, py: Python<'_>, cuts: Vec<CutValues>) -> PyResult<()> {
        let cut_of = |given: &CutValues| {
            let shape = match &*given.shape {
                "box" => CutShape::Box(Vec3::from(given.size)),
                "hole" => CutShape::Hole(Vec3::from(given.size)),
                _ => CutShape::Plane,
            };
            let mut cut = Cut::new(shape, given.position.into());
            (cut.rotation, cut.is_capped, cut.groups) = (Quat::from_array(given.rotation), given.capped, given.groups);
            cut
        };
        self.with(py, |stage| {
            stage.view.cuts = cuts.iter().map(cut_of).collect();
            Ok(())
        })
    }
}
