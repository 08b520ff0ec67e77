//! Follows paths through a [`RayScene`](super::bvh::RayScene), a slice of them at a time. A pass starts the paths, and takes
//! the light that they find.
//!
//! It is a wavefront tracer: all paths of a slice take each step together, as a *wave*, and only those that go on are queued
//! for the next. Laine, Karras and Aila 2013, "Megakernels Considered Harmful".
//!
//! ```text
//! extend: trace each ray ──► sort the hits by material ──► draw each material ──► scatter: light it, choose a new ray
//!    ▲                       (only hits with textures or a user's shader)            │
//!    └───────────────────────────────────────────────────────────────────────────────┘
//! ```

mod denoiser;
mod material_draws;
mod paths;
mod subject;
mod wavefront;

pub(super) use denoiser::Denoiser;
#[cfg(test)]
pub(super) use denoiser::WAVELET;
pub(super) use paths::{KERNELS, PROBES, Paths, Slice, kernel};
#[cfg(test)]
pub(super) use paths::{NO_PROBES, SCHEDULE};
pub(super) use subject::Subject;
pub(super) use wavefront::Wavefront;
