// Flat triangles over the finished picture. Colours are premultiplied sRGB, and are blended so where the target allows.

// Off when the target's format encodes by itself.
override ENCODES: bool = true;
// Whether each vertex chooses among the pictures.
override BINDS_SEVERAL: bool = false;

// The target's size in pixels, then nothing.
@group(0) @binding(0) var<uniform> size: vec4<f32>;
@group(0) @binding(1) var picture_sampler: sampler;
@group(0) @binding(2) var picture_0: texture_2d<f32>;
@group(0) @binding(3) var picture_1: texture_2d<f32>;
@group(0) @binding(4) var picture_2: texture_2d<f32>;
@group(0) @binding(5) var picture_3: texture_2d<f32>;

struct OverlayVaryings {
    @builtin(position) pixel: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) color: vec4<f32>,
    @location(2) @interpolate(flat) slot: u32,
}

// Its first three arguments are the twin of `OverlayVertex`.
@vertex
fn overlay_vertex(@location(0) position: vec2<f32>, @location(1) uv: vec2<f32>, @location(2) color: vec4<f32>, @location(3) slot: u32) -> OverlayVaryings {
    return OverlayVaryings(vec4((position / size.xy - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), uv, color, slot);
}

fn sample_picture(slot: u32, uv: vec2<f32>) -> vec4<f32> {
    if BINDS_SEVERAL {
        switch slot {
            case 1u: { return textureSampleLevel(picture_1, picture_sampler, uv, 0.0); }
            case 2u: { return textureSampleLevel(picture_2, picture_sampler, uv, 0.0); }
            case 3u: { return textureSampleLevel(picture_3, picture_sampler, uv, 0.0); }
            default: {}
        }
    }
    return textureSampleLevel(picture_0, picture_sampler, uv, 0.0);
}

@fragment
fn fullscreen_fragment(in: OverlayVaryings) -> @location(0) vec4<f32> {
    let color = in.color * sample_picture(in.slot, in.uv);
    return vec4(select(linear_from_srgb(color.rgb), color.rgb, ENCODES), color.a);
}
