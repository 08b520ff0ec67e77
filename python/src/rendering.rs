//! The calls of a scene that measure it.

use std::sync::PoisonError;

use proscenium::{
    asset::Transform,
    command::{Lighting, Sensor, View},
};
use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyDict};

use crate::{
    arrays::{Array, NewArray, new_array, rows},
    errors::{render_error, value_error},
    extents::{shadow_range, union},
    readings::{Lidar, Pending, SensorRow, arrays_of, outputs_named},
    scene::Scene,
    stage::Stage,
    tools::Tools,
};

/// The scene's look, with its shadows fitted to these cameras. Call it after the changes are sent.
fn view_for(stage: &mut Stage, cameras: &[Sensor], size: (u32, u32)) -> View {
    let mut view = stage.view.clone();
    view.size = size.into();
    // Shadow maps need little more detail than the picture has.
    view.shadow_detail *= (view.size.max_element() as f32 / 1024.0).clamp(0.125, 1.0);
    if view.shadows && stage.has_sun_shadows && view.shadow_range.is_none() {
        view.shadow_range = stage.extent().map(|all| shadow_range(all, cameras.iter().map(|camera| camera.position)));
    }
    view
}

/// The same from one camera, without its distortion.
pub fn view_from(stage: &mut Stage, sensor: &Sensor, size: (u32, u32)) -> View {
    let mut view = view_for(stage, std::slice::from_ref(sensor), size);
    (view.origin, view.world_from_view) = (sensor.position, Transform::IDENTITY.with_rotation(sensor.rotation).into());
    (view.projection, view.partition) = (sensor.projection, sensor.partition);
    // A read waits for all its samples, which would stall a window.
    view.lighting = Lighting::Direct;
    view
}

#[pymethods]
impl Scene {
    /// Around all that a camera of this partition could see; `None` if that is nothing.
    fn bounds(&self, py: Python<'_>, partition: u32) -> PyResult<Option<[[f64; 3]; 2]>> {
        self.without_gil(py, |stage| {
            stage.catch_up()?;
            let boxes = stage.groups.values().flat_map(|group| group.boxes(&stage.scene, &stage.mesh_bounds));
            let seen = boxes.filter(|(own, _)| [0, partition].contains(own)).map(|(_, corners)| corners);
            Ok(union(seen).map(|corners| corners.map(Into::into)))
        })
    }

    /// Sends all changes with a read of these cameras, or of a lidar at these places.
    fn start(
        &self,
        py: Python<'_>,
        table: Array<'_, f64>,
        size: (u32, u32),
        outputs: Vec<String>,
        lidar: Option<&Lidar>,
    ) -> PyResult<Pending> {
        let sensor = if lidar.is_some() { SensorRow::lidar } else { SensorRow::camera };
        let (sensors, outputs): (Vec<_>, _) = (rows(&table)?.iter().map(sensor).collect(), outputs_named(&outputs));
        self.without_gil(py, |stage| {
            stage.send()?;
            let mut view = view_for(stage, &sensors, size);
            if lidar.is_none() {
                stage.key.paint(&mut view);
            }
            let writer = stage.renderer.writer();
            let request = match lidar {
                Some(lidar) => writer.scan(&view, &lidar.0, &sensors, outputs),
                None => writer.read_cameras(&view, &sensors, outputs),
            };
            let request = request.map_err(value_error)?;
            stage.renderer.end_frame().map_err(render_error)?;
            Ok(Pending(Some(request).into()))
        })
    }

    /// Its arrays, and all that the renderer has had to skip.
    fn collect<'py>(&self, py: Python<'py>, pending: &Pending) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        let request = pending.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        let request = request.ok_or_else(|| PyRuntimeError::new_err("the render has failed"))?;
        let (images, skipped) = self.without_gil(py, |stage| {
            Ok((stage.renderer.collect(request).map_err(render_error)?, stage.renderer.take_errors()))
        })?;
        Ok((arrays_of(py, images)?, skipped.iter().map(ToString::to_string).collect()))
    }

    /// One camera's colours, for a window. Unlike a read of cameras, it does not count as a render for flow.
    fn picture<'py>(
        &self,
        py: Python<'py>,
        table: Array<'py, f64>,
        size: (u32, u32),
        tools: Option<&Tools>,
    ) -> PyResult<NewArray<'py, u8>> {
        let sensor = rows::<_, SensorRow>(&table)?[0].camera();
        let image = self.without_gil(py, |stage| {
            stage.send()?;
            let mut view = view_from(stage, &sensor, size);
            match tools {
                Some(tools) => tools.state().paint(stage, &mut view),
                None => stage.key.paint(&mut view),
            }
            stage.renderer.read_pixels(&view).map_err(render_error)
        })?;
        Ok(new_array(py, image.rgba))
    }
}
