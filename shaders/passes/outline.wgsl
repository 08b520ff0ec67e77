// Colours the pixels that are near what a picture of ids shows, but not on it.

// The colour as the target takes it, and the width in pixels.
@group(0) @binding(0) var<uniform> outline: vec4<f32>;
@group(0) @binding(1) var ids: texture_2d<u32>;

fn is_covered(pixel: vec2<f32>) -> bool {
    return textureLoad(ids, clamp(vec2<i32>(floor(pixel)), vec2(0), vec2<i32>(textureDimensions(ids)) - 1), 0).x != 0u;
}

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    var is_near = false;
    // Two rings, so that a thin thing is not stepped over.
    for (var i = 0; i < 24; i++) {
        let turn = f32(i) * select(PI / 8.0, PI / 4.0, i >= 16);
        is_near |= is_covered(in.pixel.xy + vec2(cos(turn), sin(turn)) * outline.w * select(1.0, 0.5, i >= 16));
    }
    if !is_near || is_covered(in.pixel.xy) {
        discard;
    }
    return vec4(outline.rgb, 1.0);
}
