// Ambient visibility: how much of the environment and ambient light reaches a surface.

// 0 uses the material's occlusion texture, 1 adds GTAO, and 2 uses reflective shadow maps instead of both.
override OCCLUSION: u32 = 0u;

// Twin of `ReflectiveShadowMap` in `passes/reflective_shadow_maps.rs`.
struct ReflectiveShadowMap {
    // These three, dotted with a point, give its place in the map and its depth there.
    u: vec4<f32>,
    v: vec4<f32>,
    depth: vec4<f32>,
    to_light: vec3<f32>,
    // How far a point is lifted off its surface, in metres.
    normal_offset: f32,
    radiance: vec3<f32>,
    solid_angle: f32,
}

// Twins of the constants in `passes/reflective_shadow_maps.rs`.
const RSM_COUNT: u32 = 32u;
const RSM_COLUMNS: u32 = 8u;
const RSM_SIZE: u32 = 512u;
// So few directions cannot tell a narrower lobe's occlusion.
const NARROWEST_LOBE: f32 = 0.15;

// The bits of GTAO's visibility and view depth, or of an atlas of reflective shadow maps with bounced light and depth.
// A surface that reads the scene's depth has the depth-normal prepass here instead.
@group(0) @binding(12) var occlusion_map: texture_2d<u32>;
@group(0) @binding(13) var<uniform> reflective_shadow_maps: array<ReflectiveShadowMap, RSM_COUNT>;

struct AmbientVisibility {
    diffuse: vec3<f32>,
    specular: vec3<f32>,
}

fn load_occlusion(texel: vec2<u32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(textureLoad(occlusion_map, texel, 0));
}

// At an edge, the pixel's middle may be on another surface than this fragment, and a neighbour's on this one.
fn gtao_visibility(pixel: vec2<f32>, depth: f32) -> f32 {
    let last = vec2<i32>(textureDimensions(occlusion_map)) - 1;
    var best = vec2(1.0, abs(depth) * 0.02);
    for (var i = 0; i < 5; i++) {
        let step = select(vec2((i >> 1) * 2 - 1, (i & 1) * 2 - 1), vec2(0), i == 4);
        let found = load_occlusion(vec2<u32>(clamp(vec2<i32>(pixel) + step, vec2(0), last))).xy;
        let gap = abs(found.y - depth);
        best = select(best, vec2(found.x, gap), gap <= best.y);
    }
    return best.x;
}

// The light that arrives over the light that would with nothing in the way, both summed over the same few directions,
// so that most of their noise cancels. Heitz, Hill and McGuire 2018, "Combining Analytic Direct Illumination and
// Stochastic Shadows".
fn rsm_visibility(surface: Surface, lobes: Lobes) -> AmbientVisibility {
    // The first column is weighted for the diffuse lobe, the second for the specular one.
    var whole = mat2x3<f32>(vec3(1e-20), vec3(1e-20));
    var direct = whole;
    var bounced = mat2x3<f32>();
    let alpha = max(lobes.alpha, NARROWEST_LOBE);
    for (var i = 0u; i < RSM_COUNT; i++) {
        let map = reflective_shadow_maps[i];
        let point = vec4(surface.position + (surface.geometric_normal + map.to_light * 0.5) * map.normal_offset, 1.0);
        let uv = vec2(dot(map.u, point), dot(map.v, point));
        let corner = vec2(i % RSM_COLUMNS, i / RSM_COLUMNS) * RSM_SIZE;
        let found = load_occlusion(corner + vec2<u32>(clamp(uv, vec2(0.0), vec2(0.9999)) * f32(RSM_SIZE)));
        let is_blocked = found.w > max(dot(map.depth, point), 0.0) && all(uv == saturate(uv));

        let halfway = normalize_or_zero(surface.to_eye + map.to_light);
        let diffuse = saturate(dot(surface.normal, map.to_light)) * map.solid_angle;
        let specular = microfacets(surface.normal, lobes.n_dot_v, map.to_light, halfway, alpha) * map.solid_angle;
        let seen = select(map.radiance, vec3(0.0), is_blocked);
        let bounce = select(vec3(0.0), found.rgb, is_blocked);
        whole += mat2x3(map.radiance * diffuse, map.radiance * specular);
        direct += mat2x3(seen * diffuse, seen * specular);
        bounced += mat2x3(bounce * diffuse, bounce * specular);
    }
    // The maps light occluders as if they stood in the open. Taking them to be as enclosed as this point sums all
    // further bounces: a white scene keeps all its light, and a sealed room gets none.
    let visibility = direct[0] / whole[0];
    let enclosure = (visibility + 1e-3) / (max(1.0 - bounced[0] / whole[0], visibility) + 1e-3);
    return AmbientVisibility(visibility + bounced[0] * enclosure / whole[0], (direct[1] + bounced[1] * enclosure) / whole[1]);
}

fn ambient_visibility(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> AmbientVisibility {
    if OCCLUSION == 2u {
        // This takes the place of the occlusion texture, but not of what a user's shader asks for.
        let found = rsm_visibility(surface, lobes);
        return AmbientVisibility(found.diffuse * occlusion_by_hook(), found.specular * occlusion_by_hook());
    }
    var diffuse = vec3(surface.occlusion);
    var specular = surface.occlusion;
    if OCCLUSION == 1u && !BLENDED && !TRANSMISSION {
        let visibility = gtao_visibility(pixel, dot(surface.position, view.forward));
        // What is in the way is taken to be of this colour, and to bounce its own light on.
        diffuse = min(diffuse, visibility / max(1.0 - saturate(surface.color.rgb) * (1.0 - visibility), vec3(1e-3)));
        // A smooth lobe that points away from the surface misses most of it. Lagarde and de Rousiers 2014.
        let narrowed = pow(lobes.n_dot_v + visibility, exp2(-16.0 * lobes.alpha - 1.0)) - 1.0 + visibility;
        specular = min(specular, max(saturate(narrowed), min(diffuse.r, min(diffuse.g, diffuse.b))));
    }
    return AmbientVisibility(diffuse, vec3(specular));
}
