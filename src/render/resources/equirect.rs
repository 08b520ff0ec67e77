use std::f32::consts::PI;

use glam::{UVec2, Vec3};

/// Halves an equirectangular radiance map. Texels are weighted by their solid angle, so that a sun keeps its energy.
pub(super) fn halve(texels: &[Vec3], size: UVec2) -> (Vec<Vec3>, UVec2) {
    let half = (size / 2).max(UVec2::ONE);
    let mut sums = vec![(Vec3::ZERO, 0.0); (half.x * half.y) as usize];
    for (y, row) in (0..).zip(texels.chunks(size.x as usize)) {
        let weight = ((y as f32 + 0.5) / size.y as f32 * PI).sin();
        for (x, texel) in (0..).zip(row) {
            let at = (UVec2::new(x, y) / 2).min(half - 1);
            let sum = &mut sums[(at.y * half.x + at.x) as usize];
            *sum = (sum.0 + *texel * weight, sum.1 + weight);
        }
    }
    (sums.into_iter().map(|(sum, weight)| sum / weight).collect(), half)
}
