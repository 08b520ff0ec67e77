//! The decoders that a build may leave out. Each is reached by a job of plain numbers, so that it can be in another module.

#[cfg(feature = "basis")]
mod basis;
#[cfg(feature = "draco")]
mod draco;
#[cfg(feature = "webp")]
mod webp;

use std::{fmt::Debug, panic::RefUnwindSafe};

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

/// A job's first number. Answers are made of `u32`s and bytes, in this machine's order.
pub(crate) mod job {
    /// Gives nothing, if the decoders are there.
    pub const PROBE: u32 = 0;
    /// Gives a KTX2 file's width, height and number of levels.
    pub const BASIS_HEADER: u32 = 1;
    /// With a level and a [`Blocks`](super::Blocks). Gives that level.
    pub const BASIS_LEVEL: u32 = 2;
    /// With the most bytes to take, in KiB. Gives the width, the height and the RGBA rows.
    pub const WEBP: u32 = 3;
    /// With the most points or faces, and the most KiB. Gives [`DracoArray`](super::DracoArray)s, each before its bytes.
    pub const DRACO: u32 = 4;
    /// Gives what checking a user's WGSL has found.
    pub const SHADER: u32 = 5;
}

/// What a Basis Universal texture is transcoded to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blocks {
    Rgba,
    Bc7,
    Astc,
    Etc2,
}

/// The indices of a Draco mesh, which come first, or one of its attributes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct DracoArray {
    pub id: u32,
    /// As glTF numbers it.
    pub component_type: u32,
    pub components: u32,
    pub count: u32,
    pub bytes: u32,
}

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
