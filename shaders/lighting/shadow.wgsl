// Shadows: cascades for directional lights, one map for a spot light, six for a point light. All are tiles of one atlas.

// Twins of the structs in `passes/shadows/mod.rs`.
struct ShadowMap {
    // To the atlas's UV and depth.
    atlas_from_relative: mat4x4<f32>,
    // How far a point is lifted off its surface: in metres, or from a local light, for each metre away from it.
    normal_offset: f32,
    layer: u32,
}

struct Shadows {
    // Four for each directional light, then the local lights'.
    maps: array<ShadowMap, 128>,
    // For each light, the view depth at which each of its cascades ends.
    ends: array<vec4<f32>, 4>,
    light_count: u32,
    atlas_size: f32,
}

@group(0) @binding(9) var<uniform> shadows: Shadows;
@group(0) @binding(10) var shadow_atlas: texture_depth_2d_array;
@group(0) @binding(11) var shadow_sampler: sampler_comparison;

// The share of a directional light that arrives. Lights with shadows come first in the view's list.
fn directional_shadow(light: u32, position: vec3<f32>, normal: vec3<f32>, to_light: vec3<f32>) -> f32 {
    if light >= shadows.light_count {
        return 1.0;
    }
    let depth = dot(position, view.forward);
    let ends = shadows.ends[light];
    if depth >= ends.w {
        return 1.0;
    }
    let passed = vec3<u32>(vec3(depth) >= ends.xyz);
    let cascade = shadows.maps[light * 4u + passed.x + passed.y + passed.z];
    let offset_position = position + normal_offset_direction(normal, to_light) * cascade.normal_offset;
    let lit = filter_shadow((cascade.atlas_from_relative * vec4(offset_position, 1.0)).xyz, cascade.layer);
    // Shadows fade out over the last twentieth of their reach.
    return mix(1.0, lit, saturate((ends.w - depth) * 20.0 / abs(ends.w)));
}

// The more a surface slopes away from the light, the more its depth changes under the filter.
fn normal_offset_direction(normal: vec3<f32>, to_light: vec3<f32>) -> vec3<f32> {
    let cosine = dot(normal, to_light);
    return normal * sqrt(saturate(1.0 - cosine * cosine)) + to_light * 0.5;
}

// The share of a point or spot light that arrives. `maps` is twice the index of its first map, plus 1 if it has six;
// 0 if it has none.
fn local_shadow(maps: u32, position: vec3<f32>, normal: vec3<f32>, to_light: vec3<f32>) -> f32 {
    if maps == 0u {
        return 1.0;
    }
    // The faces look along +X, -X, +Y, -Y, +Z and -Z.
    let reach = abs(to_light);
    let axis = select(select(2u, 1u, reach.y > reach.z), 0u, reach.x > max(reach.y, reach.z));
    let map = shadows.maps[maps / 2u + (axis * 2u + u32(to_light[axis] > 0.0)) * (maps & 1u)];
    let offset_position = position + normal_offset_direction(normal, normalize_or_zero(to_light)) * map.normal_offset * length(to_light);
    let at = map.atlas_from_relative * vec4(offset_position, 1.0);
    return filter_shadow(at.xyz / max(at.w, 1e-9), map.layer);
}

// A tent over 3×3 texels from four bilinear taps. Castaño 2013, "Shadow Mapping Summary".
fn filter_shadow(at: vec3<f32>, layer: u32) -> f32 {
    let texel = at.xy * shadows.atlas_size + 0.5;
    let t = fract(texel);
    let low_weight = 3.0 - 2.0 * t;
    let high_weight = 1.0 + 2.0 * t;
    let low = (floor(texel) - 1.5 + (2.0 - t) / low_weight) / shadows.atlas_size;
    let high = (floor(texel) + 0.5 + t / high_weight) / shadows.atlas_size;
    let above = low_weight.x * shadow_tap(low, layer, at.z) + high_weight.x * shadow_tap(vec2(high.x, low.y), layer, at.z);
    let below = low_weight.x * shadow_tap(vec2(low.x, high.y), layer, at.z) + high_weight.x * shadow_tap(high, layer, at.z);
    return (low_weight.y * above + high_weight.y * below) / 16.0;
}

fn shadow_tap(uv: vec2<f32>, layer: u32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, layer, depth);
}
