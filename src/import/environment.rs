//! Radiance pictures as environments.

use std::{io::Cursor, path::Path, sync::Arc};

use glam::Vec3;
use image::{DynamicImage, ImageDecoder, codecs::hdr};

use super::{
    ImportError, ImportOptions,
    error::{Fault, Result},
    formats::{self, Wanted},
    limits,
};
use crate::asset::Environment;

/// Loads an equirectangular Radiance (`.hdr`) picture. Of the options, the limits and the source count.
pub fn load_environment(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Arc<Environment>, ImportError> {
    load_environment_with_warnings(path, options).map(|(environment, _)| environment)
}

/// As [`load_environment`], and also says what is odd about the picture, or is ignored in its header.
pub fn load_environment_with_warnings(
    path: impl AsRef<Path>,
    options: &ImportOptions,
) -> Result<(Arc<Environment>, Vec<String>), ImportError> {
    load(path.as_ref(), options).map_err(|fault| fault.in_file(path.as_ref()))
}

fn load(path: &Path, options: &ImportOptions) -> Result<(Arc<Environment>, Vec<String>)> {
    let bytes = options.read(path)?;
    if !bytes.starts_with(b"#?") {
        return Err(formats::refusal(&bytes, path, Wanted::Environment));
    }
    let decoder =
        hdr::HdrDecoder::new_nonstrict(Cursor::new(&bytes)).map_err(|error| Fault::at("the header", error))?;
    limits::check("bytes of texels", decoder.total_bytes(), options.limits.image_bytes)?;
    let header = decoder.metadata();
    let picture = DynamicImage::from_decoder(decoder).map_err(|error| Fault::at("the picture", error))?.into_rgb32f();
    let (mut radiance, mut warnings) = (bytemuck::pod_collect_to_vec::<_, Vec3>(&picture), warnings_of(&header));

    // The header gives what the texels have already been multiplied by.
    let applied = header.color_correction.map_or(Vec3::ONE, Vec3::from) * header.exposure.unwrap_or(1.0);
    if applied.cmpgt(Vec3::ZERO).all() && applied.is_finite() {
        radiance.iter_mut().for_each(|texel| *texel /= applied);
    } else {
        warnings.push("its EXPOSURE or COLORCORR is not a positive number, and is ignored".into());
    }
    let environment = Environment::new(header.width, header.height, radiance);
    Ok((environment.map_err(|error| Fault::at("the picture", error))?, warnings))
}

fn warnings_of(header: &hdr::HdrMetadata) -> Vec<String> {
    /// Those of sRGB, and the format's default, which is nearly the same.
    const PRIMARIES: [f32; 8] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.32, 0.33];

    let (width, height, mut warnings) = (header.width, header.height, Vec::new());
    if (width as f32 / height as f32 / header.pixel_aspect_ratio.unwrap_or(1.0) - 2.0).abs() > 0.05 {
        warnings.push(format!(
            "it is {width}x{height}, and an equirectangular picture is twice as wide as it is high: it is stretched to fit"
        ));
    }
    for (key, value) in &header.custom_attributes {
        let numbers: Vec<f32> = value.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let is_ignored = match key.as_str() {
            "GAMMA" => numbers != [1.0],
            // Photoshop writes zeros.
            "PRIMARIES" => numbers.iter().zip(PRIMARIES).any(|(own, usual)| *own != 0.0 && (own - usual).abs() > 0.02),
            _ => false,
        };
        warnings.extend(is_ignored.then(|| format!("its header's {key}={} is ignored", value.trim())));
    }
    warnings
}
