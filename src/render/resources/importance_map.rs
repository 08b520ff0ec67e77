//! The probabilities with which rays are sent towards each part of an environment.

use std::{f32::consts::PI, ops::Range};

use glam::{UVec2, Vec3, Vec4};

use crate::{
    asset::Environment,
    render::gpu::{Gpu, TextureDesc, default_view},
};

/// Twin of `IMPORTANCE_LEVELS` in `shaders/rays/environment.wgsl`.
const LEVELS: u32 = 9;
/// A leaf is then about as wide as the sun.
const SIDE: u32 = 1 << LEVELS;

/// A quadtree over the picture, as mip levels. Each texel has the bits of its four quarters' probabilities.
pub fn importance_map(gpu: &mut Gpu, environment: &Environment) -> wgpu::TextureView {
    let desc = TextureDesc::sampled("importance map", UVec2::splat(SIDE / 2), wgpu::TextureFormat::Rgba32Uint);
    let (texture, mut probabilities) = (gpu.texture(TextureDesc { levels: LEVELS, ..desc }), leaves(environment));
    for level in 0..LEVELS {
        let side = SIDE as usize >> level;
        let quarters_of = |index: usize| {
            let first = index / (side / 2) * 2 * side + index % (side / 2) * 2;
            Vec4::from([0, 1, side, side + 1].map(|offset| probabilities[first + offset]))
        };
        let texels: Vec<_> = (0..side * side / 4).map(quarters_of).collect();
        gpu.write_texture(&texture, level, bytemuck::cast_slice(&texels));
        probabilities = texels.into_iter().map(Vec4::element_sum).collect();
    }
    default_view(&texture)
}

/// A surface's own samples find the even part of the light well, so half of the mean is left to them. Karlík et al. 2019,
/// "MIS Compensation".
fn leaves(environment: &Environment) -> Vec<f32> {
    let places = || (0..SIDE * SIDE).map(|index| UVec2::new(index % SIDE, index / SIDE));
    let area = |leaf: UVec2| f64::from(((leaf.y as f32 + 0.5) / SIDE as f32 * PI).sin());
    let brightness: Vec<_> = places().map(|leaf| brightness_of(environment, leaf)).collect();
    let mean =
        places().zip(&brightness).map(|(leaf, own)| own * area(leaf)).sum::<f64>() / places().map(area).sum::<f64>();
    let weight = |(leaf, own): (UVec2, &f64)| (own - mean / 2.0).max(mean / 20.0).max(1e-30) * area(leaf);
    let total: f64 = places().zip(&brightness).map(weight).sum();
    places().zip(&brightness).map(|leaf| (weight(leaf) / total) as f32).collect()
}

/// The mean of the texels that bilinear filtering reads within a leaf.
fn brightness_of(environment: &Environment, leaf: UVec2) -> f64 {
    let size = environment.size().as_ivec2();
    let texels = |leaf: u32, count: i32| -> Range<i32> {
        let [start, end] = [leaf, leaf + 1].map(|edge| edge as f32 / SIDE as f32 * count as f32 - 0.5);
        start.floor() as i32..end.ceil() as i32 + 1
    };
    let (columns, rows) = (texels(leaf.x, size.x), texels(leaf.y, size.y));
    let count = (columns.len() * rows.len()) as f64;
    let index = |x: i32, y: i32| y.clamp(0, size.y - 1) as usize * size.x as usize + x.rem_euclid(size.x) as usize;
    let radiance = rows.flat_map(|y| columns.clone().map(move |x| environment.radiance()[index(x, y)]));
    radiance.map(|texel| texel.max(Vec3::ZERO).as_dvec3().element_sum()).sum::<f64>() / count
}
