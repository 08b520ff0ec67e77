//! How a file is loaded.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    error::Result,
    limits::ImportLimits,
    storage::{FileSource, Storage},
};
use crate::asset::Decoders;

/// How a file is loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The folder whose files a model may read. `None` is the model's own.
    pub root: Option<PathBuf>,
    /// Whether meshes get coarser levels of detail. Each is drawn only while it is within a pixel of the full mesh in a
    /// view 2,048 pixels wide.
    pub lods: bool,
    /// How much a file may ask for.
    pub limits: ImportLimits,
    /// Whether a model whose nodes stand more than 10 km out is moved to the origin, in double precision, unless
    /// it also has a mesh there. [`Import::origin`](super::Import::origin) then says where it was.
    pub recenters: bool,
    /// The folder of each package that a robot names in `package://` paths. They may be read wherever they are.
    pub packages: Vec<(String, PathBuf)>,
    /// Whether a robot may also read the folder above its own, and the packages that are found in the folders above it, even
    /// if they are outside the root. Leave it off for files from strangers.
    pub finds_packages: bool,
    /// Where files are read from, in place of the disk: the one that a call names, and those that it names in turn. LAS and
    /// LAZ scans are read from the disk alone.
    pub source: Option<Arc<dyn FileSource>>,
    /// What reads Draco, Basis Universal and WebP, in place of this build's features.
    pub decoders: Option<Arc<dyn Decoders>>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            root: None,
            lods: true,
            limits: ImportLimits::default(),
            recenters: false,
            packages: Vec::new(),
            finds_packages: false,
            source: None,
            decoders: None,
        }
    }
}

impl ImportOptions {
    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        Storage::of(&self.source).read(path, self.limits.file_bytes)
    }
}
