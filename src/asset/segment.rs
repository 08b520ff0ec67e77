use glam::Vec3;

/// The point of a segment that is nearest to another point.
pub(crate) fn nearest_on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    from.lerp(to, share.clamp(0.0, 1.0))
}
