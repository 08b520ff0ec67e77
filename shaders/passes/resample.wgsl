// Copies a picture, to the same size or to another.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

fn tap(uv: vec2<f32>, x: f32, y: f32) -> vec4<f32> {
    return textureSampleLevel(source, source_sampler, uv + vec2(x, y) / vec2<f32>(textureDimensions(source)), 0.0);
}

@fragment
fn copy(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    return tap(in.uv, 0.0, 0.0);
}

// Four bilinear taps make the binomial filter 1 3 3 1 along each axis.
@fragment
fn blur(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    return (tap(in.uv, -0.75, -0.75) + tap(in.uv, 0.75, -0.75) + tap(in.uv, -0.75, 0.75) + tap(in.uv, 0.75, 0.75)) / 4.0;
}

// From the mip level that suits the target's size.
@fragment
fn minify(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    return textureSample(source, source_sampler, in.uv);
}

// For a source that holds sRGB, but whose format does not decode it.
@fragment
fn decode(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let texel = tap(in.uv, 0.0, 0.0);
    return vec4(linear_from_srgb(texel.rgb), texel.a);
}
