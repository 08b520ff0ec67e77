//! Point clouds.
//!
//! Points are split into *leaves* of neighbours. Within a leaf they are ordered from coarse to fine, so that each of its
//! first so many stands for one cell of an ever finer grid. A level of detail is therefore a count.

mod build;
mod chunk;
mod style;

pub(crate) use chunk::{LEVELS, PointLeaf};
pub use chunk::{PointData, Points};
#[cfg(feature = "capture")]
pub(crate) use chunk::{PointField, PointParts};
pub use style::{PointCloud, PointStyle};
