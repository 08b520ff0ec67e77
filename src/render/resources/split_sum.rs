use std::f32::consts::{PI, TAU};

use glam::{FloatExt, UVec2, Vec2, Vec3A};
use half::f16;

use crate::render::gpu::{Gpu, TextureDesc, default_view};

/// Twin of `SPLIT_SUM_SIZE` in `shaders/material/lobes.wgsl`.
const SIZE: u32 = 32;

/// Visible normals are sampled so well that this many leave an error under 1%.
const SAMPLES: u32 = 128;

/// What GGX reflects in one bounce, as weights of f0 and f90, and what sheen reflects: by
/// √(n·v) along X, and by roughness along Y.
/// Karis 2013, "Real Shading in Unreal Engine 4".
pub fn split_sum_table(gpu: &mut Gpu) -> wgpu::TextureView {
    // Hammersley's points: a turn around the normal, and a height.
    let points: Vec<_> = (0..SAMPLES)
        .map(|i| (Vec2::from_angle(TAU * i.reverse_bits() as f32 / 2f32.powi(32)), (i as f32 + 0.5) / SAMPLES as f32))
        .collect();
    let squared_step = |step: u32| (step as f32 / (SIZE - 1) as f32).powi(2).max(1e-4);
    let lobe: Vec<_> = (0..SIZE).map(|step| SheenLobe::new(squared_step(step))).collect();
    let texels: Vec<_> = (0..SIZE * SIZE)
        .map(|texel| {
            let n_dot_v = squared_step(texel % SIZE);
            let Vec2 { x, y } = integrate(n_dot_v, squared_step(texel / SIZE), &points);
            [x, y, lobe[(texel / SIZE) as usize].albedo(n_dot_v), 0.0].map(f16::from_f32)
        })
        .collect();
    let table = gpu.texture(TextureDesc::sampled("split sum", UVec2::splat(SIZE), wgpu::TextureFormat::Rgba16Float));
    gpu.write_texture(&table, 0, bytemuck::cast_slice(&texels));
    default_view(&table)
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

/// Sheen of one roughness. Twin of `sheen_brdf` in `shaders/common/brdf.wgsl`.
struct SheenLobe {
    alpha: f32,
    /// Directions to the light, on the side of positive Y, each with its solid angle and its Λ.
    lights: Vec<(Vec3A, f32, f32)>,
}

impl SheenLobe {
    /// Twin of `MIN_SHEEN_ROUGHNESS` in `shaders/material/lobes.wgsl`, squared.
    const LEAST_ALPHA: f32 = 0.01;

    fn new(alpha: f32) -> Self {
        const RINGS: u32 = 12;
        const TURNS: u32 = 8;
        let mut lobe = Self { alpha: alpha.max(Self::LEAST_ALPHA), lights: Vec::new() };
        // The rings are closest at the horizon, where the lobe is.
        for root in (0..RINGS).map(|ring| (ring as f32 + 0.5) / RINGS as f32) {
            let (z, solid_angle) = (root * root, 2.0 * root * TAU / (RINGS * TURNS) as f32);
            let around = |turn| Vec2::from_angle((turn as f32 + 0.5) / TURNS as f32 * PI) * (1.0 - z * z).sqrt();
            let lambda = lobe.lambda(z);
            lobe.lights.extend((0..TURNS).map(|turn| (Vec3A::from((around(turn), z)), solid_angle, lambda)));
        }
        lobe
    }

    fn lambda(&self, cosine: f32) -> f32 {
        let ends =
            [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.9776, -1.27393), (-4.32054, -4.85967)];
        let [a, b, c, d, e] = ends.map(|(rough, smooth): (f32, f32)| rough.lerp(smooth, (1.0 - self.alpha).powi(2)));
        let fit = |x: f32| a / (1.0 + b * x.powf(c)) + d * x + e;
        if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) }.exp()
    }

    fn albedo(&self, n_dot_v: f32) -> f32 {
        let (to_eye, hidden) = (Vec3A::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v), 1.0 + self.lambda(n_dot_v));
        let reflected = self.lights.iter().map(|&(to_light, solid_angle, lambda)| {
            let halfway = to_eye + to_light;
            (1.0 - halfway.z * halfway.z / halfway.length_squared()).powf(0.5 / self.alpha) * solid_angle
                / (hidden + lambda)
        });
        (reflected.sum::<f32>() * (2.0 + 1.0 / self.alpha) / (TAU * 4.0 * n_dot_v)).min(1.0)
    }
}
