use std::{fmt, sync::Arc};

use glam::{UVec2, Vec4};

use super::{AssetError, color};

/// What a texture's RGB values mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours as pictures store them: base colour and emission.
    Srgb,
    /// Numbers: normals, roughness, metalness and occlusion.
    Linear,
}

/// An RGBA8 picture with its mipmaps.
pub struct Texture {
    size: UVec2,
    color_space: ColorSpace,
    levels: Vec<Vec<u8>>,
}

impl Texture {
    /// Takes rows from top to bottom, and makes the mipmaps in linear light.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>, color_space: ColorSpace) -> Result<Arc<Self>, AssetError> {
        if width == 0 || height == 0 {
            return Err(AssetError::Empty("the texture"));
        }
        let expected = (width as usize * height as usize).saturating_mul(4);
        AssetError::check_length("the texture's RGBA data", rgba.len(), expected)?;
        let mut texture = Self { size: UVec2::new(width, height), color_space, levels: vec![rgba] };
        for level in 0..width.max(height).ilog2() as usize {
            let halved = halve(&texture.levels[level], texture.level_size(level), color_space);
            texture.levels.push(halved);
        }
        Ok(Arc::new(texture))
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What its values mean.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    pub(crate) fn levels(&self) -> &[Vec<u8>] {
        &self.levels
    }

    pub(crate) fn level_size(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{}, {:?})", self.size.x, self.size.y, self.color_space)
    }
}

/// Steps of the encoding table: enough that every sRGB value survives the round trip.
const ENCODING_STEPS: usize = 4096;

fn halve(rgba: &[u8], size: UVec2, color_space: ColorSpace) -> Vec<u8> {
    type Curve = fn(f32) -> f32;
    let (decode, encode): (Curve, Curve) = match color_space {
        ColorSpace::Srgb => (color::linear_from_srgb, color::srgb_from_linear),
        ColorSpace::Linear => (|value| value, |value| value),
    };
    let decoded: [f32; 256] = std::array::from_fn(|value| decode(value as f32 / 255.0));
    let last_step = (ENCODING_STEPS - 1) as f32;
    let encoded: [u8; ENCODING_STEPS] =
        std::array::from_fn(|step| (encode(step as f32 / last_step) * 255.0 + 0.5) as u8);

    let texels: &[[u8; 4]] = bytemuck::cast_slice(rgba);
    let half = (size / 2).max(UVec2::ONE);
    // With an odd size the last texel takes in three, so that none is lost.
    let span = |at: u32, halved: u32, whole: u32| at * 2..if at + 1 == halved { whole } else { at * 2 + 2 };
    let mut halved = Vec::with_capacity(half.x as usize * half.y as usize * 4);
    for y in 0..half.y {
        for x in 0..half.x {
            let (rows, columns) = (span(y, half.y, size.y), span(x, half.x, size.x));
            let count = (rows.len() * columns.len()) as f32;
            let mut sum = Vec4::ZERO;
            for row in rows {
                let start = row as usize * size.x as usize;
                for &[r, g, b, a] in &texels[start + columns.start as usize..start + columns.end as usize] {
                    sum += Vec4::new(decoded[r as usize], decoded[g as usize], decoded[b as usize], a.into());
                }
            }
            let mean = sum / count;
            let [r, g, b] = [mean.x, mean.y, mean.z].map(|linear| encoded[(linear * last_step + 0.5) as usize]);
            halved.extend([r, g, b, (mean.w + 0.5) as u8]);
        }
    }
    halved
}
