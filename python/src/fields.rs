//! The calls of a scene for scalar fields and their legend.

use proscenium::{
    asset::{ColorMap, ColorScale},
    embed::Legend,
};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, rows},
    contents::Selection,
    errors::value_error,
    group::Members,
    scene::Scene,
};

/// A colour map's name, and a range.
type ScaleValues = (String, [f32; 2]);

fn scale_of((name, range): ScaleValues) -> PyResult<ColorScale> {
    let names = || ColorMap::ALL.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = ColorMap::ALL.iter().find(|(own, _)| *own == name).map(|&(_, map)| ColorScale::new(map, range));
    found.ok_or_else(|| value_error(format_args!("colormap must be one of {}, not {name:?}", names())))
}

#[pymethods]
impl Scene {
    /// Colours a whole group by a cloud's field, by values for its members or its vertices, or by the last ones. With no
    /// scale, it has its own colours again.
    fn color_by(
        &self,
        py: Python<'_>,
        members: Selection,
        field: Option<&str>,
        values: Option<Array<'_, f32>>,
        scale: Option<ScaleValues>,
    ) -> PyResult<()> {
        let (scale, values) = (scale.map(scale_of).transpose()?, values.as_ref().map(rows::<_, f32>).transpose()?);
        let is_per_member = values.is_some_and(|values| values.len() == members.2);
        let are_objects = self.with(py, |stage| {
            let (group, scene) = stage.edit(members.0)?;
            let Members::Meshes { mesh, style, is_restyled, .. } = &mut group.members else { return Ok(true) };
            match values {
                Some(values) if is_per_member => {
                    *is_restyled |= style.field_mesh.take().is_some();
                    style.unsent_values = values.into();
                }
                Some(values) => *is_restyled |= style.set_vertex_field(scene, mesh, values).map_err(value_error)?,
                None => {}
            }
            *is_restyled |= style.set_scale(scene, scale.as_ref()).map_err(value_error)?;
            Ok(false)
        })?;
        if !are_objects {
            return Ok(());
        }
        self.edit_objects(py, members, |scene, object, index| {
            if let Ok(mut style) = scene.point_cloud(object).map(|cloud| cloud.style.clone()) {
                style.field = field.map(Into::into).zip(scale.clone());
                return scene.set_point_style(object, &style);
            }
            let own = values.map(|values| if is_per_member { &values[index..=index] } else { values });
            own.map_or(Ok(()), |own| scene.set_field(object, own))?;
            scene.color_by(object, scale.as_ref())
        })
    }

    /// With its title and its offset.
    fn set_legend(&self, py: Python<'_>, legend: Option<(String, ScaleValues, f64)>) -> PyResult<()> {
        let legend = legend.map(|(title, scale, offset)| {
            let mut legend = Legend::new(title, &scale_of(scale)?);
            legend.offset = offset;
            PyResult::Ok(legend)
        });
        let legend = legend.transpose()?;
        self.with(py, |stage| {
            stage.key.legend = legend;
            Ok(())
        })
    }
}
