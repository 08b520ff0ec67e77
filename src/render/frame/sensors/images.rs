//! From a read-back to the answer, on the game thread.

use glam::{Vec2, Vec3};

use crate::{
    command::{ObjectBox, SensorImages, SensorRead},
    render::{gpu::Readback, shading::Channel, view::SeenObject},
};

/// The streams of the read-back that follow the channels'.
pub const COLOR_STREAM: usize = Channel::ALL.len();
pub const OBJECT_STREAM: usize = COLOR_STREAM + 1;

pub fn sensor_images(read: &SensorRead, readback: &Readback) -> Result<SensorImages, wgpu::MapRangeError> {
    let decode_normals = |normals: &mut Vec<_>, row: &[u32]| normals.extend(row.iter().copied().map(decode_normal));
    let list_boxes = |boxes: &mut Vec<_>, objects: &[SeenObject]| boxes.extend(objects.iter().filter_map(box_of));
    let mut images = SensorImages {
        color: readback.stream(COLOR_STREAM)?,
        depth: readback.stream(Channel::Depth as usize)?,
        id: readback.stream(Channel::Id as usize)?,
        class_id: readback.stream(Channel::Class as usize)?,
        normal: readback.convert(Channel::Normal as usize, decode_normals)?,
        flow: readback.stream(Channel::Flow as usize)?,
        boxes: readback.convert(OBJECT_STREAM, list_boxes)?,
    };
    if let Some(lidar) = &read.lidar {
        let (rays, pixels) = (lidar.rays.len(), lidar.picture_size().element_product() as usize);
        trim(&mut images.depth, rays, pixels);
        trim(&mut images.id, rays, pixels);
        trim(&mut images.class_id, rays, pixels);
        trim(&mut images.normal, rays, pixels);
    }
    Ok(images)
}

/// Keeps the first `kept` of each `stride` values.
fn trim<T: Copy>(values: &mut Vec<T>, kept: usize, stride: usize) {
    let count = values.len() / stride;
    (1..count).for_each(|index| values.copy_within(index * stride..index * stride + kept, index * kept));
    values.truncate(count * kept);
}

/// Twin of `encode_normal` in `shaders/sensors/channels.wgsl`.
#[inline]
fn decode_normal(packed: u32) -> Vec3 {
    let flat = (Vec2::new((packed & 0xffff) as f32, (packed >> 16) as f32) - 32768.0) / 32767.0;
    let z = 1.0 - flat.abs().element_sum();
    let normal = (flat - Vec2::splat((-z).max(0.0)).copysign(flat)).extend(z).normalize();
    if packed == 0 { Vec3::ZERO } else { normal }
}

fn box_of(object: &SeenObject) -> Option<ObjectBox> {
    (object.area > 0).then(|| ObjectBox {
        camera: object.sensor,
        id: object.segmentation.id,
        class_id: object.segmentation.class_id,
        corner: object.start,
        size: object.end - object.start,
        area: object.area,
        visible_fraction: object.unhidden as f32 / object.covered.max(1) as f32,
    })
}
