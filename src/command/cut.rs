//! Section planes and boxes.

use glam::{DVec3, Quat, Vec3};
use smallvec::{SmallVec, smallvec};

use super::is_valid_origin;

/// What a [`Cut`] removes, in its own space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CutShape {
    /// All on its +Z side.
    Plane,
    /// All outside a box of this size.
    Box(Vec3),
    /// All inside a box of this size.
    Hole(Vec3),
}

/// A section plane or box, for [`View::cuts`](super::View::cuts).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cut {
    /// What it removes.
    pub shape: CutShape,
    /// A point of the plane, or the middle of the box. It is measured from the world's zero, whatever the view's origin.
    pub position: DVec3,
    /// Turns the shape.
    pub rotation: Quat,
    /// It cuts what is in any of these [groups](super::DrawOptions::cut_groups). The default is all.
    pub groups: u8,
    /// Whether the cut faces of closed meshes are filled in, in their own material. The default is true.
    pub is_capped: bool,
}

impl Cut {
    /// The most that a view can have.
    pub const LIMIT: usize = 8;

    /// Along the world's axes.
    pub fn new(shape: CutShape, position: DVec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY, groups: u8::MAX, is_capped: true }
    }

    /// A plane through a point. It removes the side that the normal points to.
    pub fn plane(point: DVec3, normal: Vec3) -> Self {
        let turn = |normal: Vec3| glam::DQuat::from_rotation_arc(DVec3::Z, normal.as_dvec3().normalize()).as_quat();
        Self { rotation: normal.try_normalize().map_or(Quat::NAN, turn), ..Self::new(CutShape::Plane, point) }
    }

    pub(crate) fn is_hole(&self) -> bool {
        matches!(self.shape, CutShape::Hole(_))
    }

    /// The outward normal of each of its faces, and how far outside that face a point is.
    pub(crate) fn faces_from(&self, point: DVec3) -> SmallVec<[(Vec3, f32); 6]> {
        let rotation = self.rotation.as_dquat().normalize();
        let face = |normal: DVec3, reach: f32| {
            ((rotation * normal).as_vec3(), ((rotation * normal).dot(point - self.position) - f64::from(reach)) as f32)
        };
        match self.shape {
            CutShape::Plane => smallvec![face(DVec3::Z, 0.0)],
            CutShape::Box(size) | CutShape::Hole(size) => {
                (0..6).map(|side| face(DVec3::AXES[side / 2] * [1.0, -1.0][side % 2], size[side / 2] / 2.0)).collect()
            }
        }
    }

    /// Whether its surface may pass through a sphere.
    pub(crate) fn may_cross(&self, center: DVec3, radius: f32) -> bool {
        self.faces_from(center).iter().map(|face| face.1).fold(f32::MIN, f32::max).abs() <= radius
    }

    pub(crate) fn is_valid(&self) -> bool {
        let has_size = match self.shape {
            CutShape::Plane => true,
            CutShape::Box(size) | CutShape::Hole(size) => size.is_finite() && size.min_element() >= 0.0,
        };
        has_size && is_valid_origin(self.position) && self.rotation.is_normalized()
    }
}
