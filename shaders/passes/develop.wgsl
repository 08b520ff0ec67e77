// From a film to its picture, with or without denoising. The denoiser gets the light divided by the albedo, so that
// textures stay sharp.

// How many samples each pixel has, in `x`.
@group(0) @binding(1) var<uniform> samples: vec4<f32>;
@group(0) @binding(2) var film: texture_2d_array<f32>;
// The light over the albedo, and the standard deviation of its brightness.
@group(0) @binding(3) var signal: texture_2d<f32>;

// Keeps the light of a black surface from being divided by nothing.
const LEAST_ALBEDO: f32 = 0.01;

fn film_mean(pixel: vec2<i32>, first: i32) -> vec4<f32> {
    let at = clamp(pixel, vec2(0), vec2<i32>(textureDimensions(film)) - 1);
    return vec4(textureLoad(film, at, first, 0).x, textureLoad(film, at, first + 1, 0).x,
        textureLoad(film, at, first + 2, 0).x, textureLoad(film, at, first + 3, 0).x) / samples.x;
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
    let over_albedo = light.rgb / albedo;
    let scale = brightness(over_albedo) / max(brightness(light.rgb), 1e-20);
    return min(vec4(over_albedo, deviation_of_mean(light, samples.x) * scale), vec4(HALF_MAX));
}

fn distance_at(pixel: vec2<i32>) -> f32 {
    return textureLoad(film, clamp(pixel, vec2(0), vec2<i32>(textureDimensions(film)) - 1), FILM_NORMAL + 3, 0).x / samples.x;
}

@fragment
fn pack_guides(in: FullscreenVaryings) -> @location(0) vec4<u32> {
    let pixel = vec2<i32>(in.pixel.xy);
    let own = film_mean(pixel, FILM_NORMAL);
    let ahead = vec2(distance_at(pixel + vec2(1, 0)), distance_at(pixel + vec2(0, 1)));
    let behind = vec2(distance_at(pixel - vec2(1, 0)), distance_at(pixel - vec2(0, 1)));
    return pack_guide(Guide(own.xyz, own.w, slope_between(behind, own.w, ahead), 0.0));
}
