//! The decoders that a build may leave out. Each is reached by a job of plain numbers, so that it can be in another module.

#[cfg(feature = "basis")]
mod basis;
#[cfg(feature = "draco")]
mod draco;
mod protocol;
#[cfg(feature = "webp")]
mod webp;

use std::{fmt::Debug, panic::RefUnwindSafe};

#[cfg(feature = "import")]
pub(crate) use protocol::DracoArray;
pub(crate) use protocol::{Blocks, job};

/// What reads Draco, Basis Universal, WebP and WGSL, for a build that leaves them out. A web page can so fetch them when
/// they are needed.
///
/// Pass each call on to [`BuiltInDecoders`](super::BuiltInDecoders), in a build of the same version that has the features. Nothing else can read a
/// `job`, or write its answer.
pub trait Decoders: Debug + Send + Sync + RefUnwindSafe {
    /// The error is why the file cannot be decoded.
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String>;
}

/// Those that this build has the features for.
#[derive(Debug)]
pub(crate) struct FeatureDecoders;

impl Decoders for FeatureDecoders {
    #[allow(unused_variables, reason = "a build may have no decoder")]
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
        match *job {
            [job::PROBE] => Ok(Vec::new()),
            #[cfg(feature = "basis")]
            [job::BASIS_HEADER] => basis::header(file),
            #[cfg(feature = "basis")]
            [job::BASIS_LEVEL, level, blocks] => basis::level(file, level, blocks),
            #[cfg(feature = "webp")]
            [job::WEBP, most_kibibytes] => webp::decode(file, u64::from(most_kibibytes) << 10),
            #[cfg(feature = "draco")]
            [job::DRACO, most_points, most_kibibytes] => {
                draco::decode(file, most_points.into(), u64::from(most_kibibytes) << 10)
            }
            _ => Err("this build has no decoder for it".into()),
        }
    }
}
