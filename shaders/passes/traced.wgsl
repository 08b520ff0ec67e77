// Lays a traced picture over the background, with its depth, for the surfaces that are rasterised to be drawn against.

@group(0) @binding(0) var traced_color: texture_2d<f32>;
@group(0) @binding(1) var traced_depth: texture_2d<u32>;

struct ColorAndDepth {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> ColorAndDepth {
    let pixel = vec2<u32>(in.pixel.xy);
    return ColorAndDepth(textureLoad(traced_color, pixel, 0), bitcast<f32>(textureLoad(traced_depth, pixel, 0).x));
}
