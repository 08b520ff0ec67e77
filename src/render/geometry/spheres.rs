use glam::{Mat4, Vec3A, Vec4};

use crate::asset::Sphere;

/// Four spheres, one in each SIMD lane.
#[derive(Clone, Copy)]
pub struct FourSpheres {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
    pub radius: Vec4,
}

impl FourSpheres {
    #[inline]
    pub fn new([a, b, c, d]: [Sphere; 4]) -> Self {
        let lanes = Mat4::from_cols(a.0, b.0, c.0, d.0).transpose();
        Self { x: lanes.x_axis, y: lanes.y_axis, z: lanes.z_axis, radius: lanes.w_axis }
    }

    /// With their centres measured from a point.
    #[inline]
    pub fn relative_to(self, point: Vec3A) -> Self {
        Self { x: self.x - point.x, y: self.y - point.y, z: self.z - point.z, ..self }
    }

    /// Each centre's dot product with a direction.
    #[inline]
    pub fn along(&self, direction: Vec3A) -> Vec4 {
        self.x * direction.x + self.y * direction.y + self.z * direction.z
    }
}
