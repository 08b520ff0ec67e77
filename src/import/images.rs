use std::{borrow::Cow, io::Cursor, path::Path, sync::Arc};

use image::{DynamicImage, ImageReader, Limits};

use super::{Document, Fault, ImportError, Result};
use crate::asset::{ColorSpace, Environment, Texture};

/// Loads an equirectangular Radiance (`.hdr`) picture.
pub fn load_environment(path: impl AsRef<Path>) -> Result<Arc<Environment>, ImportError> {
    let path = path.as_ref();
    let load = || {
        let bytes = std::fs::read(path).map_err(Fault::Io)?;
        if !bytes.starts_with(b"#?") {
            return Err(Fault::Unsupported("it is not a Radiance (.hdr) picture".into()));
        }
        let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(Cursor::new(&bytes))
            .map_err(|error| Fault::at("the header", error))?;
        limits().reserve(image::ImageDecoder::total_bytes(&decoder)).map_err(|error| Fault::at("the header", error))?;
        let picture =
            DynamicImage::from_decoder(decoder).map_err(|error| Fault::at("the picture", error))?.into_rgb32f();
        Environment::new(picture.width(), picture.height(), bytemuck::pod_collect_to_vec(&picture))
            .map_err(|error| Fault::at("the picture", error))
    };
    load().map_err(|fault| fault.in_file(path))
}

/// Room for 16,384 × 16,384 texels, the most that any device takes.
fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(1 << 30);
    limits
}

impl Document<'_> {
    /// Decodes an image by its content, whatever its name says. One that cannot be had is a warning.
    pub(super) fn texture(&self, index: usize, color_space: ColorSpace) -> Result<Option<Arc<Texture>>> {
        let image = &self.json.images[index];
        let place = format!("images[{index}]");
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(Cow::Borrowed(self.view_bytes(view, &place)?)),
            (Some(uri), None) => self.files.read(uri).map(Cow::Owned),
            (None, None) => Err("it has no data".into()),
        };
        let name =
            image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).map_or("it".into(), |uri| format!("{uri:?}"));
        let texture = bytes.and_then(|bytes| {
            decode(&bytes, color_space).map_err(|error| format!("{name} cannot be decoded: {error}"))
        });
        Ok(texture.map_err(|why| self.warn(format!("{place}: {why}; a placeholder is drawn"))).ok())
    }
}

fn decode(bytes: &[u8], color_space: ColorSpace) -> Result<Arc<Texture>, Box<dyn std::error::Error>> {
    #[cfg(feature = "basis")]
    if bytes.starts_with(b"\xabKTX 20") {
        return Ok(Texture::from_basis(bytes.to_vec(), color_space)?);
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits());
    let picture = reader.decode()?.into_rgba8();
    Ok(Texture::new(picture.width(), picture.height(), picture.into_raw(), color_space)?)
}

/// A magenta and grey checker, which nobody takes for the model's own colour.
pub(super) fn placeholder() -> Arc<Texture> {
    let texels = (0..64 * 64)
        .flat_map(|texel| if (texel / 8 + texel / (64 * 8)) % 2 == 0 { [255, 0, 255, 255] } else { [96, 96, 96, 255] });
    Texture::new(64, 64, texels.collect(), ColorSpace::Srgb).expect("the size fits the texels")
}
