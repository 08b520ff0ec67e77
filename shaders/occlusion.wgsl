// How much of the surrounding light reaches a surface.

// 0 takes the material's word alone, 1 also the screen's ambient occlusion, and 2 the occluder maps in their place.
override OCCLUSION: u32 = 0u;

// Twin of `OccluderMap` in `passes/occluders.rs`.
struct OccluderMap {
    // These three, dotted with a point, give its place in the map and its depth there.
    u: vec4<f32>,
    v: vec4<f32>,
    depth: vec4<f32>,
    to_light: vec3<f32>,
    // How far a point is lifted off its surface, in metres.
    lift: f32,
    radiance: vec3<f32>,
    solid_angle: f32,
}

// Twins of the constants in `passes/occluders.rs`.
const OCCLUDER_MAPS: u32 = 32u;
const OCCLUDER_COLUMNS: u32 = 8u;
const OCCLUDER_SIZE: u32 = 512u;
// So few directions cannot tell a narrower lobe's occlusion.
const NARROWEST_LOBE: f32 = 0.15;

// Each pixel's open share and depth; or an atlas of occluder maps, with bounced light and depth.
@group(0) @binding(12) var occlusion_map: texture_2d<f32>;
@group(0) @binding(13) var<uniform> occluders: array<OccluderMap, OCCLUDER_MAPS>;

struct Openness {
    diffuse: vec3<f32>,
    specular: vec3<f32>,
}

// At an edge, the pixel's middle may be on another surface than this fragment, and a neighbour's on this one.
fn screen_openness(pixel: vec2<f32>, depth: f32) -> f32 {
    let last = vec2<i32>(textureDimensions(occlusion_map)) - 1;
    var best = vec2(1.0, abs(depth) * 0.02);
    for (var i = 0; i < 5; i++) {
        let step = select(vec2((i >> 1) * 2 - 1, (i & 1) * 2 - 1), vec2(0), i == 4);
        let found = textureLoad(occlusion_map, clamp(vec2<i32>(pixel) + step, vec2(0), last), 0).xy;
        let gap = abs(found.y - depth);
        best = select(best, vec2(found.x, gap), gap <= best.y);
    }
    return best.x;
}

// The light that arrives over the light that would with nothing in the way, both summed over the same few directions,
// so that most of their noise cancels. Heitz, Hill and McGuire 2018, "Combining Analytic Direct Illumination and
// Stochastic Shadows".
fn mapped_openness(surface: Surface, lobes: Lobes) -> Openness {
    // The first column is weighted for the diffuse lobe, the second for the specular one.
    var whole = mat2x3<f32>(vec3(1e-20), vec3(1e-20));
    var direct = whole;
    var bounced = mat2x3<f32>();
    let alpha = max(lobes.alpha, NARROWEST_LOBE);
    for (var i = 0u; i < OCCLUDER_MAPS; i++) {
        let map = occluders[i];
        let point = vec4(surface.position + (surface.shape_normal + map.to_light * 0.5) * map.lift, 1.0);
        let uv = vec2(dot(map.u, point), dot(map.v, point));
        let corner = vec2(i % OCCLUDER_COLUMNS, i / OCCLUDER_COLUMNS) * OCCLUDER_SIZE;
        let found = textureLoad(occlusion_map, corner + vec2<u32>(clamp(uv, vec2(0.0), vec2(0.9999)) * f32(OCCLUDER_SIZE)), 0);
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
    let open = direct[0] / whole[0];
    let enclosure = (open + 1e-3) / (max(1.0 - bounced[0] / whole[0], open) + 1e-3);
    return Openness(open + bounced[0] * enclosure / whole[0], (direct[1] + bounced[1] * enclosure) / whole[1]);
}

fn openness(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> Openness {
    if OCCLUSION == 2u {
        return mapped_openness(surface, lobes);
    }
    var diffuse = vec3(surface.occlusion);
    var specular = surface.occlusion;
    if OCCLUSION == 1u && !BLENDED && !TRANSMISSION {
        let open = screen_openness(pixel, dot(surface.position, view.forward));
        // What is in the way is taken to be of this colour, and to bounce its own light on.
        diffuse = min(diffuse, open / max(1.0 - saturate(surface.color.rgb) * (1.0 - open), vec3(1e-3)));
        // A smooth lobe that points away from the surface misses most of it. Lagarde and de Rousiers 2014.
        let narrowed = pow(lobes.n_dot_v + open, exp2(-16.0 * lobes.alpha - 1.0)) - 1.0 + open;
        specular = min(specular, max(saturate(narrowed), min(diffuse.r, min(diffuse.g, diffuse.b))));
    }
    return Openness(diffuse, vec3(specular));
}
