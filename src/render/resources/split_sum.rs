use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3A};
use half::f16;

use crate::render::gpu::{Gpu, TextureShape, whole_view};

/// Twin of `SPLIT_SUM_SIZE` in `shaders/lighting.wgsl`.
const SIZE: u32 = 32;

/// Visible normals are sampled so well that this many leave an error under 1%.
const SAMPLES: u32 = 128;

/// What GGX reflects in one bounce, as a scale and a bias of f0: by √(n·v) along X, and by roughness along Y.
/// Karis 2013, "Real Shading in Unreal Engine 4".
pub(in crate::render) fn split_sum_table(gpu: &mut Gpu) -> wgpu::TextureView {
    // Hammersley's points: a turn around the normal, and a height.
    let points: Vec<_> = (0..SAMPLES)
        .map(|i| (Vec2::from_angle(TAU * i.reverse_bits() as f32 / 2f32.powi(32)), (i as f32 + 0.5) / SAMPLES as f32))
        .collect();
    let squared_step = |step: u32| (step as f32 / (SIZE - 1) as f32).powi(2).max(1e-4);
    let texels: Vec<_> = (0..SIZE * SIZE)
        .map(|texel| {
            integrate(squared_step(texel % SIZE), squared_step(texel / SIZE), &points).to_array().map(f16::from_f32)
        })
        .collect();
    let table = gpu.texture(TextureShape::sampled("split sum", UVec2::splat(SIZE), wgpu::TextureFormat::Rg16Float));
    gpu.write_texture(&table, 0, bytemuck::cast_slice(&texels));
    whole_view(&table)
}

/// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
fn integrate(n_dot_v: f32, alpha: f32, points: &[(Vec2, f32)]) -> Vec2 {
    let to_eye = Vec3A::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let stretch = Vec3A::new(alpha, alpha, 1.0);
    let stretched_eye = (to_eye * stretch).normalize();
    // Smith's Λ, plus a half.
    let hidden = |cosine: f32| 0.5 * (1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt();
    let reflected = points.iter().filter_map(|&(turn, height)| {
        let z = (1.0 - height) * (1.0 + stretched_eye.z) - stretched_eye.z;
        let on_cap = Vec3A::from((turn * (1.0 - z * z).max(0.0).sqrt(), z));
        let halfway = ((on_cap + stretched_eye) * stretch).normalize();
        let v_dot_h = to_eye.dot(halfway);
        let n_dot_l = 2.0 * v_dot_h * halfway.z - n_dot_v;
        let fresnel = (1.0 - v_dot_h).powi(5);
        (n_dot_l > 0.0)
            .then(|| Vec2::new(1.0 - fresnel, fresnel) * (hidden(n_dot_v) + 0.5) / (hidden(n_dot_v) + hidden(n_dot_l)))
    });
    reflected.sum::<Vec2>() / points.len() as f32
}
