//! The calls of a scene for point clouds.

use proscenium::{
    asset::{PointCloud, PointData, Points, Transform},
    glam::DVec3,
};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, Settings, apply, copied, rows},
    contents::Selection,
    errors::value_error,
    group::Members,
    scene::Scene,
};

/// A name, a range, and what that is measured from.
type FieldRange = (String, [f32; 2], f64);

#[pymethods]
impl Scene {
    fn add_point_cloud(&self, py: Python<'_>) -> PyResult<u32> {
        self.add_object(py, |scene| scene.add_point_cloud(PointCloud::default(), Transform::IDENTITY))
    }

    fn append_points(
        &self,
        py: Python<'_>,
        members: Selection,
        positions: Array<'_, f64>,
        colors: Option<Array<'_, u8>>,
        fields: Vec<(String, Array<'_, f32>)>,
    ) -> PyResult<()> {
        let mut data = self.with(py, |stage| {
            let (group, scene) = stage.edit(members.0)?;
            let is_empty = scene.point_cloud(group.objects()[0]).map_err(value_error)?.bounds().is_empty();
            Ok(PointData::new(group.localize(rows(&positions)?, is_empty)))
        })?;
        data.colors = copied(colors)?;
        data.fields =
            fields.into_iter().map(|(name, values)| Ok((name, copied(Some(values))?))).collect::<PyResult<_>>()?;
        let points = py.detach(|| Points::new(&data)).map_err(value_error)?;
        self.edit_objects(py, members, |scene, object, _| scene.append_points(object, points.clone()))
    }

    fn style_points(&self, py: Python<'_>, members: Selection, settings: Settings) -> PyResult<()> {
        let mut styles = Vec::new();
        self.edit_objects(py, members, |scene, object, _| {
            scene.point_cloud(object).map(|cloud| styles.push(cloud.style.clone()))
        })?;
        styles.iter_mut().try_for_each(|style| apply(style, &settings))?;
        self.edit_objects(py, members, |scene, object, index| scene.set_point_style(object, &styles[index]))
    }

    /// Each field of the first member's cloud, with its range. `None` if it has no cloud.
    fn point_fields(&self, py: Python<'_>, members: Selection) -> PyResult<Option<Vec<FieldRange>>> {
        let (group, start, _) = members;
        self.with(py, |stage| {
            let cloud =
                stage.group(group)?.objects().get(start).and_then(|&object| stage.scene.point_cloud(object).ok());
            let origin =
                if let Members::Objects(_, origin) = stage.group(group)?.members { origin } else { DVec3::ZERO };
            let offset_of =
                |name: &str| ["x", "y", "z"].iter().position(|axis| *axis == name).map_or(0.0, |axis| origin[axis]);
            Ok(cloud.map(|cloud| {
                let names: std::collections::BTreeSet<_> =
                    cloud.pieces.iter().flat_map(|piece| piece.fields()).map(|(name, _)| name).collect();
                names
                    .into_iter()
                    .filter_map(|name| Some((name.to_owned(), cloud.range_of(name)?, offset_of(name))))
                    .collect()
            }))
        })
    }
}
