//! Loading a model of any format.

use std::path::Path;

use super::{
    Import, ImportError, ImportOptions,
    files::Files,
    gltf,
    interchange::{self, Format},
    progress::Progress,
};

/// Loads a glTF, STL, OBJ, PLY, COLLADA or URDF file, or with the feature `las`, a LAS or LAZ scan. Axes stay as the
/// file has them: see [`Model::up`](crate::asset::Model::up).
pub fn load_model(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    load_counting(path.as_ref(), options, &Progress::default())
}

pub(super) fn load_counting(path: &Path, options: &ImportOptions, progress: &Progress) -> Result<Import, ImportError> {
    #[cfg(feature = "las")]
    if options.source.is_none() && interchange::las::is_las(path) {
        return interchange::las::import(path, options, progress).map_err(|fault| fault.in_file(path));
    }
    let files = Files::beside(path, options);
    let import = options.read(path).and_then(|bytes| match Format::of(path, &bytes)? {
        Some(format) => interchange::import(format, &bytes, path, &files, options),
        None if interchange::has_scans_name(path, &bytes) => {
            Err(super::Fault::Unsupported("it is not a LAS or LAZ file: it does not start with \"LASF\"".into()))
        }
        None => gltf::import(&bytes, path, &files, options, progress),
    });
    import.map_err(|fault| fault.in_file(path))
}
