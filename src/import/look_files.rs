//! The small files of a look: shaders, their textures, and colour tables. Of the options, the limits and the source count.

use std::{path::Path, sync::Arc};

use super::{ImportError, ImportOptions, decoding::Decoding, error::Fault, images::decode};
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
    let texture = options.read(path.as_ref()).and_then(|bytes| {
        decode(&bytes, color_space, options.limits.image_bytes, Decoding::of(options))
            .map_err(|error| Fault::at("the picture", error))
    });
    texture.map_err(|fault| fault.in_file(path.as_ref()))
}

fn load_text<T>(
    path: &Path,
    options: &ImportOptions,
    parse: fn(&str, &str) -> Result<T, AssetError>,
) -> Result<T, ImportError> {
    let bytes = options.read(path).map_err(|fault| fault.in_file(path))?;
    Ok(parse(&path.display().to_string(), &String::from_utf8_lossy(&bytes))?)
}
