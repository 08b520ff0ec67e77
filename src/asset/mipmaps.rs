//! Mipmaps of RGBA bytes, made in linear light.

use glam::{UVec2, Vec3, Vec4};

use super::{AlphaMode, color};

/// All levels, from the one given down to a single texel. `alpha_mode` says what alpha will be used for.
pub(super) fn chain(rgba: Vec<u8>, size: UVec2, is_srgb: bool, alpha_mode: AlphaMode) -> Vec<Vec<u8>> {
    let (mut levels, is_coverage) = (vec![rgba], alpha_mode != AlphaMode::Opaque);
    let size_of = |level: usize| (size >> level as u32).max(UVec2::ONE);
    for level in 0..size.max_element().ilog2() as usize {
        levels.push(halve(&levels[level], size_of(level), is_srgb, is_coverage));
    }
    if let AlphaMode::Mask(cutoff) = alpha_mode {
        let cutoff = cutoff * 255.0;
        let passing = levels[0].as_chunks::<4>().0.iter().filter(|texel| f32::from(texel[3]) >= cutoff).count();
        let coverage = passing as f32 / (levels[0].len() / 4) as f32;
        for (level, rgba) in levels.iter_mut().enumerate().skip(1) {
            keep_coverage(rgba.as_chunks_mut().0, size_of(level), cutoff, coverage);
        }
    }
    for (level, rgba) in levels.iter_mut().enumerate().filter(|_| is_coverage) {
        bleed(rgba.as_chunks_mut().0, size_of(level));
    }
    levels
}

/// Steps of the encoding table: enough that every sRGB value survives the round trip.
const ENCODING_STEPS: usize = 4096;

/// A box filter. Twin of `shaders/passes/mipmap.wgsl`.
fn halve(rgba: &[u8], size: UVec2, is_srgb: bool, weighs_by_alpha: bool) -> Vec<u8> {
    type Curve = fn(f32) -> f32;
    let (decode, encode): (Curve, Curve) = match is_srgb {
        true => (color::linear_from_srgb, color::srgb_from_linear),
        false => (|value| value, |value| value),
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
            let (mut sum, mut total) = (Vec4::ZERO, 0.0);
            for row in rows {
                let start = row as usize * size.x as usize;
                for &[r, g, b, a] in &texels[start + columns.start as usize..start + columns.end as usize] {
                    // Texels that are all invisible keep their plain mean.
                    let weight = if weighs_by_alpha { f32::from(a) + 1e-3 } else { 1.0 };
                    let color = Vec3::new(decoded[r as usize], decoded[g as usize], decoded[b as usize]);
                    (sum, total) = (sum + (color * weight).extend(a.into()), total + weight);
                }
            }
            let mean = sum / Vec4::new(total, total, total, count);
            let [r, g, b] = [mean.x, mean.y, mean.z].map(|linear| encoded[(linear * last_step + 0.5) as usize]);
            halved.extend([r, g, b, (mean.w + 0.5) as u8]);
        }
    }
    halved
}

/// The index of the texel at an offset from another, wrapping around.
fn neighbour(index: usize, size: UVec2, (right, down): (isize, isize)) -> usize {
    let wrapped = |at: usize, step: isize, side: u32| (at + side as usize).wrapping_add_signed(step) % side as usize;
    let width = size.x as usize;
    wrapped(index / width, down, size.y) * width + wrapped(index % width, right, size.x)
}

/// Gives each invisible texel the colour of its most visible neighbour, since filtering mixes the two.
fn bleed(texels: &mut [[u8; 4]], size: UVec2) {
    const AROUND: [(isize, isize); 8] = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1)];
    let width = size.x as usize;
    for index in 0..texels.len() {
        if texels[index][3] > 0 {
            continue;
        }
        let is_inside = index > width && index + width + 1 < texels.len() && (1..width - 1).contains(&(index % width));
        let around = AROUND.map(|(right, down)| match is_inside {
            true => texels[index.wrapping_add_signed(down * width as isize + right)],
            false => texels[neighbour(index, size, (right, down))],
        });
        if let Some([r, g, b, 1..=255]) = around.into_iter().max_by_key(|texel| texel[3]) {
            texels[index] = [r, g, b, 0];
        }
    }
}

/// Scales a level's alpha so that as much of it passes the cutoff as of the first level. Otherwise thin things average
/// out below the cutoff and vanish with distance. Castaño 2010, "Computing Alpha Mipmaps".
fn keep_coverage(texels: &mut [[u8; 4]], size: UVec2, cutoff: f32, coverage: f32) {
    /// A level within this share of the right coverage is left as it is.
    const CLOSE_ENOUGH: f32 = 0.05;
    /// A fine, regular pattern averages to one value, which passes everywhere or nowhere. Noise of this share breaks it up.
    const DITHER: f32 = 0.4;

    let mut alphas: Vec<_> = texels.iter().map(|texel| f32::from(texel[3])).collect();
    let miss = |share: f32| (share - coverage).abs();
    if miss(shares_passing(&alphas, size)[bin_of(cutoff)]) <= coverage * CLOSE_ENOUGH {
        return;
    }
    for (index, alpha) in alphas.iter_mut().enumerate() {
        let noise =
            (index as u32).wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b) as f32 / 2f32.powi(32);
        *alpha *= 1.0 + (noise * 2.0 - 1.0) * DITHER * (1.0 - *alpha / 255.0);
    }
    let shares = shares_passing(&alphas, size);
    // Of thresholds that are as good, the nearest to the cutoff changes the least.
    let rank = |&bin: &usize| (miss(shares[bin]).to_bits(), bin.abs_diff(bin_of(cutoff)));
    let Some(threshold) = (1..shares.len()).min_by_key(rank) else { return };
    let scale = cutoff * BINS_A_STEP / threshold as f32;
    for (texel, alpha) in texels.iter_mut().zip(alphas) {
        texel[3] = (alpha * scale).round() as u8;
    }
}

const BINS_A_STEP: f32 = 8.0;

fn bin_of(alpha: f32) -> usize {
    (alpha.clamp(0.0, 255.0) * BINS_A_STEP) as usize
}

/// For each bin, the share of a level whose filtered alpha is in that bin or above.
fn shares_passing(alphas: &[f32], size: UVec2) -> Vec<f32> {
    let mut counts = vec![0usize; bin_of(255.0) + 1];
    for (index, own) in alphas.iter().enumerate() {
        // One sample a texel, a quarter of the way to its neighbours.
        let [right, below, across] = [(1, 0), (0, 1), (1, 1)].map(|step| alphas[neighbour(index, size, step)]);
        counts[bin_of((9.0 * own + 3.0 * (right + below) + across) / 16.0)] += 1;
    }
    let mut remaining = alphas.len();
    let share = |count| {
        let passing = remaining;
        remaining -= count;
        passing as f32 / alphas.len() as f32
    };
    counts.into_iter().map(share).collect()
}
