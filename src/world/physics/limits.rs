//! The range in which parry's single precision holds. Past it, its algorithms can panic.

use rapier3d::math::Pose;

use crate::asset::Transform;

/// How far a shape may reach from its own origin, and how far from the world's it may stand, in metres.
pub(in crate::world) const MOST_REACH: f32 = 5e5;
const MOST_DISTANCE: f32 = 1e7;

pub(in crate::world) const TOO_LARGE: &str = "its shape reaches more than 500 km from its origin";
const OUT_OF_RANGE: &str = "its transform is not finite, or is more than 10,000 km from the world's origin";

pub(in crate::world) fn is_in_range(point: glam::Vec3) -> bool {
    point.is_finite() && point.abs().max_element() <= MOST_DISTANCE
}

/// A transform without its scale, or the reason for refusing it.
pub(in crate::world) fn pose_of(Transform { translation, rotation, scale }: Transform) -> Result<Pose, &'static str> {
    // A unit quaternion keeps its bits, so that a pose that has not changed stays equal to itself.
    let unit = if rotation.is_normalized() { rotation } else { rotation.normalize() };
    let is_valid = is_in_range(translation) && unit.is_normalized() && scale.is_finite();
    is_valid.then(|| Pose::from_parts(translation, unit)).ok_or(OUT_OF_RANGE)
}
