// Lays the point image of `points/draw.wgsl` into the targets of other passes, with its depth.

@group(0) @binding(1) var point_image: texture_2d<u32>;

// Twin of `MOST_EYE_DOME` in `passes/points/mod.rs`.
const MOST_EYE_DOME: f32 = 4.0;

fn texel_at(uv: vec2<f32>, offset: vec2<f32>) -> vec4<u32> {
    let size = vec2<f32>(textureDimensions(point_image));
    return textureLoad(point_image, vec2<u32>(clamp(uv * size + offset * view.supersampling, vec2(0.0), size - 1.0)), 0);
}

fn point_at(uv: vec2<f32>) -> vec4<u32> {
    let point = texel_at(uv, vec2(0.0));
    if point.w == 0u {
        discard;
    }
    return point;
}

struct PointColor {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// Eye-dome lighting (Boucheny 2009): a point is darker the farther it is behind its neighbours, measured in pixel sizes.
@fragment
fn point_color(in: FullscreenVaryings) -> PointColor {
    let point = point_at(in.uv);
    let color = unpack4x8unorm(point.z);
    let depth = bitcast<f32>(point.y);
    var behind = 0.0;
    for (var neighbour = 0u; neighbour < select(0u, 8u, color.a > 0.0); neighbour++) {
        let turn = f32(neighbour) * PI / 4.0;
        let other = texel_at(in.uv, vec2(cos(turn), sin(turn)) * 2.0);
        behind += select(0.0, max(depth - bitcast<f32>(other.y), 0.0), other.w != 0u);
    }
    let pixel_size = 2.0 * length(view.up) / view.size.y * view.supersampling * mix(1.0, depth, view.perspective);
    let shade = exp(-color.a * MOST_EYE_DOME * 0.025 * behind / pixel_size);
    return PointColor(vec4(linear_from_srgb(color.rgb) * max(shade, 0.04), 1.0), bitcast<f32>(point.w));
}

@fragment
fn point_mask(in: FullscreenVaryings) -> PointColor {
    return PointColor(vec4(1.0), bitcast<f32>(point_at(in.uv).w));
}

struct PointId {
    @location(0) bits: vec4<u32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn point_id(in: FullscreenVaryings) -> PointId {
    let point = point_at(in.uv);
    return PointId(vec4(point.xy, NO_NORMAL, 0u), bitcast<f32>(point.w));
}

// A point has no normal and no flow.
@fragment
fn point_channels(in: FullscreenVaryings) -> ChannelsWithDepth {
    let point = point_at(in.uv);
    return ChannelsWithDepth(point.y, point.x, point.z, 0u, vec2(0u), vec2(0u), bitcast<f32>(point.w));
}
