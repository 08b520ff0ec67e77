//! Files that are written whole or not at all.

use std::{
    io::{self, Write},
    path::Path,
};

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

use crate::command::Image;

/// Writes a picture to a PNG file, as [`save_file`] does.
pub fn save_png(image: &Image, path: impl AsRef<Path>) -> io::Result<()> {
    let mut png = Vec::new();
    let encoded =
        PngEncoder::new(&mut png).write_image(&image.rgba, image.width, image.height, ExtendedColorType::Rgba8);
    encoded.map_err(io::Error::other).and_then(|()| save_file(&png, path))
}

/// Writes beside the file and then renames, so that after a failure the file is as it was.
pub fn save_file(bytes: &[u8], path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    // Renaming over a device or a pipe would replace it.
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    let folder = path.parent().unwrap_or(&path);
    folder.metadata()?;
    // Made like any other file, with the user's own permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|failed| failed.error)
}
