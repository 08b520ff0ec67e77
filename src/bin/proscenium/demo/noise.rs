//! Chance that is the same on every run.

use proscenium::glam::{FloatExt, Vec2};

/// A number in `0..1` that depends only on the two given. The mixing steps are those of MurmurHash3's finaliser.
pub fn random(index: u32, stream: u32) -> f32 {
    let mut bits = index.wrapping_add(stream.wrapping_add(1).wrapping_mul(0x9e37_79b9));
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    ((bits ^ bits >> 16) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise in `0..1`, with features about one unit across, and finer ones in each further octave.
pub fn noise(at: Vec2, octaves: u32) -> f32 {
    let layer = |octave: u32| {
        let at = Vec2::from_angle(octave as f32).rotate(at) * (1 << octave) as f32;
        let (cell, t) = (at.floor().as_ivec2(), (at - at.floor()).map(|t| t.smoothstep(0.0, 1.0)));
        let corner =
            |x: i32, y: i32| random((cell.x + x).wrapping_mul(73_856_093).wrapping_add(cell.y + y) as u32, octave);
        corner(0, 0).lerp(corner(1, 0), t.x).lerp(corner(0, 1).lerp(corner(1, 1), t.x), t.y) / (1 << octave) as f32
    };
    (0..octaves).map(layer).sum::<f32>() / (2.0 - 2.0 / (1 << octaves) as f32)
}
