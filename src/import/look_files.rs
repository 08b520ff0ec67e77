//! The small files of a look: shaders, their textures, and colour tables. Of the options, the limits count.

use std::{path::Path, sync::Arc};

use super::{ImportError, ImportOptions, error::Fault, files::read_whole, images::decode};
use crate::asset::{AssetError, ColorLut, ColorSpace, Shader, Texture};

/// Loads and checks a WGSL file.
pub fn load_shader(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Arc<Shader>, ImportError> {
    load_text(path.as_ref(), options, Shader::new)
}

/// Loads a `.cube` file.
pub fn load_color_lut(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Arc<ColorLut>, ImportError> {
    load_text(path.as_ref(), options, ColorLut::from_cube)
}

/// Loads a picture in any format that a glTF file may have.
pub fn load_texture(
    path: impl AsRef<Path>,
    color_space: ColorSpace,
    options: &ImportOptions,
) -> Result<Arc<Texture>, ImportError> {
    let texture = read_whole(path.as_ref(), options.limits.file_bytes).and_then(|bytes| {
        decode(&bytes, color_space, options.limits.image_bytes).map_err(|error| Fault::at("the picture", error))
    });
    texture.map_err(|fault| fault.in_file(path.as_ref()))
}

fn load_text<T>(
    path: &Path,
    options: &ImportOptions,
    parse: fn(&str, &str) -> Result<T, AssetError>,
) -> Result<T, ImportError> {
    let bytes = read_whole(path, options.limits.file_bytes).map_err(|fault| fault.in_file(path))?;
    Ok(parse(&path.display().to_string(), &String::from_utf8_lossy(&bytes))?)
}
