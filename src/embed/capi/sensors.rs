//! The header's types and functions for reading many cameras and lidars at once.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use glam::Vec2;

use super::{
    arguments::{Outcome, given, values},
    context::with,
    types::*,
};
use crate::{
    asset::Projection,
    command::{Distortion, Lidar, ObjectBox, Outputs, SceneError, Segmentation, Sensor, SensorImages},
};

/// Where a camera or a lidar is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumPose {
    /// In the world. The camera's origin does not count.
    position: [f64; 3],
    /// A quaternion's X, Y, Z and W. A camera looks along its -Z, with +Y up.
    rotation: [f32; 4],
    /// The partition that it sees besides 0.
    partition: u32,
}

/// A calibrated camera. Its lens is OpenCV's: in pixels, with (0, 0) at the centre of the top left one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumCamera {
    pose: ProsceniumPose,
    fx: f32,
    fy: f32,
    cx: f32,
    cy: f32,
    /// k1, k2, p1, p2, k3, k4, k5 and k6.
    distortion: [f32; 8],
    /// In metres, and above 0.
    near_plane: f32,
    /// It may be `INFINITY`.
    far_plane: f32,
}

/// Where a camera sees an object.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumBox {
    /// Its index.
    camera: u32,
    id: u32,
    class_id: u32,
    /// The top left pixel of the box around those that show the object.
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    /// How many pixels show it.
    area: u32,
    /// Those, as a share of the pixels that would if nothing hid it.
    visible_fraction: f32,
}

/// Room for what sensors measure: each one's picture in turn, in rows from top to bottom. An output that is null is not
/// worked out. All but the colour are taken at the pixel's centre, and are zero where nothing is.
#[repr(C)]
pub struct ProsceniumImages {
    /// How many pixels or rays each of the next six has room for.
    room: usize,
    /// Four bytes each: sRGB with straight alpha.
    color: *mut u8,
    /// In metres, along a camera's axis or a lidar's ray.
    depth: *mut f32,
    id: *mut u32,
    class_id: *mut u32,
    /// In the world.
    normal: *mut ProsceniumVec3,
    /// Two numbers each: the pixels moved right and down since the scene's cameras were last read.
    flow: *mut f32,
    /// One for each id that a camera sees, ordered by camera and id.
    boxes: *mut ProsceniumBox,
    /// How many boxes there is room for. The rest are left out.
    box_room: usize,
    /// Set to how many there are, which may be more.
    box_count: usize,
}

impl ProsceniumPose {
    fn sensor(&self) -> Outcome<Sensor> {
        Ok(Sensor { partition: self.partition, ..Sensor::new(self.position.into(), rotation(self.rotation)?) })
    }
}

impl ProsceniumCamera {
    fn sensor(&self) -> Outcome<Sensor> {
        let projection = Projection::Pinhole {
            focal_length: Vec2::new(self.fx, self.fy),
            principal_point: Vec2::new(self.cx, self.cy),
            near: self.near_plane,
            far: self.far_plane,
        };
        let distortion = Distortion::from_opencv(&self.distortion).filter(|own| *own != Distortion::default());
        Ok(Sensor { projection, distortion, ..self.pose.sensor()? })
    }
}

impl From<&ObjectBox> for ProsceniumBox {
    fn from(&ObjectBox { camera, id, class_id, corner, size, area, visible_fraction }: &ObjectBox) -> Self {
        let ([x, y], [width, height]) = (corner.into(), size.into());
        Self { camera, id, class_id, x, y, width, height, area, visible_fraction }
    }
}

impl ProsceniumImages {
    fn outputs(&self, sensors: usize, samples_each: u64) -> Outcome<Outputs> {
        let outputs = Outputs {
            color: !self.color.is_null(),
            depth: !self.depth.is_null(),
            id: !self.id.is_null(),
            class_id: !self.class_id.is_null(),
            normal: !self.normal.is_null(),
            flow: !self.flow.is_null(),
            boxes: !self.boxes.is_null(),
        };
        let needed = samples_each.saturating_mul(sensors as u64);
        if (self.room as u64) < needed && (Outputs { boxes: false, ..outputs }) != Outputs::default() {
            return Err(format!("room is {}, and {needed} pixels or rays are measured", self.room).into());
        }
        Ok(outputs)
    }

    /// # Safety
    /// The pointers have the room that the value says, and the images are of its [`outputs`](Self::outputs).
    unsafe fn fill(&mut self, images: &SensorImages) {
        let boxes: Vec<_> = images.boxes.iter().take(self.box_room).map(ProsceniumBox::from).collect();
        self.box_count = images.boxes.len();
        // SAFETY: the caller's promise. An output whose pointer is null is empty.
        unsafe {
            copy(&images.color, self.color.cast());
            copy(&images.depth, self.depth);
            copy(&images.id, self.id);
            copy(&images.class_id, self.class_id);
            copy(&images.normal, self.normal.cast());
            copy(&images.flow, self.flow.cast());
            copy(&boxes, self.boxes);
        }
    }
}

/// # Safety
/// There is room for the values, if there are any.
unsafe fn copy<T: Copy>(values: &[T], to: *mut T) {
    if !values.is_empty() {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }
}

/// Sets the id and the class that sensors report of an object.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_segmentation(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    id: u32,
    class_id: u32,
) -> bool {
    with(renderer, |context| {
        Ok(context.stage.scene.set_segmentation(object_id(object), Segmentation { id, class_id })?)
    })
}

/// Moves an object or a light to a partition. All cameras see partition 0, and only those that name it see another. So one
/// scene holds many copies of an environment in one place.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_partition(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    partition: u32,
) -> bool {
    with(renderer, |context| Ok(context.stage.scene.set_partition(object_id(object), partition)?))
}

/// Draws the scene as it stands from `count` cameras, in one submission, and waits for their pictures. Each has the
/// renderer's size and its view's settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_read_cameras(
    renderer: ProsceniumRenderer,
    cameras: *const ProsceniumCamera,
    count: usize,
    images: Option<&mut ProsceniumImages>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (cameras, images) = (unsafe { values(cameras, count, "cameras") }?, given(images, "images")?);
        let sensors = cameras.iter().map(ProsceniumCamera::sensor).collect::<Outcome<Vec<_>>>()?;
        let outputs = images.outputs(count, context.stage.view.size.as_u64vec2().element_product())?;
        context.update(0.0)?;
        // The tools are painted for the renderer's own camera.
        context.stage.view.overlay = None;
        let request = context.renderer.writer().read_cameras(&context.stage.view, &sensors, outputs)?;
        let measured = context.renderer.wait_for(request)?;
        let costs_boxes = |error: &SceneError| matches!(error, SceneError::NoBoxes | SceneError::BufferLimit { .. });
        if let Some(error) = context.renderer.take_errors().into_iter().find(costs_boxes).filter(|_| outputs.boxes) {
            return Err(error.into());
        }
        // SAFETY: the caller's promise, and the room was checked.
        unsafe { images.fill(&measured) };
        Ok(())
    })
}

/// Measures `ray_count` rays from each of `count` poses, and waits for their ranges, ids and normals. The directions are
/// in the lidar's space. An edge is placed to within half the `resolution`, which is in radians.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_scan(
    renderer: ProsceniumRenderer,
    directions: *const ProsceniumVec3,
    ray_count: usize,
    min_range: f32,
    max_range: f32,
    resolution: f32,
    poses: *const ProsceniumPose,
    count: usize,
    images: Option<&mut ProsceniumImages>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (directions, poses) =
            unsafe { (values(directions, ray_count, "directions")?, values(poses, count, "poses")?) };
        let lidar = Lidar::new(bytemuck::pod_collect_to_vec(directions), min_range..max_range, resolution)?;
        let sensors = poses.iter().map(ProsceniumPose::sensor).collect::<Outcome<Vec<_>>>()?;
        let images = given(images, "images")?;
        let outputs = images.outputs(count, ray_count as u64)?;
        context.update(0.0)?;
        let request = context.renderer.writer().scan(&context.stage.view, &lidar, &sensors, outputs)?;
        let measured = context.renderer.wait_for(request)?;
        // SAFETY: the caller's promise, and the room was checked.
        unsafe { images.fill(&measured) };
        Ok(())
    })
}
