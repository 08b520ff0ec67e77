//! Frustum and bounding sphere tests, and double-precision origins.

mod frustum;
mod origin;
mod spheres;

pub(super) use frustum::{Frustum, Overlap};
pub(super) use origin::Origin;
pub(super) use spheres::FourSpheres;
