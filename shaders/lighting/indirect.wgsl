// Indirect light: image-based and ambient light, and refraction of the scene behind transmissive surfaces.

override ENVIRONMENT: bool = false;

@group(0) @binding(6) var specular_environment: texture_cube<f32>;
@group(0) @binding(7) var diffuse_environment: texture_cube<f32>;
// A mipmapped copy of the colour target for a surface that shows the scene behind it, and the decals' atlas for any other.
// One binding serves both, since a layered material leaves none of the 16 that every device has.
@group(0) @binding(13) var scene_or_decals: texture_2d<f32>;

// Twin of the last index of `SAMPLES` in `resources/environment.rs`.
const ROUGHEST_LEVEL: f32 = 5.0;

fn glossy_light(direction: vec3<f32>, alpha: f32) -> vec3<f32> {
    if !ENVIRONMENT {
        return view.ambient;
    }
    let level = sqrt(alpha) * ROUGHEST_LEVEL;
    let texel = textureSampleLevel(specular_environment, lighting_sampler, in_environment(direction), level);
    return view.ambient + texel.rgb * view.environment_scale;
}

fn diffuse_light(normal: vec3<f32>) -> vec3<f32> {
    if !ENVIRONMENT {
        return view.ambient;
    }
    let texel = textureSampleLevel(diffuse_environment, lighting_sampler, in_environment(normal), 0.0);
    return view.ambient + texel.rgb * view.environment_scale;
}

// A rough lobe leans from the mirror direction towards the normal. Lagarde and de Rousiers 2014, "Moving Frostbite to
// Physically Based Rendering".
fn dominant_reflection(normal: vec3<f32>, to_eye: vec3<f32>, alpha: f32) -> vec3<f32> {
    let smoothness = 1.0 - alpha;
    return mix(normal, reflect(-to_eye, normal), smoothness * (sqrt(smoothness) + alpha));
}

fn reflected_light(normal: vec3<f32>, to_eye: vec3<f32>, alpha: f32) -> vec3<f32> {
    return glossy_light(dominant_reflection(normal, to_eye, alpha), alpha);
}

// A stretched lobe as a row of round ones, on normals that tilt along the grain by equal shares of GGX's slopes.
fn stretched_light(surface: Surface, lobes: Lobes) -> vec3<f32> {
    let spread = sqrt(max(lobes.long_alpha * lobes.long_alpha - lobes.alpha * lobes.alpha, 0.0));
    let alpha = max(lobes.alpha, spread / 8.0);
    var sum = vec4(0.0);
    for (var i = 0; i < 8; i++) {
        let share = (f32(i) - 3.5) / 4.0;
        let tilted = normalize(surface.normal + surface.grain * (spread * share * inverseSqrt(1.0 - share * share)));
        let weight = saturate(dot(reflect(-surface.to_eye, tilted), surface.normal)) + 1e-4;
        sum += vec4(reflected_light(tilted, surface.to_eye, alpha), 1.0) * weight;
    }
    return sum.rgb / sum.w;
}

// The light that leaves a surface, and the share of a transparent background that shows through it.
struct Leaving {
    light: vec3<f32>,
    background: f32,
}

fn bend(surface: Surface, ior: f32) -> vec3<f32> {
    return refract(-surface.to_eye, surface.normal, 1.0 / max(ior, 1.0));
}

// The picture where the refracted ray leaves the volume, blurred more the rougher the surface is.
fn seen_through(surface: Surface, ior: f32) -> vec4<f32> {
    let clip = view.clip_from_relative * vec4(surface.position + bend(surface, ior) * surface.layers.thickness, 1.0);
    let uv = clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5;
    let size = vec2<f32>(textureDimensions(scene_or_decals));
    let level = log2(size.x) * saturate(surface.roughness) * refraction_blur(ior);
    // Four taps hide the grid of a coarse level.
    let step = 0.35 * (exp2(level) - 1.0) / size;
    var seen = vec4(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = vec2(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;
        seen += textureSampleLevel(scene_or_decals, lighting_sampler, uv + corner * step, level) / 4.0;
    }
    return without_fog_in_front(seen);
}

fn refracted_light(surface: Surface, lobes: Lobes, ior: f32) -> Leaving {
    let seen = seen_through(surface, ior);
    let onward = select(-surface.to_eye, bend(surface, ior), surface.layers.thickness > 0.0);
    let exposure = max(view.exposure, 1e-20);
    let environment = glossy_light(onward, lobes.alpha * refraction_blur(ior));
    let beyond = select(environment, view.backdrop.rgb / exposure, view.backdrop.a > 0.0);
    let uncovered = saturate(1.0 - seen.a);
    // Alpha can only let all colours through alike. The rest of a tinted glass's share shows the environment.
    let clear = min_element(lobes.transmitted_albedo) * view.is_background_clear;
    let light = seen.rgb / exposure * lobes.transmitted_albedo + beyond * uncovered * (lobes.transmitted_albedo - clear);
    return Leaving(light, uncovered * clear);
}

fn transmitted_light(surface: Surface, lobes: Lobes) -> Leaving {
    let ior = surface.layers.ior;
    var leaving = refracted_light(surface, lobes, ior);
    if DISPERSION {
        let half_spread = half_dispersion(surface.layers);
        leaving.light.r = refracted_light(surface, lobes, ior - half_spread).light.r;
        leaving.light.b = refracted_light(surface, lobes, ior + half_spread).light.b;
    }
    return leaving;
}

// The mean radiance that each lobe takes in.
struct Arriving {
    diffuse: vec3<f32>,
    glossy: vec3<f32>,
    clearcoat: vec3<f32>,
}

// With nothing in the way.
fn environment_light(surface: Surface, lobes: Lobes) -> Arriving {
    var arriving = Arriving(diffuse_light(surface.normal), vec3(0.0), vec3(0.0));
    if ANISOTROPY {
        arriving.glossy = stretched_light(surface, lobes);
    } else {
        arriving.glossy = reflected_light(surface.normal, surface.to_eye, lobes.alpha);
    }
    if CLEARCOAT {
        arriving.clearcoat = reflected_light(surface.clearcoat_normal, surface.to_eye, lobes.clearcoat_alpha);
    }
    return arriving;
}

fn indirect_light(surface: Surface, lobes: Lobes, pixel: vec2<f32>) -> Leaving {
    let visibility = ambient_visibility(surface, lobes, pixel);
    let arriving = with_bounces(environment_light(surface, lobes), surface, pixel);
    var glossy = arriving.glossy * lobes.specular_albedo;
    if CLEARCOAT {
        glossy += arriving.clearcoat * lobes.clearcoat_albedo;
    }
    let matte = arriving.diffuse * (lobes.diffuse_albedo + lobes.sheen_color * lobes.sheen_albedo);
    var leaving = Leaving(vec3(0.0), 0.0);
    if TRANSMISSION {
        leaving = transmitted_light(surface, lobes);
    }
    leaving.light += matte * visibility.diffuse + glossy * visibility.specular;
    return leaving;
}
