//! A glyph's outline, and the signed distance field that small text and halos are drawn from.

use std::sync::OnceLock;

use glam::Vec2;

/// Along each side of a distance field.
pub(crate) const GLYPH_TEXELS: usize = 48;

/// All lengths are in ems, with Y running down from the baseline.
pub(crate) struct Glyph {
    /// Closed contours, as straight pieces.
    pub segments: Vec<[Vec2; 2]>,
    /// The top left and the side of the square that its field covers.
    pub corner: Vec2,
    pub side: f32,
    field: OnceLock<Vec<u8>>,
}

impl Glyph {
    /// The farthest that the field measures from the outline. Twin of `REACH` in `shaders/passes/text.wgsl`.
    const REACH: f32 = 0.14;

    #[cfg(any(feature = "text", feature = "capture"))]
    pub fn new(segments: Vec<[Vec2; 2]>) -> Self {
        let starts = segments.iter().map(|[start, _]| (*start, *start));
        let (min, max) = starts.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let side = (max - min).max_element() + 2.0 * Self::REACH;
        Self { segments, corner: min.midpoint(max) - side / 2.0, side, field: OnceLock::new() }
    }

    /// Rows of bytes, from 0 far outside to 255 far inside.
    pub fn field(&self) -> &[u8] {
        self.field.get_or_init(|| {
            // Contours may overlap, and a piece that lies inside another contour is no boundary.
            let is_boundary = |&&[from, to]: &&[Vec2; 2]| {
                let (middle, aside) = (from.midpoint(to), (to - from).normalize_or_zero().perp() * 1e-4);
                !(self.contains(middle + aside) && self.contains(middle - aside))
            };
            let boundary: Vec<_> = self.segments.iter().filter(is_boundary).collect();
            let texel = |index: usize| {
                let place = Vec2::new((index % GLYPH_TEXELS) as f32, (index / GLYPH_TEXELS) as f32) + 0.5;
                let point = self.corner + place * (self.side / GLYPH_TEXELS as f32);
                let squares = boundary.iter().map(|&&[from, to]| {
                    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
                    point.distance_squared(from.lerp(to, share.clamp(0.0, 1.0)))
                });
                let distance = squares.fold(f32::MAX, f32::min).sqrt() * if self.contains(point) { 1.0 } else { -1.0 };
                ((distance / Self::REACH * 0.5 + 0.5) * 255.0).round() as u8
            };
            (0..GLYPH_TEXELS * GLYPH_TEXELS).map(texel).collect()
        })
    }

    /// How far inside the outline a point is, by the field.
    #[cfg(feature = "text")]
    pub fn depth_at(&self, point: Vec2) -> f32 {
        let place = (point - self.corner) / self.side * GLYPH_TEXELS as f32 - 0.5;
        let place = place.clamp(Vec2::ZERO, Vec2::splat(GLYPH_TEXELS as f32 - 1.001));
        let (first, share) = (place.y as usize * GLYPH_TEXELS + place.x as usize, place.fract());
        let row = |at: usize| f32::from(self.field()[at]) * (1.0 - share.x) + f32::from(self.field()[at + 1]) * share.x;
        ((row(first) * (1.0 - share.y) + row(first + GLYPH_TEXELS) * share.y) / 127.5 - 1.0) * Self::REACH
    }

    /// By the non-zero winding rule.
    fn contains(&self, point: Vec2) -> bool {
        let crossing = |&[from, to]: &[Vec2; 2]| {
            let way = i32::from(to.y > point.y) - i32::from(from.y > point.y);
            if (to - from).perp_dot(point - from) * way as f32 > 0.0 { way } else { 0 }
        };
        self.segments.iter().map(crossing).sum::<i32>() != 0
    }
}
