use glam::{BVec4A, Mat4, Vec3A, Vec4};

use super::{FourSpheres, Origin};
use crate::asset::Sphere;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    Outside,
    Partly,
    Inside,
}

/// Six planes that face inwards, measured from the eye so that they stay exact far from the origin.
#[derive(Clone, Copy, PartialEq)]
pub struct Frustum {
    pub eye: Vec3A,
    pub planes: [Vec4; 6],
    /// The same planes in SIMD lanes: each column holds one coefficient of four of them.
    lanes: [Mat4; 2],
}

/// A plane that everything is inside of.
const NO_PLANE: Vec4 = Vec4::new(0.0, 0.0, 0.0, 1e30);

impl Frustum {
    /// Gribb and Hartmann 2001, "Fast Extraction of Viewing Frustum Planes from the World-View-Projection Matrix".
    pub fn new(eye: Vec3A, clip_from_relative: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        let unit =
            |plane: Vec4| Some(plane / plane.truncate().length()).filter(|plane| plane.is_finite()).unwrap_or(NO_PLANE);
        Self::from_planes(eye, [w + x, w - x, w + y, w - y, z, w - z].map(unit))
    }

    /// One that leaves nothing out.
    pub fn everything(eye: Vec3A) -> Self {
        Self::from_planes(eye, [NO_PLANE; 6])
    }

    /// The same frustum with its eye measured from the world's zero, and not from this origin. It is padded for the
    /// rounding.
    pub fn in_world(&self, origin: &Origin) -> Self {
        if origin.is_zero() {
            return *self;
        }
        let eye = origin.to_world_sphere(Sphere::new(self.eye, 0.0));
        Self::from_planes(eye.center(), self.planes.map(|plane| plane + Vec4::W * eye.radius()))
    }

    fn from_planes(eye: Vec3A, planes: [Vec4; 6]) -> Self {
        let [a, b, c, d, e, f] = planes;
        Self {
            eye,
            planes,
            lanes: [Mat4::from_cols(a, b, c, d).transpose(), Mat4::from_cols(e, f, NO_PLANE, NO_PLANE).transpose()],
        }
    }

    #[inline]
    pub fn intersects(&self, sphere: Sphere) -> bool {
        let point = (sphere.center() - self.eye).extend(1.0);
        (self.lanes[0] * point).min(self.lanes[1] * point).cmpge(Vec4::splat(-sphere.radius())).all()
    }

    /// The same for four at once.
    #[inline]
    pub fn intersects_each(&self, spheres: FourSpheres) -> BVec4A {
        let relative = spheres.relative_to(self.eye);
        let distances = self.planes.iter().map(|&plane| relative.along(Vec3A::from_vec4(plane)) + plane.w);
        distances.fold(Vec4::INFINITY, Vec4::min).cmpge(-spheres.radius)
    }

    pub fn overlap(&self, min: Vec3A, max: Vec3A) -> Overlap {
        let (center, extent) = ((min.midpoint(max) - self.eye).extend(1.0), ((max - min) / 2.0).extend(0.0));
        let [(near_a, far_a), (near_b, far_b)] = self.lanes.map(|lanes| {
            let (distance, reach) = (lanes * center, lanes.abs() * extent);
            (distance - reach, distance + reach)
        });
        if far_a.min(far_b).cmplt(Vec4::ZERO).any() {
            Overlap::Outside
        } else if near_a.min(near_b).cmpge(Vec4::ZERO).all() {
            Overlap::Inside
        } else {
            Overlap::Partly
        }
    }
}
