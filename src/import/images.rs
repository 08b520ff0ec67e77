use std::{
    borrow::Cow,
    io::{BufRead, Cursor, Seek},
    sync::Arc,
};

use image::{ImageFormat, ImageReader, Limits};

use super::{
    Result,
    decoding::{Decoding, kibibytes},
    document::Document,
};
use crate::asset::{ColorSpace, Texture, decoders::job};

const KTX2: &[u8] = b"\xabKTX 20";

impl Document<'_> {
    /// What its header says that it takes as RGBA.
    pub(super) fn image_bytes(&self, index: usize) -> Option<u64> {
        let image = &self.json.images[index];
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => claimed_bytes(Cursor::new(self.view_bytes(view, "").ok()?)),
            (Some(uri), None) if uri.starts_with("data:") => claimed_bytes(Cursor::new(self.files.read(uri).ok()?)),
            (uri, None) => claimed_bytes(self.files.storage.open(&self.files.locate(uri.as_ref()?).ok()?)?),
        }
    }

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
            decode(&bytes, color_space, self.limits.image_bytes, self.decoders)
                .map_err(|error| format!("{name} cannot be decoded: {error}"))
        });
        Ok(texture.map_err(|why| self.warn(format!("{place}: {why}; a placeholder is drawn"))).ok())
    }
}

fn claimed_bytes(mut file: impl BufRead + Seek) -> Option<u64> {
    let start = file.fill_buf().ok()?;
    let (width, height) = if start.starts_with(KTX2) {
        start.get(20..28).map(bytemuck::pod_read_unaligned::<[u32; 2]>)?.map(u32::from_le).into()
    } else {
        ImageReader::new(file).with_guessed_format().ok()?.into_dimensions().ok()?
    };
    Some((u64::from(width) * u64::from(height)).saturating_mul(4))
}

pub(super) fn decode(
    bytes: &[u8],
    color_space: ColorSpace,
    most_bytes: u64,
    decoders: Decoding<'_>,
) -> Result<Arc<Texture>, Box<dyn std::error::Error>> {
    if let Some(claimed) = claimed_bytes(Cursor::new(bytes)).filter(|&claimed| claimed > most_bytes) {
        return Err(format!("it has {claimed} bytes of texels, and the limit is {most_bytes}").into());
    }
    if bytes.starts_with(KTX2) {
        return Ok(Texture::from_basis_by(decoders.get(), bytes.to_vec(), color_space)?);
    }
    if image::guess_format(bytes).is_ok_and(|format| format == ImageFormat::WebP) {
        let mut rgba = decoders.get().decode(&[job::WEBP, kibibytes(most_bytes)], bytes)?;
        let size = rgba.split_off(rgba.len().saturating_sub(8));
        let [width, height] = bytemuck::try_pod_read_unaligned(&size).unwrap_or([0; 2]);
        return Ok(Texture::new(width, height, rgba, color_space)?);
    }
    let (mut reader, mut limits) = (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
    // At 16 bits, it is twice that before it is converted.
    limits.max_alloc = Some(most_bytes.saturating_mul(2));
    reader.limits(limits);
    let picture = reader.decode()?.into_rgba8();
    Ok(Texture::new(picture.width(), picture.height(), picture.into_raw(), color_space)?)
}

/// A magenta and grey checker, which nobody takes for the model's own colour.
pub(super) fn placeholder() -> Arc<Texture> {
    let texels = (0..64 * 64)
        .flat_map(|texel| if (texel / 8 + texel / (64 * 8)) % 2 == 0 { [255, 0, 255, 255] } else { [96, 96, 96, 255] });
    Texture::new(64, 64, texels.collect(), ColorSpace::Srgb).expect("the size fits the texels")
}
