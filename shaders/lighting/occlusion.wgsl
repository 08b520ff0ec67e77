// Ambient visibility: how much of the environment and ambient light reaches a surface.

override GTAO: bool = false;

// The bits of GTAO's visibility and view depth, or of the gathered light. A surface that reads the scene's depth has the
// depth-normal prepass here instead.
@group(0) @binding(12) var occlusion_map: texture_2d<u32>;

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

fn ambient_visibility(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> AmbientVisibility {
    var diffuse = vec3(surface.occlusion);
    var specular = surface.occlusion;
    if GTAO && !BLENDED && !TRANSMISSION {
        let visibility = gtao_visibility(pixel, dot(surface.position, view.forward));
        // What is in the way is taken to be of this colour, and to bounce its own light on.
        diffuse = min(diffuse, visibility / max(1.0 - saturate(surface.color.rgb) * (1.0 - visibility), vec3(1e-3)));
        // A smooth lobe that points away from the surface misses most of it. Lagarde and de Rousiers 2014.
        let narrowed = pow(lobes.n_dot_v + visibility, exp2(-16.0 * lobes.alpha - 1.0)) - 1.0 + visibility;
        specular = min(specular, max(saturate(narrowed), min(diffuse.r, min(diffuse.g, diffuse.b))));
    }
    return AmbientVisibility(diffuse, vec3(specular));
}
