//! A texture as a material uses it: how it is sampled and placed.

use std::sync::Arc;

use glam::Vec2;

use super::Texture;

/// How texels are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// Neighbours are interpolated.
    Linear,
}

/// What lies outside `0..=1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture again, flipped each time.
    Mirror,
    /// The edge.
    Clamp,
}

/// How a texture is read. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where it is smaller.
    pub minify: Filter,
    /// Between mipmaps; `None` reads the full-size picture alone.
    pub mipmap: Option<Filter>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmap: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// A texture as one material uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureSlot {
    /// The picture.
    pub texture: Arc<Texture>,
    /// How it is read.
    pub sampler: Sampler,
    /// Which of the mesh's two UV sets places it.
    pub uv_set: u8,
    /// Multiplies the UVs.
    pub scale: Vec2,
    /// Then turns them, in radians, counter-clockwise on the picture.
    pub rotation: f32,
    /// Is then added to them.
    pub offset: Vec2,
}

impl From<Arc<Texture>> for TextureSlot {
    fn from(texture: Arc<Texture>) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, scale: Vec2::ONE, rotation: 0.0, offset: Vec2::ZERO }
    }
}
