// Flat triangles over the finished picture. Colours are premultiplied sRGB, and are blended so where the target allows.

// Off when the target's format encodes by itself.
override ENCODES: bool = true;

// The target's size in pixels, then nothing.
@group(0) @binding(0) var<uniform> size: vec4<f32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

struct OverlayVaryings {
    @builtin(position) pixel: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) color: vec4<f32>,
}

// Its arguments are the twin of `OverlayVertex`.
@vertex
fn overlay_vertex(@location(0) position: vec2<f32>, @location(1) uv: vec2<f32>, @location(2) color: vec4<f32>) -> OverlayVaryings {
    return OverlayVaryings(vec4((position / size.xy - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), uv, color);
}

@fragment
fn fullscreen_fragment(in: OverlayVaryings) -> @location(0) vec4<f32> {
    let color = in.color * textureSampleLevel(picture, picture_sampler, in.uv, 0.0);
    return vec4(select(linear_from_srgb(color.rgb), color.rgb, ENCODES), color.a);
}
