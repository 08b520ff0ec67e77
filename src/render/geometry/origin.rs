use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3, Vec3A};

use crate::asset::Sphere;

/// A double-precision point of the world, in a form that shaders can subtract. Its precision is 30 nm everywhere.
///
/// Twin of `Origin` in `shaders/common/origin.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Origin {
    metres: IVec3,
    padding: u32,
    fraction: Vec3,
    more_padding: u32,
}

impl Origin {
    #[inline]
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    /// The vector from another origin to this one.
    #[inline]
    pub fn minus(&self, other: &Self) -> Vec3A {
        ((self.metres - other.metres).as_vec3() + (self.fraction - other.fraction)).into()
    }

    /// A sphere that is measured from here, as one measured from the world's zero. It is padded for the rounding.
    pub(crate) fn to_world_sphere(self, sphere: Sphere) -> Sphere {
        let center = (DVec3::from(self) + sphere.center().as_dvec3()).as_vec3a();
        Sphere::new(center, sphere.radius() + center.abs().max_element() * 4.0 * f32::EPSILON)
    }
}

impl From<DVec3> for Origin {
    fn from(point: DVec3) -> Self {
        let metres = point.round();
        Self { metres: metres.as_ivec3(), fraction: (point - metres).as_vec3(), ..Self::default() }
    }
}

impl From<Origin> for DVec3 {
    fn from(origin: Origin) -> Self {
        origin.metres.as_dvec3() + origin.fraction.as_dvec3()
    }
}
