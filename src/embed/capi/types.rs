//! The types of the header, and their conversions. Their comments are written for C.

use glam::{Quat, Vec3, Vec4};

use super::arguments::{Outcome, given};
use crate::{
    asset::Transform,
    command::Handle,
    embed::{ObjectId, PartId},
};

/// A renderer with a scene and its camera. `proscenium_create_scene` makes more on the same device.
pub type ProsceniumRenderer = u64;

/// A loaded file.
pub type ProsceniumModel = u64;

/// A shader of yours, with values for its parameters.
pub type ProsceniumShader = u64;

/// A model, light, line, point cloud, set of labels, emitter or decal in the scene.
pub type ProsceniumObject = u64;

/// A point, a direction or a linear colour.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ProsceniumVec3 {
    x: f32,
    y: f32,
    z: f32,
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumTransform {
    translation: ProsceniumVec3,
    /// A quaternion's X, Y, Z and W.
    rotation: [f32; 4],
    scale: ProsceniumVec3,
}

/// What a pixel shows.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C)]
pub struct ProsceniumHit {
    /// 0 if it shows nothing.
    pub(super) object: ProsceniumObject,
    /// The number of the instance, segment or point; -1 if the object has none.
    pub(super) instance: i64,
    pub(super) position: ProsceniumVec3,
}

/// For `ProsceniumPart::node`.
pub const PROSCENIUM_WHOLE: i32 = -1;

/// A model's node with all below it, or a whole object.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumPart {
    object: ProsceniumObject,
    /// Its index in the model's file, or `PROSCENIUM_WHOLE`.
    node: i32,
}

/// What a pixel shows, down to its node.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumPartHit {
    pub(super) part: ProsceniumPart,
    /// The number of the instance or point; -1 if the part has none.
    pub(super) instance: i64,
    /// In the world. The camera's origin does not count.
    pub(super) position: [f64; 3],
}

impl From<ProsceniumPart> for PartId {
    fn from(ProsceniumPart { object, node }: ProsceniumPart) -> Self {
        Self { object: object_id(object), node: (node != PROSCENIUM_WHOLE).then_some(node as usize) }
    }
}

impl From<PartId> for ProsceniumPart {
    fn from(PartId { object, node }: PartId) -> Self {
        Self { object: packed(object.0), node: node.map_or(PROSCENIUM_WHOLE, |node| node as i32) }
    }
}

pub(super) fn vector(given: ProsceniumVec3) -> Vec3 {
    bytemuck::cast(given)
}

pub(super) fn rotation(numbers: [f32; 4]) -> Outcome<Quat> {
    Ok(Quat::from_vec4(Vec4::from(numbers).try_normalize().ok_or("the rotation is zero, or not finite")?))
}

pub(super) fn placed(transform: Option<&ProsceniumTransform>) -> Outcome<Transform> {
    let &ProsceniumTransform { translation, rotation: turn, scale } = given(transform, "transform")?;
    Ok(Transform { translation: vector(translation), rotation: rotation(turn)?, scale: vector(scale) })
}

/// No handle is 0: its index is stored plus one.
pub(super) fn packed(handle: Handle) -> u64 {
    u64::from(handle.generation) << 32 | u64::from(handle.index + 1)
}

pub(super) fn unpacked(handle: u64) -> Handle {
    Handle { index: (handle as u32).wrapping_sub(1), generation: (handle >> 32) as u32 }
}

pub(super) fn object_id(object: ProsceniumObject) -> ObjectId {
    ObjectId(unpacked(object))
}
