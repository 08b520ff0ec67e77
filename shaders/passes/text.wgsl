// Text labels over the finished picture. Small glyphs and halos come from distance fields, and large glyphs from their outlines.

// Off when the target's format encodes by itself.
override ENCODES: bool = true;

// How many ems from its outline a field measures. Twin of the constant in `asset/text/glyph.rs`.
const REACH: f32 = 0.14;
const GLYPH_TEXELS: f32 = 48.0;
// In ems, and the most in pixels.
const HALO_WIDTH: vec2<f32> = vec2(0.1, 4.0);

// The target's size in pixels, then nothing.
@group(0) @binding(0) var<uniform> size: vec4<f32>;
@group(0) @binding(1) var fields: texture_2d<f32>;
@group(0) @binding(2) var field_sampler: sampler;
// Both ends of each straight piece, as shares of its glyph's square.
@group(0) @binding(3) var<storage> segments: array<vec4<f32>>;
@group(0) @binding(4) var surfaces: texture_2d<u32>;

// Twin of `GlyphQuad` in `passes/text/mod.rs`.
struct Quad {
    // The top left and the side of its square, and an em, in pixels.
    @location(0) square: vec4<f32>,
    // The label's point in pixels, the least depth that does not hide it, and 1 for a halo.
    @location(1) anchor: vec4<f32>,
    // Its field's corner in texels as two halves, its premultiplied sRGB colour, and its range of segments.
    @location(2) words: vec4<u32>,
}

struct TextVaryings {
    @builtin(position) pixel: vec4<f32>,
    @location(0) share: vec2<f32>,
    // The side, the em, and the halo's width, in pixels.
    @location(1) @interpolate(flat) sizes: vec3<f32>,
    @location(2) @interpolate(flat) words: vec4<u32>,
}

// It shows if any pixel around its point does, since it often lies on a surface or on an edge.
fn is_hidden(anchor: vec3<f32>) -> bool {
    let texels = vec2<f32>(textureDimensions(surfaces));
    var is_hidden = true;
    for (var corner = 0u; corner < 4u; corner++) {
        let at = (anchor.xy + vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) / size.xy * texels;
        let texel = textureLoad(surfaces, vec2<u32>(clamp(at, vec2(0.0), texels - 1.0)), 0);
        is_hidden &= texel.x != 0u && bitcast<f32>(texel.y) < anchor.z;
    }
    return is_hidden;
}

@vertex
fn text_vertex(quad: Quad, @builtin(vertex_index) corner: u32) -> TextVaryings {
    let share = vec2(f32(corner & 1u), f32(corner >> 1u));
    let at = ((quad.square.xy + share * quad.square.z) / size.xy - 0.5) * vec2(2.0, -2.0);
    let halo = min(HALO_WIDTH.x * quad.square.w, HALO_WIDTH.y) * quad.anchor.w;
    return TextVaryings(vec4(at, select(0.0, -1.0, is_hidden(quad.anchor.xyz)), 1.0), share, vec3(quad.square.zw, halo), quad.words);
}

// The signed share of the unit square around zero that lies to the left of a segment.
fn area_left_of(start: vec2<f32>, end: vec2<f32>) -> f32 {
    let heights = clamp(vec2(start.y, end.y), vec2(-0.5), vec2(0.5));
    let across = start.x + (heights - start.y) * (end.x - start.x) / (end.y - start.y) + 0.5;
    let ends = vec2(min(across.x, across.y), max(across.x, across.y));
    let integrals = saturate(ends) * saturate(ends) / 2.0 + max(ends, vec2(1.0));
    let mean = select((integrals.y - integrals.x) / (ends.y - ends.x), saturate(ends.x), ends.y - ends.x < 1e-2);
    return select(0.0, mean * (heights.y - heights.x), heights.x != heights.y);
}

@fragment
fn text_fragment(in: TextVaryings) -> @location(0) vec4<f32> {
    let corner = vec2(f32(in.words.x & 0xffffu), f32(in.words.x >> 16u));
    let texel = corner + clamp(in.share * GLYPH_TEXELS, vec2(0.5), vec2(GLYPH_TEXELS - 0.5));
    let field = textureSampleLevel(fields, field_sampler, texel / vec2<f32>(textureDimensions(fields)), 0.0).r;
    let inside = (field * 2.0 - 1.0) * REACH * in.sizes.y;
    // A little bolder, as thin stems would otherwise be grey at small sizes.
    var coverage = saturate(inside + in.sizes.z + 0.65) * saturate(field * 16.0);

    // Where a texel is wider than a pixel, the field rounds corners. So pixels near the outline measure it exactly.
    let texel_size = in.sizes.x / GLYPH_TEXELS;
    let is_exact = texel_size > 1.0 && in.sizes.z == 0.0 && abs(inside) < texel_size * 1.5;
    var area = 0.0;
    for (var index = in.words.z; index < select(0u, in.words.w, is_exact); index++) {
        let ends = (segments[index] - in.share.xyxy) * in.sizes.x;
        area += area_left_of(ends.xy, ends.zw);
    }
    coverage = select(coverage, saturate(abs(area)), is_exact);

    let color = unpack4x8unorm(in.words.y);
    let straight = color.rgb / max(color.a, 1e-6);
    return vec4(select(linear_from_srgb(straight), straight, ENCODES), 1.0) * (color.a * coverage);
}
