//! The commonest sweeps of a character, in closed form: against another upright capsule, and against the face of a box.
//! parry's general method iterates, and takes ten times as long.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::{parry::shape::Capsule, prelude::Pose};

use super::Shape;

/// How far a sweep goes, the point of the other shape that it meets, and the normal there.
pub(in crate::world) type Hit = (f32, Vec3, Vec3);

/// A capsule that is moved in a straight line, and stops `skin` short of what it meets.
pub(in crate::world) struct CapsuleCast {
    ends: [Vec3; 2],
    /// With the skin.
    radius: f32,
    direction: Vec3,
}

fn ends_of(capsule: &Capsule, pose: &Pose) -> [Vec3; 2] {
    [capsule.segment.a, capsule.segment.b].map(|end| pose.transform_point(end))
}

fn is_upright([a, b]: [Vec3; 2]) -> bool {
    a.xz().distance_squared(b.xz()) < 1e-10
}

impl CapsuleCast {
    /// `None` if the shape is no capsule. The direction is a unit vector.
    pub fn new(shape: &Shape, pose: &Pose, direction: Vec3, skin: f32) -> Option<Self> {
        shape.0.as_capsule().map(|own| Self { ends: ends_of(own, pose), radius: own.radius + skin, direction })
    }

    /// The hit within this distance, if any. The outer `None` says that there is no closed form for the case.
    pub fn against(&self, other: &Shape, pose: &Pose, most: f32) -> Option<Option<Hit>> {
        match (other.0.as_cuboid(), other.0.as_capsule()) {
            (Some(cuboid), _) => self.against_box(cuboid.half_extents, pose, most),
            (_, Some(capsule)) => self.against_capsule(ends_of(capsule, pose), capsule.radius, most),
            _ => None,
        }
    }

    fn against_box(&self, half: Vec3, pose: &Pose, most: f32) -> Option<Option<Hit>> {
        let ends = self.ends.map(|end| pose.inverse_transform_point(end));
        let direction = pose.rotation.inverse() * self.direction;
        for axis in 0..3 {
            let side = ends[0][axis].signum();
            let heights = ends.map(|end| end[axis] * side - half[axis]);
            let (gap, approach) = (heights[0].min(heights[1]) - self.radius, -direction[axis] * side);
            if gap <= 0.0 {
                continue;
            }
            // The plane of this face separates the two, so nothing is hit before that plane is.
            if gap > approach * most {
                return Some(None);
            }
            let (distance, normal) = (gap / approach, Vec3::AXES[axis] * side);
            let lowest = (0..2).filter(|&end| heights[end] <= heights[1 - end] + 1e-6);
            let mut touches = lowest.map(|end| ends[end] + direction * distance - normal * self.radius);
            if let Some(point) =
                touches.find(|point| (0..3).all(|other| other == axis || point[other].abs() <= half[other]))
            {
                return Some(Some((distance, pose.transform_point(point), pose.rotation * normal)));
            }
        }
        None
    }

    /// The Minkowski sum of two upright capsules is a third, so this is a ray against that.
    fn against_capsule(&self, ends: [Vec3; 2], radius: f32, most: f32) -> Option<Option<Hit>> {
        (is_upright(self.ends) && is_upright(ends)).then_some(())?;
        let half_height = |[a, b]: [Vec3; 2]| (a.y - b.y).abs() / 2.0;
        let (centre, reach, half) =
            (ends[0].midpoint(ends[1]), self.radius + radius, half_height(self.ends) + half_height(ends));
        let (start, direction) = (self.ends[0].midpoint(self.ends[1]) - centre, self.direction);
        let from_axis = |point: Vec3| point - Vec3::Y * point.y.clamp(-half, half);
        let distance = if from_axis(start).length_squared() <= reach * reach {
            Some(0.0)
        } else {
            let flat = |vector: Vec3| vector.xz().extend(0.0);
            let side =
                enters_ball(flat(start), flat(direction), reach).filter(|t| (start.y + direction.y * t).abs() <= half);
            let caps = [half, -half].map(|y| enters_ball(start - Vec3::Y * y, direction, reach));
            side.or(caps.into_iter().flatten().reduce(f32::min))
        };
        Some(distance.filter(|&distance| distance <= most).map(|distance| {
            let at = start + direction * distance;
            let (normal, height) = (from_axis(at).normalize_or(Vec3::X), half_height(ends));
            (distance, centre + Vec3::Y * at.y.clamp(-height, height) + normal * radius, normal)
        }))
    }
}

/// At which multiple of its direction a ray from outside enters a ball around the origin.
fn enters_ball(start: Vec3, direction: Vec3, radius: f32) -> Option<f32> {
    let (outside, approach) = (start.length_squared() - radius * radius, -start.dot(direction));
    let discriminant = approach * approach - direction.length_squared() * outside;
    (outside > 0.0 && approach > 0.0 && discriminant >= 0.0).then(|| outside / (approach + discriminant.sqrt()))
}
