// What a debug view shows in place of a surface's light.

// 0 for none, then one more than the place of a `DebugView`; 11 for a wireframe's lines.
override DEBUG: u32 = 0u;

// Lit from the eye, so that shapes can be told.
fn clay(surface: Surface) -> f32 {
    return 0.25 + 0.75 * saturate(dot(surface.geometric_normal, surface.to_eye));
}

// From blue through green to red.
fn heat(share: f32) -> vec3<f32> {
    return saturate(1.5 - abs(share * 3.0 + 0.5 - vec3(3.0, 2.0, 1.0)) * 1.5);
}

fn cascade_color(surface: Surface) -> vec3<f32> {
    let depth = dot(surface.position, view.forward);
    if !SHADOWS || shadows.light_count == 0u || depth >= shadows.ends[0].w {
        return vec3(0.3);
    }
    let passed = vec3<u32>(vec3(depth) >= shadows.ends[0].xyz);
    var colors = array(vec3(1.0, 0.1, 0.1), vec3(0.1, 0.9, 0.1), vec3(0.1, 0.25, 1.0), vec3(1.0, 0.9, 0.1));
    let lit = directional_shadow(0u, surface.position, surface.geometric_normal, lights[light_lists[0]].back);
    return colors[passed.x + passed.y + passed.z] * mix(0.3, 1.0, lit);
}

fn debug_color(surface: Surface, pixel: vec2<f32>, uv: vec2<f32>) -> vec3<f32> {
    // The picture is encoded as sRGB, and numbers are to come out of that as they are.
    switch DEBUG {
        case 1u: { return surface.color.rgb; }
        case 2u: { return linear_from_srgb(surface.normal * 0.5 + 0.5); }
        case 3u: { return linear_from_srgb(vec3(surface.roughness)); }
        case 4u: { return linear_from_srgb(vec3(surface.metallic)); }
        case 5u: {
            let cell = vec2<i32>(floor(uv * 16.0));
            return linear_from_srgb(vec3(fract(uv), f32((cell.x + cell.y) & 1) * 0.4));
        }
        case 6u: { return vec3(clay(surface) * 0.1); }
        case 9u: {
            let count = f32(clusters[cluster_index(pixel, surface.position)].y);
            return select(vec3(0.1), heat(saturate(log2(max(count, 1.0)) / 6.0)), count > 0.0) * clay(surface);
        }
        case 10u: { return cascade_color(surface) * clay(surface); }
        case 11u: { return vec3(0.55, 0.8, 1.0); }
        default: { return vec3(clay(surface)); }
    }
}
