// Finds edges in pictures of ids, depths and normals, and draws them over the finished picture.

// Off when the target's format encodes by itself.
override ENCODES: bool = true;
override HAS_SEE_THROUGH: bool = false;
override IS_DRAWING: bool = false;
// Texels of the surfaces along one side of a pixel: 1 or 2.
override SCALE: u32 = 1u;

// Twin of `EdgesUniform` in `passes/edges.rs`.
struct Edges {
    color: vec4<f32>,
    paper: vec4<f32>,
    backdrop: vec4<f32>,
    // In texels.
    width: f32,
    crease_cosine: f32,
    // A texel's size in metres is the first times its depth, plus the second.
    texel_size: vec2<f32>,
}

@group(0) @binding(0) var<uniform> edges: Edges;
@group(0) @binding(1) var opaque: texture_2d<u32>;
@group(0) @binding(2) var nearest: texture_2d<u32>;
@group(0) @binding(3) var marks: texture_2d<f32>;

const SEE_THROUGH_STRENGTH: f32 = 0.35;
// A step in depth is a silhouette from this many texel sizes on.
const LEAST_STEP: f32 = 3.0;

fn load(surfaces: texture_2d<u32>, at: vec2<i32>) -> vec4<u32> {
    return textureLoad(surfaces, clamp(at, vec2(0), vec2<i32>(textureDimensions(surfaces)) - 1), 0);
}

fn is_face(texel: vec4<u32>) -> bool {
    return texel.x != 0u && texel.z != NO_NORMAL;
}

// Whether there is an edge between a texel and the next one.
fn is_edge(surfaces: texture_2d<u32>, own: vec4<u32>, at: vec2<i32>, way: vec2<i32>) -> bool {
    let next = load(surfaces, at + way);
    // Lines and points get no outline.
    if (own.x != 0u && !is_face(own)) || (next.x != 0u && !is_face(next)) || (own.x | next.x) == 0u {
        return false;
    }
    if own.x != next.x || dot(unpack_direction(own.z), unpack_direction(next.z)) < edges.crease_cosine {
        return true;
    }
    // On a slope or in a fold, a step lies between the steps before and after it. At a silhouette it stands out from both.
    let before = load(surfaces, at - way);
    let after = load(surfaces, at + way * 2);
    let depths = bitcast<vec4<f32>>(vec4(before.y, own.y, next.y, after.y));
    let steps = depths.yzw - depths.xyz;
    let excess = select(vec2(steps.y), steps.y - steps.xz, vec2(before.x, after.x) == vec2(own.x));
    let least = LEAST_STEP * (edges.texel_size.x * depths.y + edges.texel_size.y) + abs(steps.y) / 2.0;
    return all(excess * sign(steps.y) > vec2(least)) && (before.x == own.x || after.x == own.x);
}

fn mark(surfaces: texture_2d<u32>, at: vec2<i32>) -> f32 {
    let own = load(surfaces, at);
    return f32(is_edge(surfaces, own, at, vec2(1, 0)) || is_edge(surfaces, own, at, vec2(0, 1)));
}

@fragment
fn find_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    var strength = mark(opaque, vec2<i32>(pixel.xy));
    if HAS_SEE_THROUGH {
        strength = max(strength, mark(nearest, vec2<i32>(pixel.xy)) * SEE_THROUGH_STRENGTH);
    }
    return vec4(strength);
}

// The share of a pixel that the lines cover. Each of its texels has a lane.
fn ink_at(first: vec2<i32>) -> f32 {
    let reach = i32(ceil(edges.width / 2.0 - 0.5));
    let last = vec2<i32>(textureDimensions(marks)) - 1;
    var ink = vec4(0.0);
    for (var y = -reach; y < reach + i32(SCALE); y++) {
        for (var x = -reach; x < reach + i32(SCALE); x++) {
            let dx = f32(x) - vec4(0.0, 1.0, 0.0, 1.0) * f32(SCALE - 1u);
            let dy = f32(y) - vec4(0.0, 0.0, 1.0, 1.0) * f32(SCALE - 1u);
            let strength = textureLoad(marks, clamp(first + vec2(x, y), vec2(0), last), 0).r;
            ink = max(ink, saturate(edges.width / 2.0 + 0.5 - sqrt(dx * dx + dy * dy)) * strength);
        }
    }
    return dot(ink, vec4(0.25));
}

@fragment
fn draw_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let first = vec2<i32>(pixel.xy) * i32(SCALE);
    // Premultiplied sRGB, in which thin lines keep an even weight.
    var color = edges.color * ink_at(first);
    if IS_DRAWING {
        var under = vec4(0.0);
        for (var texel = 0u; texel < SCALE * SCALE; texel++) {
            let own = load(opaque, first + vec2<i32>(vec2(texel % SCALE, texel / SCALE)));
            under += select(select(edges.color, edges.paper, is_face(own)), edges.backdrop, own.x == 0u);
        }
        color += under / f32(SCALE * SCALE) * (1.0 - color.a);
        color = vec4(color.rgb / max(color.a, 1e-6), color.a);
    }
    return vec4(select(linear_from_srgb(color.rgb), color.rgb, ENCODES), color.a);
}
