//! Which of glTF's compressed forms a load can read, and with what.

use std::sync::Arc;

use super::{Fault, ImportOptions, Result};
use crate::asset::{
    Decoders,
    decoders::{FeatureDecoders, job},
};

pub(super) const BASIS: &str = "KHR_texture_basisu";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const WEBP: &str = "EXT_texture_webp";

const BUILT_IN: [(&str, bool); 3] =
    [(BASIS, cfg!(feature = "basis")), (DRACO, cfg!(feature = "draco")), (WEBP, cfg!(feature = "webp"))];

#[derive(Clone, Copy)]
pub(super) struct Decoding<'a>(Option<&'a Arc<dyn Decoders>>);

impl<'a> Decoding<'a> {
    pub fn of(options: &'a ImportOptions) -> Self {
        Self(options.decoders.as_ref())
    }

    pub fn reads(self, extension: &str) -> bool {
        BUILT_IN.iter().any(|&(name, is_built_in)| name == extension && (is_built_in || self.0.is_some()))
    }

    /// Decoders that must be fetched first thus fail a load before it has done any work.
    pub fn probe(self, extensions: &[String]) -> Result<()> {
        let needed = extensions.iter().find(|extension| self.reads(extension));
        let Some((decoders, extension)) = self.0.zip(needed) else { return Ok(()) };
        decoders
            .decode(&[job::PROBE], &[])
            .map(drop)
            .map_err(|why| Fault::Unsupported(format!("it uses {extension}, and {why}")))
    }

    pub fn get(self) -> Arc<dyn Decoders> {
        self.0.cloned().unwrap_or_else(|| Arc::new(FeatureDecoders))
    }
}

/// A limit, as a job has it.
pub(super) fn kibibytes(bytes: u64) -> u32 {
    bytes.div_ceil(1024).try_into().unwrap_or(u32::MAX)
}
