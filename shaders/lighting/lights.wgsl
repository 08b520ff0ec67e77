// The light that leaves a surface: from directional lights, from its cluster's lights, and from the environment.

override SHADOWS: bool = false;
override LOCAL_SHADOWS: bool = false;
override USER_LIGHTING: bool = false;
// Whether the view's `only_light` takes the place of the lists.
override ONLY_SUN: bool = false;

// Twin of `GpuLight` in `scene/lights.rs`.
struct Light {
    position: vec3<f32>,
    inverse_range_squared: f32,
    intensity: vec3<f32>,
    cone_offset: f32,
    // Against the way that the light shines; for a spot light, scaled by the steepness of its edge.
    back: vec3<f32>,
    // See `local_shadow`.
    shadow_maps: u32,
    // From a rectangle's middle to its side. Both are zero for any other light.
    half_width: vec3<f32>,
    half_height: f32,
}

// Twin of `Grid` in `passes/light_clusters.rs`.
struct Grid {
    size: vec3<u32>,
    directional_count: u32,
    tile_shift: u32,
    slice_shift: u32,
    depth_bias: f32,
    first_depth: f32,
}

@group(0) @binding(1) var<uniform> grid: Grid;
@group(0) @binding(2) var<storage> lights: array<Light>;
// Where each cluster's part of `light_lists` starts, and its length.
@group(0) @binding(3) var<storage> clusters: array<vec2<u32>>;
// The directional lights, then each cluster's.
@group(0) @binding(4) var<storage> light_lists: array<u32>;

// The radiance that one light gives. `shadow` is the share of it that arrives.
fn lit_by(surface: Surface, lobes: Lobes, to_light: vec3<f32>, lux: vec3<f32>, shadow: f32) -> vec3<f32> {
    if USER_LIGHTING {
        // A cluster lists lights that do not reach all of it.
        return select(vec3(0.0), apply_lighting_hook(surface, to_light, lux, shadow), max_element(lux) > 0.0);
    }
    return reflect_light(surface, lobes, to_light) * (lux * shadow);
}

// The loops below test at their end. A software rasteriser runs a loop's body once more than one that tests at its
// start, with every lane switched off.

fn directional_light(surface: Surface, lobes: Lobes) -> vec3<f32> {
    var sum = vec3(0.0);
    var i = 0u;
    // Not the uniform alone: lavapipe 22 would unroll the loop for its value, compile that at every bind, and never free it.
    let count = min(grid.directional_count, arrayLength(&light_lists));
    if count > 0u {
        loop {
            let light = lights[light_lists[i]];
            var shadow = 1.0;
            if SHADOWS {
                shadow = directional_shadow(i, surface.position, surface.geometric_normal, light.back);
            }
            sum += lit_by(surface, lobes, light.back, light.intensity, shadow);
            continuing {
                i++;
                break if i >= count;
            }
        }
    }
    return sum;
}

// Twin of `Grid::slice` in `passes/light_clusters.rs`.
fn cluster_index(pixel: vec2<f32>, position: vec3<f32>) -> u32 {
    let depth = max(dot(position, view.forward) + grid.depth_bias, grid.first_depth);
    let slice = (bitcast<u32>(depth) - bitcast<u32>(grid.first_depth)) >> grid.slice_shift;
    let at = min(vec3(vec2<u32>(pixel) >> vec2(grid.tile_shift), slice), grid.size - 1u);
    return (at.z * grid.size.y + at.y) * grid.size.x + at.x;
}

fn lit_by_local(surface: Surface, lobes: Lobes, light: Light, offset: vec3<f32>, distance_squared: f32) -> vec3<f32> {
    let to_light = offset * inverseSqrt(distance_squared);
    let falloff = local_falloff(distance_squared, light.inverse_range_squared, dot(light.back, to_light) + light.cone_offset);
    var shadow = 1.0;
    if LOCAL_SHADOWS {
        shadow = local_shadow(light.shadow_maps, surface.position, surface.geometric_normal, offset);
    }
    if is_rect(light) {
        return lit_by_rect(surface, lobes, light, offset, shadow);
    }
    return lit_by(surface, lobes, to_light, light.intensity * falloff, shadow);
}

fn local_light(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> vec3<f32> {
    let cluster = clusters[cluster_index(pixel, surface.position)];
    var sum = vec3(0.0);
    var i = 0u;
    if cluster.y > 0u {
        loop {
            let slot = light_lists[cluster.x + i];
            let offset = lights[slot].position - view.eye - surface.position;
            let distance_squared = max(dot(offset, offset), 1e-12);
            // Many of a cluster's lights do not reach this pixel, and the rest of those is not even read.
            if distance_squared * lights[slot].inverse_range_squared < 1.0 || is_rect(lights[slot]) {
                sum += lit_by_local(surface, lobes, lights[slot], offset, distance_squared);
            }
            continuing {
                i++;
                break if i >= cluster.y;
            }
        }
    }
    return sum;
}

fn punctual_light(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> vec3<f32> {
    if !ONLY_SUN {
        return directional_light(surface, lobes) + local_light(surface, lobes, pixel);
    }
    var shadow = 1.0;
    if SHADOWS {
        shadow = directional_shadow(0u, surface.position, surface.geometric_normal, view.to_only_light);
    }
    return lit_by(surface, lobes, view.to_only_light, view.only_light, shadow);
}

fn radiance(surface: Surface, pixel: vec2<f32>) -> Leaving {
    let lobes = lobes_of(surface);
    let punctual = punctual_light(surface, lobes, pixel);
    let emitted = surface.emissive * (1.0 - lobes.clearcoat_albedo);
    let indirect = indirect_light(surface, lobes, pixel);
    return Leaving(punctual + indirect.light + emitted, indirect.background);
}
