// The light that leaves a surface: from directional lights, from its cluster's lights, and from the environment.

override SHADOWS: bool = false;
override ENVIRONMENT: bool = false;

// Twin of `GpuLight` in `scene/lights.rs`.
struct Light {
    position: vec3<f32>,
    inverse_range_squared: f32,
    intensity: vec3<f32>,
    cone_offset: f32,
    // Against the way that the light shines; for a spot light, scaled by the steepness of its edge.
    back: vec3<f32>,
}

// Twin of `GridUniform` in `passes/clusters.rs`.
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
@group(0) @binding(5) var split_sum: texture_2d<f32>;
@group(0) @binding(6) var specular_environment: texture_cube<f32>;
@group(0) @binding(7) var diffuse_environment: texture_cube<f32>;
@group(0) @binding(8) var lighting_sampler: sampler;

// Twins of the constants in `resources/environment.rs` and `resources/split_sum.rs`.
const ROUGHEST_LEVEL: f32 = 5.0;
const SPLIT_SUM_SIZE: f32 = 32.0;

// What a surface's BRDF needs, worked out once for all its lights.
struct Lobes {
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    n_dot_v: f32,
    alpha: f32,
    f0: vec3<f32>,
    diffuse_albedo: vec3<f32>,
    specular_albedo: vec3<f32>,
    // Makes up for the bounces between microfacets that GGX leaves out.
    specular_gain: vec3<f32>,
}

fn lobes_of(surface: Surface) -> Lobes {
    let color = surface.color.rgb;
    let metallic = saturate(surface.metallic);
    let roughness = clamp(surface.roughness, MIN_ROUGHNESS, 1.0);
    let n_dot_v = clamp(dot(surface.normal, surface.to_eye), 1e-4, 1.0);
    let uv = (vec2(sqrt(n_dot_v), roughness) * (SPLIT_SUM_SIZE - 1.0) + 0.5) / SPLIT_SUM_SIZE;
    let split = textureSampleLevel(split_sum, lighting_sampler, uv, 0.0).xy;
    let coat = specular_albedo(vec3(DIELECTRIC_F0), split);
    let specular = mix(coat, specular_albedo(saturate(color), split), metallic);
    let f0 = mix(vec3(DIELECTRIC_F0), saturate(color), metallic);
    let diffuse = color * (1.0 - coat) * (1.0 - metallic);
    let gain = specular / max(f0 * split.x + split.y, vec3(1e-6));
    return Lobes(surface.normal, surface.to_eye, n_dot_v, roughness * roughness, f0, diffuse, specular, gain);
}

// The BRDF times the cosine: the radiance that leaves for each lux that comes from `to_light`.
fn reflect_light(lobes: Lobes, to_light: vec3<f32>) -> vec3<f32> {
    let halfway = normalize_or_zero(lobes.to_eye + to_light);
    let n_dot_l = saturate(dot(lobes.normal, to_light));
    let microfacets = distribution_ggx(saturate(dot(lobes.normal, halfway)), lobes.alpha)
        * visibility_smith(lobes.n_dot_v, n_dot_l, lobes.alpha);
    let fresnel = fresnel_schlick(lobes.f0, saturate(dot(lobes.to_eye, halfway)));
    return (lobes.diffuse_albedo * (1.0 / PI) + lobes.specular_gain * fresnel * microfacets) * n_dot_l;
}

// The loops below test at their end. A software rasteriser runs a loop's body once more than one that tests at its
// start, with every lane switched off.

fn directional_light(surface: Surface, lobes: Lobes) -> vec3<f32> {
    var sum = vec3(0.0);
    var i = 0u;
    if grid.directional_count > 0u {
        loop {
            let light = lights[light_lists[i]];
            var lux = light.intensity;
            if SHADOWS {
                lux *= directional_shadow(i, surface.position, surface.shape_normal, light.back);
            }
            sum += reflect_light(lobes, light.back) * lux;
            continuing {
                i++;
                break if i >= grid.directional_count;
            }
        }
    }
    return sum;
}

// Twin of `Grid::slice` in `passes/clusters.rs`.
fn cluster_at(pixel: vec2<f32>, position: vec3<f32>) -> vec2<u32> {
    let depth = max(dot(position, view.forward) + grid.depth_bias, grid.first_depth);
    let slice = (bitcast<u32>(depth) - bitcast<u32>(grid.first_depth)) >> grid.slice_shift;
    let at = min(vec3(vec2<u32>(pixel) >> vec2(grid.tile_shift), slice), grid.size - 1u);
    return clusters[(at.z * grid.size.y + at.y) * grid.size.x + at.x];
}

fn local_light(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> vec3<f32> {
    let cluster = cluster_at(pixel, surface.position);
    var sum = vec3(0.0);
    var i = 0u;
    if cluster.y > 0u {
        loop {
            let light = lights[light_lists[cluster.x + i]];
            let offset = light.position - view.eye - surface.position;
            let distance_squared = max(dot(offset, offset), 1e-12);
            let inverse_distance = inverseSqrt(distance_squared);
            let to_light = offset * inverse_distance;
            // The inverse square, eased to nothing at the range. Karis 2013, "Real Shading in Unreal Engine 4".
            let reached = distance_squared * light.inverse_range_squared;
            let window = saturate(1.0 - reached * reached);
            let cone = saturate(dot(light.back, to_light) + light.cone_offset);
            let falloff = window * cone * inverse_distance;
            sum += reflect_light(lobes, to_light) * light.intensity * (falloff * falloff);
            continuing {
                i++;
                break if i >= cluster.y;
            }
        }
    }
    return sum;
}

fn surrounding_light(surface: Surface, lobes: Lobes) -> vec3<f32> {
    var diffuse = view.ambient;
    var specular = view.ambient;
    if ENVIRONMENT {
        // A rough lobe leans from the mirror direction towards the normal. Lagarde and de Rousiers 2014, "Moving
        // Frostbite to Physically Based Rendering".
        let smoothness = 1.0 - lobes.alpha;
        let peak = mix(lobes.normal, reflect(-lobes.to_eye, lobes.normal), smoothness * (sqrt(smoothness) + lobes.alpha));
        let level = saturate(surface.roughness) * ROUGHEST_LEVEL;
        specular += textureSampleLevel(specular_environment, lighting_sampler, peak, level).rgb * view.environment_scale;
        diffuse += textureSampleLevel(diffuse_environment, lighting_sampler, lobes.normal, 0.0).rgb * view.environment_scale;
    }
    return (diffuse * lobes.diffuse_albedo + specular * lobes.specular_albedo) * surface.occlusion;
}

fn radiance(surface: Surface, pixel: vec2<f32>) -> vec3<f32> {
    let lobes = lobes_of(surface);
    let punctual = directional_light(surface, lobes) + local_light(surface, lobes, pixel);
    return punctual + surrounding_light(surface, lobes) + surface.emissive;
}
