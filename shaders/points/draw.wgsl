// Draws a cloud's points, each as the disc within one triangle, into the point image.
//
// A texel of that has the point's id, its view depth, its sRGB colour with the strength of eye-dome lighting as alpha, and
// the depth buffer's value, which is 0 where there is no point. A sensor's channels get a segmentation in place of id and colour.

override HAS_FIELD: bool = false;
override IS_CUT: bool = false;
override WRITES_SEGMENTATION: bool = false;

// Twin of the constant in `command/hit.rs`.
const PAGE_POINTS: u32 = 128u;
// In pixels. The least is half a pixel's diagonal, so that no point falls between pixels.
const RADII: vec2<f32> = vec2(0.71, 128.0);

// Twin of `CloudUniform` in `passes/points/mod.rs`.
struct Cloud {
    relative_from_cloud: mat3x4<f32>,
    // In sRGB, with the strength of eye-dome lighting.
    tint: vec4<f32>,
    // A radius in the target's pixels is the first, plus the second over the clip position's W.
    radius: vec2<f32>,
    entry_from_value: vec2<f32>,
    segmentation: vec2<u32>,
    color_map: array<vec4<u32>, 64>,
}

@group(0) @binding(1) var<uniform> cloud: Cloud;
@group(0) @binding(2) var<storage> points: array<vec4<u32>>;

// Twin of `PageInstance` there.
struct Page {
    @location(0) first_point: u32,
    @location(1) count: u32,
    @location(2) first_id: u32,
    // Points grow to close the gaps of a coarse level of detail.
    @location(3) least_radius: f32,
}

struct PointVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) bits: vec3<u32>,
    // In radii.
    @location(1) offset: vec2<f32>,
}

fn color_of(shown: u32) -> vec3<f32> {
    if !HAS_FIELD {
        return unpack4x8unorm(shown).rgb;
    }
    let entry = u32(clamp(bitcast<f32>(shown) * cloud.entry_from_value.x + cloud.entry_from_value.y + 0.5, 0.0, 255.0)) & 255u;
    let is_missing = (shown & 0x7f800000u) == 0x7f800000u;
    return select(unpack4x8unorm(cloud.color_map[entry / 4u][entry % 4u]).rgb, vec3(128.0 / 255.0), is_missing);
}

@vertex
fn point_vertex(page: Page, @builtin(vertex_index) vertex: u32) -> PointVaryings {
    let index = vertex / 3u;
    let point = points[page.first_point + index];
    let position = vec4(bitcast<vec3<f32>>(point.xyz), 1.0) * cloud.relative_from_cloud;
    var clip = view.clip_from_relative * vec4(position, 1.0);
    var is_drawn = index < page.count && clip.z <= clip.w;
    if IS_CUT {
        is_drawn &= !is_cut_given(position, NO_FACE, false);
    }

    let corner = vertex - index * 3u;
    let offset = select(vec2(select(-1.7321, 1.7321, corner == 1u), -1.0), vec2(0.0, 2.0), corner == 2u);
    let radius = clamp(max(cloud.radius.x + cloud.radius.y / clip.w, page.least_radius), RADII.x, RADII.y * view.supersampling);
    clip += vec4(offset * radius * 2.0 / view.size * clip.w, 0.0, 0.0);

    let color = pack4x8unorm(vec4(color_of(point.w), 1.0) * cloud.tint);
    let words = select(vec2(page.first_id + index, color), cloud.segmentation, WRITES_SEGMENTATION);
    let bits = vec3(words.x, bitcast<u32>(dot(position, view.forward)), words.y);
    return PointVaryings(select(vec4(0.0, 0.0, -1.0, 1.0), clip, is_drawn), bits, offset);
}

@fragment
fn point_fragment(in: PointVaryings) -> @location(0) vec4<u32> {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return vec4(in.bits, bitcast<u32>(in.clip.z));
}
