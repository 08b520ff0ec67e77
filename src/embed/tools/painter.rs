//! Smooth lines, shapes and text in an overlay.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::{
    asset::{ColorSpace, Font, Text, Texture},
    command::{Overlay, OverlayVertex, Picture},
};

/// Premultiplied sRGB.
pub(super) type Color = [u8; 4];

pub(super) const WHITE: Color = [255; 4];
pub(super) const SHADOW: Color = [0, 0, 0, 170];
pub(super) const HIGHLIGHT: Color = [255, 210, 60, 255];
pub(super) const AXIS_COLORS: [Color; 3] = [[235, 80, 80, 255], [110, 205, 70, 255], [80, 140, 250, 255]];

/// The em of all text, in points.
const TEXT_SIZE: f32 = 13.0;
/// The room around a picture of text, in pixels.
const TEXT_MARGIN: f32 = 3.0;

pub(super) fn faded(color: Color, alpha: f32) -> Color {
    color.map(|channel| (f32::from(channel) * alpha) as u8)
}

/// The pictures of the strings that were painted last time, and of those painted since.
#[derive(Debug, Default)]
pub(super) struct TextPictures([FxHashMap<(String, u32), Arc<Texture>>; 2]);

impl TextPictures {
    pub fn drop_unused(&mut self) {
        self.0[0] = std::mem::take(&mut self.0[1]);
    }

    fn get(&mut self, font: &Font, string: &str, em: f32) -> Arc<Texture> {
        let ([old, new], key) = (&mut self.0, (string.to_owned(), em.to_bits()));
        let entry = new
            .entry(key)
            .or_insert_with_key(|key| old.remove(key).unwrap_or_else(|| rasterize(&font.shape(string), em)));
        entry.clone()
    }
}

/// White with a black halo, and cut off where it would be wider than any picture.
fn rasterize(text: &Text, em: f32) -> Arc<Texture> {
    let size = (text.size * em + 2.0 * TEXT_MARGIN).ceil().as_uvec2().min(UVec2::splat(2048));
    let mut texels = vec![[0; 4]; size.element_product() as usize];
    for (place, glyph) in &text.glyphs {
        let pen = Vec2::new(place.x * em, (place.y * em).round()) + TEXT_MARGIN;
        let [first, end] =
            [0.0, glyph.side].map(|side| (pen + (glyph.corner + side) * em).round().as_uvec2().min(size));
        for pixel in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| UVec2::new(x, y))) {
            let inside = glyph.depth_at((pixel.as_vec2() + 0.5 - pen) / em) * em + 0.7;
            let [ink, halo] = [inside, inside + em * 0.08].map(|coverage| (coverage * 255.0) as u8);
            let texel = &mut texels[(pixel.y * size.x + pixel.x) as usize];
            *texel = [ink.max(texel[0]), ink.max(texel[0]), ink.max(texel[0]), halo.max(texel[3])];
        }
    }
    Texture::new(size.x, size.y, texels.into_flattened(), ColorSpace::Srgb).expect("it has its margins at least")
}

/// Positions are in pixels, and widths in points.
pub(super) struct Painter<'a> {
    pub overlay: Overlay,
    pub size: UVec2,
    /// Pixels in a point.
    pub scale: f32,
    pub font: &'a Font,
    pub pictures: &'a mut TextPictures,
}

impl Painter<'_> {
    /// A convex one, which fades out over a pixel.
    pub fn polygon(&mut self, corners: &[Vec2], color: Color) {
        let count = corners.len();
        let side = |at: usize| corners[(at + 1) % count] - corners[at];
        let winding = (0..count).map(|at| (corners[at] - corners[0]).perp_dot(side(at))).sum::<f32>().signum();
        let outward = |at: usize| side(at % count).normalize_or_zero().perp() * -winding;
        let vertices = corners.iter().enumerate().flat_map(|(at, &corner)| {
            let mean = (outward(at + count - 1) + outward(at)) / 2.0;
            let mitre = mean / mean.length_squared().max(0.25) / 2.0;
            [(corner - mitre, color), (corner + mitre, [0; 4])]
        });
        let vertices: Vec<_> =
            vertices.map(|(position, color)| OverlayVertex { position, uv: Vec2::ZERO, color }).collect();
        let rim = (0..count as u32).map(|at| (at * 2, (at + 1) % count as u32 * 2));
        let indices: Vec<_> = rim.flat_map(|(a, b)| [0, a, b, a, b, a + 1, b, b + 1, a + 1]).collect();
        self.overlay.add(Picture::White, &vertices, &indices, [UVec2::ZERO, self.size]);
    }

    pub fn rectangle(&mut self, min: Vec2, max: Vec2, color: Color) {
        self.polygon(&[min, min.with_x(max.x), max, max.with_x(min.x)], color);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let aside = (to - from).normalize_or_zero().perp() * (width * self.scale / 2.0).max(0.5);
        self.polygon(&[from + aside, to + aside, to - aside, from - aside], color);
    }

    pub fn dot(&mut self, center: Vec2, radius: f32, color: Color) {
        let corner =
            |at: usize| center + Vec2::from_angle(at as f32 * std::f32::consts::TAU / 16.0) * radius * self.scale;
        self.polygon(&std::array::from_fn::<_, 16, _>(corner), color);
    }

    /// `anchor` is the place in its box that is at `position`, from 0 to 1.
    pub fn text(&mut self, string: &str, position: Vec2, anchor: Vec2, color: Color) {
        let picture = self.pictures.get(self.font, string, TEXT_SIZE * self.scale);
        let size = picture.size().as_vec2();
        let corner = (position - size * anchor).round();
        let vertex = |uv: Vec2| OverlayVertex { position: corner + size * uv, uv, color };
        let vertices = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(vertex);
        self.overlay.add_triangles(&picture, &vertices, &[0, 1, 2, 0, 2, 3], [UVec2::ZERO, self.size]);
    }
}
