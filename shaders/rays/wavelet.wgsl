// One level of the denoiser: an à-trous wavelet that stops at edges, and at differences that the noise cannot explain. Schied
// et al. 2017, "Spatiotemporal Variance-Guided Filtering".

// Of its square of taps.
override SIDE: i32 = 5;

// Between the taps, in pixels, in `x`.
@group(0) @binding(0) var<uniform> spacing: vec4<i32>;
// The light, and the standard deviation of its brightness.
@group(0) @binding(1) var signal: texture_2d<f32>;
@group(0) @binding(2) var guides: texture_2d<u32>;

// How many standard deviations two pixels may differ by, and still be blurred together.
const NOISE_TOLERANCE: f32 = 2.0;
// The distance between two normals at which their weight has fallen to 1 / e.
const NORMAL_TOLERANCE: f32 = 0.25;

// How unlike two pixels' surfaces are, as the logarithm of a weight.
fn surface_difference(own: Guide, other: Guide, offset: vec2<f32>) -> f32 {
    // The mean normal of a pixel on an edge is short. Such a pixel is like few others, so it takes from both sides.
    let spread = saturate(1.0 - dot(own.normal, own.normal));
    let turn = own.normal - other.normal;
    let rise = dot(own.slope, offset);
    let gap = abs(other.distance - own.distance - rise) / (0.5 * abs(rise) + 0.02 * abs(own.distance) + 1e-20);
    return dot(turn, turn) / (NORMAL_TOLERANCE * NORMAL_TOLERANCE + spread) + gap;
}

fn is_inside(pixel: vec2<i32>) -> bool {
    return all(vec2<u32>(pixel) < textureDimensions(signal));
}

// One pixel's own variance is too noisy to steer by.
fn local_variance(pixel: vec2<i32>) -> f32 {
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let step = vec2(i % 3, i / 3) - 1;
        let deviation = textureLoad(signal, select(pixel, pixel + step, is_inside(pixel + step)), 0).a;
        sum += deviation * deviation * f32((2 - abs(step.x)) * (2 - abs(step.y))) / 16.0;
    }
    return sum;
}

@fragment
fn wavelet(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(in.pixel.xy);
    let own = textureLoad(signal, pixel, 0);
    let guide = unpack_guide(textureLoad(guides, pixel, 0));
    // A lone bright pixel must take as much from its neighbours as they take from it, or it stays as a dot.
    let variance = max(local_variance(pixel), own.a * own.a);
    var sum = vec4(0.0);
    var total = 0.0;
    var taps_variance = 0.0;
    for (var i = 0; i < SIDE * SIDE; i++) {
        let step = vec2(i % SIDE, i / SIDE) - SIDE / 2;
        let at = pixel + step * spacing.x;
        if is_inside(at) {
            let other = textureLoad(signal, at, 0);
            let change = own.rgb - other.rgb;
            let explained = NOISE_TOLERANCE * NOISE_TOLERANCE * (variance + other.a * other.a) + 1e-12;
            let unlikeness = surface_difference(guide, unpack_guide(textureLoad(guides, at, 0)), vec2<f32>(at - pixel));
            let difference = brightness(change * change) / explained + unlikeness;
            let weight = exp(-difference - 0.45 * f32(dot(step, step)));
            sum += vec4(other.rgb * weight, other.a * other.a * weight * weight);
            total += weight;
            taps_variance += other.a * other.a * weight;
        }
    }
    // After the first level the taps share much of their noise, and four times the area leaves a quarter of the variance.
    let least_variance = select(0.0, taps_variance / total / 4.0, spacing.x > 1);
    return vec4(sum.rgb / total, sqrt(max(sum.a / (total * total), least_variance)));
}
