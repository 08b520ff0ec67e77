//! Frustum and bounding sphere tests.

mod frustum;
mod spheres;

pub(super) use frustum::{Frustum, Overlap};
pub(super) use spheres::FourSpheres;
