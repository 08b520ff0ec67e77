//! Cameras and lidars on their way in, and their arrays on the way out.

use std::sync::{Arc, Mutex};

use proscenium::{
    asset::Projection,
    command::{self, Distortion, ObjectBox, Outputs, Request, Sensor, SensorImages},
    glam::{DQuat, DVec3, Vec2},
};
use pyo3::{prelude::*, types::PyDict};

use crate::{
    arrays::{Array, new_array, rows},
    errors::value_error,
};

/// One row of the table that `proscenium/camera.py` makes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SensorRow {
    position: [f64; 3],
    rotation: [f64; 4],
    partition: f64,
    focal_length: [f64; 2],
    principal_point: [f64; 2],
    near: f64,
    far: f64,
    /// Above 0, the lens is orthographic.
    height: f64,
    distortion: [f64; 8],
}

impl SensorRow {
    pub fn lidar(&self) -> Sensor {
        let mut sensor = Sensor::new(DVec3::from(self.position), DQuat::from_array(self.rotation).as_quat());
        sensor.partition = self.partition as u32;
        sensor
    }

    pub fn camera(&self) -> Sensor {
        // From OpenCV's axes to those of a camera that looks along its -Z.
        const HALF_TURN_ABOUT_X: DQuat = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        let (mut sensor, near, far) = (self.lidar(), self.near as f32, self.far as f32);
        let [focal_length, principal_point] =
            [self.focal_length, self.principal_point].map(|[x, y]| Vec2::new(x as f32, y as f32));
        sensor.rotation = (DQuat::from_array(self.rotation) * HALF_TURN_ABOUT_X).as_quat();
        sensor.projection = if self.height > 0.0 {
            Projection::Orthographic { height: self.height as f32, near, far }
        } else {
            Projection::Pinhole { focal_length, principal_point, near, far }
        };
        if self.distortion != [0.0; 8] {
            sensor.distortion = Distortion::from_opencv(&self.distortion.map(|coefficient| coefficient as f32));
        }
        sensor
    }
}

pub fn outputs_named(names: &[String]) -> Outputs {
    let (mut outputs, has) = (Outputs::default(), |wanted: &str| names.iter().any(|name| name == wanted));
    (outputs.color, outputs.depth, outputs.id, outputs.class_id) =
        (has("color"), has("depth"), has("id"), has("class_id"));
    (outputs.normal, outputs.flow, outputs.boxes) = (has("normal"), has("flow"), has("boxes"));
    outputs
}

/// Flat arrays, by name.
pub fn arrays_of(py: Python<'_>, images: SensorImages) -> PyResult<Bound<'_, PyDict>> {
    let arrays = PyDict::new(py);
    arrays.set_item("color", new_array::<_, u8>(py, images.color))?;
    arrays.set_item("depth", new_array::<_, f32>(py, images.depth))?;
    arrays.set_item("id", new_array::<_, u32>(py, images.id))?;
    arrays.set_item("class_id", new_array::<_, u32>(py, images.class_id))?;
    arrays.set_item("normal", new_array::<_, f32>(py, images.normal))?;
    arrays.set_item("flow", new_array::<_, f32>(py, images.flow))?;
    arrays.set_item("boxes", new_array::<_, u32>(py, images.boxes.iter().map(box_row).collect()))?;
    Ok(arrays)
}

/// Twin of `BOX` in `proscenium/outputs.py`.
fn box_row(&ObjectBox { camera, id, class_id, corner, size, area, visible_fraction, .. }: &ObjectBox) -> [u32; 9] {
    [camera, id, class_id, corner.x, corner.y, size.x, size.y, area, visible_fraction.to_bits()]
}

#[pyclass(frozen)]
pub struct Lidar(pub Arc<command::Lidar>);

#[pymethods]
impl Lidar {
    #[new]
    fn new(directions: Array<'_, f32>, near: f32, far: f32, resolution: f32) -> PyResult<Self> {
        command::Lidar::new(rows(&directions)?.into(), near..far, resolution).map(Self).map_err(value_error)
    }
}

/// A read that has been sent, until it is collected.
#[pyclass(frozen)]
pub struct Pending(pub Mutex<Option<Request<SensorImages>>>);
