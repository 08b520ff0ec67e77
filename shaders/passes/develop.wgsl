// From a film to its picture, with or without denoising.
//
// The denoiser divides the light by the albedo, so that textures stay sharp, and blurs what is left with an à-trous wavelet
// that stops at edges and at differences that the noise cannot explain. Schied et al. 2017, "Spatiotemporal Variance-Guided
// Filtering".

// Twin of `DevelopUniform` in `passes/path_trace/develop.rs`.
struct Develop {
    samples: f32,
    // Between the taps of this level of the wavelet, in pixels.
    spacing: i32,
}

@group(0) @binding(1) var<uniform> develop: Develop;
@group(0) @binding(2) var film: texture_2d_array<f32>;
// The light over the albedo, and the standard deviation of its brightness.
@group(0) @binding(3) var signal: texture_2d<f32>;
@group(0) @binding(4) var guides: texture_2d<u32>;

// Keeps the light of a black surface from being divided by nothing.
const LEAST_ALBEDO: f32 = 0.01;
// How many standard deviations two pixels may differ by, and still be blurred together.
const NOISE_TOLERANCE: f32 = 2.0;
// The distance between two normals at which their weight has fallen to 1 / e.
const NORMAL_TOLERANCE: f32 = 0.25;

struct Guide {
    normal: vec3<f32>,
    distance: f32,
    // Of the distance, for each pixel.
    slope: vec2<f32>,
}

fn film_mean(pixel: vec2<i32>, first: i32) -> vec4<f32> {
    let at = clamp(pixel, vec2(0), vec2<i32>(textureDimensions(film)) - 1);
    return vec4(textureLoad(film, at, first, 0).x, textureLoad(film, at, first + 1, 0).x,
        textureLoad(film, at, first + 2, 0).x, textureLoad(film, at, first + 3, 0).x) / develop.samples;
}

fn albedo_at(pixel: vec2<i32>) -> vec3<f32> {
    return film_mean(pixel, FILM_ALBEDO).rgb + LEAST_ALBEDO;
}

fn with_sharp_light(pixel: vec2<i32>, light: vec3<f32>) -> vec4<f32> {
    let sharp = film_mean(pixel, FILM_SHARP_LIGHT);
    return vec4(min(light + sharp.rgb, vec3(HALF_MAX)), saturate(1.0 - sharp.a));
}

@fragment
fn noisy_picture(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(in.pixel.xy);
    return with_sharp_light(pixel, film_mean(pixel, FILM_LIGHT).rgb);
}

@fragment
fn denoised_picture(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(in.pixel.xy);
    return with_sharp_light(pixel, textureLoad(signal, pixel, 0).rgb * albedo_at(pixel));
}

// The bits of what the depth buffer is to hold. It is the farthest of a pixel's samples, so that a line on a surface shows.
@fragment
fn farthest_depth(in: FullscreenVaryings) -> @location(0) u32 {
    let depth = textureLoad(film, vec2<i32>(in.pixel.xy), FILM_ALBEDO + 3, 0).x;
    let clip = view.clip_from_relative * vec4(view.forward * depth, 1.0);
    return bitcast<u32>(select(saturate(clip.z / clip.w), 0.0, depth > 1e29));
}

@fragment
fn split_signal(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(in.pixel.xy);
    let light = film_mean(pixel, FILM_LIGHT);
    let albedo = albedo_at(pixel);
    // A few samples cannot tell their own variance, so it is taken to be as large as their mean.
    let squared_mean = brightness(light.rgb) * brightness(light.rgb);
    let variance = (max(light.a - squared_mean, 0.0) + squared_mean / develop.samples) / develop.samples;
    let over_albedo = light.rgb / albedo;
    let scale = brightness(over_albedo) / max(brightness(light.rgb), 1e-20);
    return min(vec4(over_albedo, sqrt(variance) * scale), vec4(HALF_MAX));
}

fn distance_at(pixel: vec2<i32>) -> f32 {
    return textureLoad(film, clamp(pixel, vec2(0), vec2<i32>(textureDimensions(film)) - 1), FILM_NORMAL + 3, 0).x / develop.samples;
}

@fragment
fn pack_guides(in: FullscreenVaryings) -> @location(0) vec4<u32> {
    let pixel = vec2<i32>(in.pixel.xy);
    let own = film_mean(pixel, FILM_NORMAL);
    let ahead = vec2(distance_at(pixel + vec2(1, 0)), distance_at(pixel + vec2(0, 1))) - own.w;
    let behind = own.w - vec2(distance_at(pixel - vec2(1, 0)), distance_at(pixel - vec2(0, 1)));
    // The gentler side is the one that is on the same surface.
    let slope = clamp(select(behind, ahead, abs(ahead) < abs(behind)) / max(own.w, 1e-20), vec2(-1.0), vec2(1.0));
    return vec4(pack2x16float(own.xy), pack2x16float(vec2(own.z, 0.0)), bitcast<u32>(own.w), pack2x16float(slope));
}

fn load_guide(pixel: vec2<i32>) -> Guide {
    let packed = textureLoad(guides, pixel, 0);
    let distance = bitcast<f32>(packed.z);
    return Guide(vec3(unpack2x16float(packed.x), unpack2x16float(packed.y).x), distance, unpack2x16float(packed.w) * distance);
}

// How unlike two pixels' surfaces are, as the logarithm of a weight.
fn surface_difference(own: Guide, other: Guide, offset: vec2<f32>) -> f32 {
    // The mean normal of a pixel on an edge is short. Such a pixel is like few others, so it takes from both sides.
    let spread = saturate(1.0 - dot(own.normal, own.normal));
    let turn = own.normal - other.normal;
    let rise = dot(own.slope, offset);
    let gap = abs(other.distance - own.distance - rise) / (0.5 * abs(rise) + 0.02 * own.distance + 1e-20);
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
    let guide = load_guide(pixel);
    let variance = local_variance(pixel);
    var sum = vec4(0.0);
    var total = 0.0;
    for (var i = 0; i < 25; i++) {
        let step = vec2(i % 5, i / 5) - 2;
        let at = pixel + step * develop.spacing;
        if is_inside(at) {
            let other = textureLoad(signal, at, 0);
            let change = own.rgb - other.rgb;
            let explained = NOISE_TOLERANCE * NOISE_TOLERANCE * (variance + other.a * other.a) + 1e-12;
            let difference = brightness(change * change) / explained + surface_difference(guide, load_guide(at), vec2<f32>(at - pixel));
            let weight = exp(-difference - 0.45 * f32(dot(step, step)));
            sum += vec4(other.rgb * weight, other.a * other.a * weight * weight);
            total += weight;
        }
    }
    return vec4(sum.rgb, sqrt(sum.a)) / total;
}
