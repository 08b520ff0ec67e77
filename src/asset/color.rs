//! Colours are linear RGB everywhere in the API. These convert from the forms that people pick them in.

use glam::Vec3;

/// Decodes one sRGB channel in `0..=1`.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one linear channel in `0..=1`.
pub fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The linear colour of an sRGB `0xRRGGBB`.
pub fn hex(rgb: u32) -> Vec3 {
    let [_, r, g, b] = rgb.to_be_bytes();
    Vec3::from([r, g, b].map(|channel| linear_from_srgb(f32::from(channel) / 255.0)))
}

/// The linear colour of an sRGB hue in degrees, with saturation and lightness in `0..=1`.
pub fn hsl(hue: f32, saturation: f32, lightness: f32) -> Vec3 {
    let half_chroma = saturation * lightness.min(1.0 - lightness);
    Vec3::new(0.0, 8.0, 4.0).map(|offset| {
        let hour = (offset + hue / 30.0).rem_euclid(12.0);
        linear_from_srgb(lightness - half_chroma * (hour - 3.0).min(9.0 - hour).clamp(-1.0, 1.0))
    })
}
