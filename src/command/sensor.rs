//! Cameras and lidars that are read many at a time, and what they measure.

use std::{fmt, sync::Arc};

use glam::{DVec3, Quat, UVec2, Vec2, Vec3};

use super::{CommandError, Distortion, Lidar, is_valid_origin};
use crate::asset::Projection;

/// Where a camera or a lidar is, and a camera's lens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensor {
    /// In the world.
    pub position: DVec3,
    /// A camera looks along its -Z, with +Y up.
    pub rotation: Quat,
    /// A camera's lens.
    pub projection: Projection,
    /// The scene is drawn without it, at twice the size, and resampled. Depth stays exact within a triangle, and an edge is
    /// placed to within about half a pixel. The lens must have perspective.
    pub distortion: Option<Distortion>,
    /// The [partition](super::Writer::set_partition) that it sees besides 0.
    pub partition: u32,
}

impl Sensor {
    /// With the default lens.
    pub fn new(position: DVec3, rotation: Quat) -> Self {
        Self { position, rotation, projection: Projection::default(), distortion: None, partition: 0 }
    }

    pub(super) fn check(&self) -> Result<(), CommandError> {
        if !(is_valid_origin(self.position) && self.rotation.is_normalized()) {
            Err(CommandError::BadNumber("sensor's pose"))
        } else if !(self.projection.is_valid() && self.distortion.is_none_or(|distortion| distortion.is_valid())) {
            Err(CommandError::BadNumber("sensor's lens"))
        } else if self.distortion.is_some() && !self.projection.has_perspective() {
            Err(CommandError::BadSensor("an orthographic lens has no distortion"))
        } else {
            Ok(())
        }
    }
}

/// Which fields of [`SensorImages`] are wanted. One that is not costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the fields of `SensorImages`")]
pub struct Outputs {
    pub color: bool,
    pub depth: bool,
    pub id: bool,
    pub class_id: bool,
    pub normal: bool,
    pub flow: bool,
    pub boxes: bool,
}

/// What sensors measured: each one's picture in turn, in rows from top to bottom. An output that was not asked for is empty.
///
/// All but the colour are taken at the pixel's centre, and are zero where nothing is. They see glass, and blended surfaces
/// wherever those are not clear, but not blended particles or surfaces that add or multiply.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SensorImages {
    /// sRGB with straight alpha.
    pub color: Vec<[u8; 4]>,
    /// In metres: along a camera's axis, or along a lidar's ray.
    pub depth: Vec<f32>,
    /// Of the [segmentation](super::Writer::set_segmentation).
    pub id: Vec<u32>,
    /// Of the segmentation.
    pub class_id: Vec<u32>,
    /// In the world, on the side that is seen, and without normal textures.
    pub normal: Vec<Vec3>,
    /// How many pixels, right and down, the point that is seen has moved since the scene's cameras were last read.
    ///
    /// It follows transforms, poses, instances and the time in users' shaders, but not updated vertices or single particles.
    /// A camera's own motion counts if the last read had as many cameras, of the same size: they are paired in order.
    pub flow: Vec<Vec2>,
    /// One for each id but 0 that a camera sees, ordered by camera and id.
    pub boxes: Vec<ObjectBox>,
}

impl fmt::Debug for SensorImages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SensorImages").finish_non_exhaustive()
    }
}

/// Where a camera sees an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectBox {
    /// The camera's index.
    pub camera: u32,
    /// The object's.
    pub id: u32,
    /// The object's.
    pub class_id: u32,
    /// The top left pixel of the box around those that show it.
    pub corner: UVec2,
    /// The box's width and height.
    pub size: UVec2,
    /// How many pixels show it.
    pub area: u32,
    /// Those, as a share of the pixels that would if nothing hid it. What is outside the picture does not count.
    pub visible_fraction: f32,
}

/// One call's sensors.
#[derive(Debug)]
pub(crate) struct SensorRead {
    pub sensors: Vec<Sensor>,
    pub outputs: Outputs,
    /// With none, they are cameras.
    pub lidar: Option<Arc<Lidar>>,
}
