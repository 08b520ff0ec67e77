//! WebP pictures.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, codecs::webp::WebPDecoder};

pub(super) fn decode(file: &[u8], most_bytes: u64) -> Result<Vec<u8>, String> {
    let decoder = WebPDecoder::new(Cursor::new(file)).map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    let claimed = u64::from(width) * u64::from(height) * 4;
    if claimed > most_bytes {
        return Err(format!("it has {claimed} bytes of texels, and the limit is {most_bytes}"));
    }
    let picture = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?.into_rgba8();
    let mut answer = picture.into_raw();
    answer.reserve_exact(8);
    answer.extend_from_slice(bytemuck::cast_slice(&[width, height]));
    Ok(answer)
}
