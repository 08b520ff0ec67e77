// Importance sampling of the BSDF that `material/lobes.wgsl` evaluates.

// What is worked out once for a surface.
struct Bsdf {
    surface: Surface,
    lobes: Lobes,
    // Of choosing the diffuse, specular, clearcoat and transmitted lobes.
    chances: vec4<f32>,
    // The albedo of a volume's refraction or of clear glass. No sample of a light finds that lobe, so it is not in `lobes`.
    unlit_transmission: vec3<f32>,
}

struct BsdfSample {
    direction: vec3<f32>,
    // The BSDF times the cosine, over the density.
    weight: vec3<f32>,
    // 0 for a lobe that no sample of a light finds.
    density: f32,
    is_transmitted: bool,
}

// A normal texture may turn a normal away from the eye, where the BSDF has no meaning.
fn turned_to_eye(normal: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    return normalize_or_zero(normal + to_eye * max(0.01 - dot(normal, to_eye), 0.0));
}

fn bsdf_of(seen: Surface, traits: u32) -> Bsdf {
    var surface = seen;
    surface.normal = turned_to_eye(seen.normal, seen.to_eye);
    surface.clearcoat_normal = turned_to_eye(seen.clearcoat_normal, seen.to_eye);
    surface.grain = normalize_or_zero(seen.grain - surface.normal * dot(seen.grain, surface.normal));
    surface.color = saturate(seen.color);
    // A path finds the true length that it goes through a volume.
    surface.layers.thickness = 0.0;
    var lobes = lobes_of(surface);

    let matte = lobes.diffuse_albedo + lobes.sheen_color * lobes.sheen_albedo;
    let albedos = vec4(max_element(matte), max_element(lobes.specular_albedo), lobes.clearcoat_albedo, max_element(lobes.transmitted_albedo));
    var unlit_transmission = vec3(0.0);
    if TRANSMISSION && has(traits, IS_VOLUME | IS_CLEAR) {
        // A volume tints by half on the way in, and by half on the way out.
        let untinted = select(vec3(1.0), inverseSqrt(max(surface.color.rgb, vec3(1e-12))), has(traits, IS_VOLUME));
        unlit_transmission = lobes.transmitted_albedo * untinted;
        lobes.transmitted_albedo = vec3(0.0);
    }
    return Bsdf(surface, lobes, albedos / max(dot(albedos, vec4(1.0)), 1e-20), unlit_transmission);
}

// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
fn frame_around(normal: vec3<f32>) -> mat3x3<f32> {
    let side = select(-1.0, 1.0, normal.z >= 0.0);
    let a = -1.0 / (side + normal.z);
    let b = normal.x * normal.y * a;
    let tangent = vec3(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x);
    return mat3x3(tangent, vec3(b, side + normal.y * normal.y * a, -normal.y), normal);
}

fn is_stretched(surface: Surface) -> bool {
    return ANISOTROPY && dot(surface.grain, surface.grain) > 0.5;
}

fn grain_frame(surface: Surface) -> mat3x3<f32> {
    return mat3x3(surface.grain, cross(surface.normal, surface.grain), surface.normal);
}

// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
fn sample_microfacet(frame: mat3x3<f32>, to_eye: vec3<f32>, alphas: vec2<f32>, random: vec2<f32>) -> vec3<f32> {
    let stretch = vec3(alphas, 1.0);
    let stretched_eye = normalize((to_eye * frame) * stretch);
    let z = (1.0 - random.y) * (1.0 + stretched_eye.z) - stretched_eye.z;
    let on_cap = vec3(vec2(cos(2.0 * PI * random.x), sin(2.0 * PI * random.x)) * sqrt(saturate(1.0 - z * z)), z);
    return frame * normalize_or_zero((on_cap + stretched_eye) * stretch);
}

// Of a reflection by `sample_microfacet`. It has the very terms that `reflect_light` has, so that their rounding cancels in a
// mirror.
fn microfacet_density(normal: vec3<f32>, to_eye: vec3<f32>, to_light: vec3<f32>, alpha: f32) -> f32 {
    let n_dot_v = facing(normal, to_eye);
    let distribution = distribution_ggx(saturate(dot(normal, normalize_or_zero(to_eye + to_light))), alpha);
    let masking = n_dot_v + sqrt(n_dot_v * n_dot_v * (1.0 - alpha * alpha) + alpha * alpha);
    return select(0.0, distribution / (2.0 * masking), dot(normal, to_light) > 0.0);
}

fn stretched_density(bsdf: Bsdf, to_light: vec3<f32>) -> f32 {
    let frame = grain_frame(bsdf.surface);
    let to_eye = bsdf.surface.to_eye * frame;
    let alphas = vec2(bsdf.lobes.long_alpha, bsdf.lobes.alpha);
    let distribution = distribution_anisotropic(normalize_or_zero(bsdf.surface.to_eye + to_light) * frame, alphas);
    return distribution / (2.0 * (to_eye.z + length(to_eye * vec3(alphas, 1.0))));
}

// With which `sample_bsdf` finds a direction, over all the lobes that `reflect_light` evaluates.
fn bsdf_density(bsdf: Bsdf, to_light: vec3<f32>) -> f32 {
    let surface = bsdf.surface;
    var densities = vec4(saturate(dot(surface.normal, to_light)) / PI, 0.0, 0.0, 0.0);
    densities.y = microfacet_density(surface.normal, surface.to_eye, to_light, bsdf.lobes.alpha);
    if is_stretched(surface) && densities.x > 0.0 {
        densities.y = stretched_density(bsdf, to_light);
    }
    if CLEARCOAT {
        densities.z = microfacet_density(surface.clearcoat_normal, surface.to_eye, to_light, bsdf.lobes.clearcoat_alpha);
    }
    if TRANSMISSION && max_element(bsdf.lobes.transmitted_albedo) > 0.0 {
        let mirrored = reflect(to_light, surface.normal);
        densities.w = microfacet_density(surface.normal, surface.to_eye, mirrored, thin_wall_alpha(surface, bsdf.lobes));
    }
    return dot(bsdf.chances, densities);
}

// `random` has two numbers for the direction, and one for the lobe. Clear glass is left to the caller, since it turns no ray.
fn sample_bsdf(bsdf: Bsdf, is_volume: bool, random: vec3<f32>) -> BsdfSample {
    let surface = bsdf.surface;
    let chances = bsdf.chances;
    let is_transmitted = TRANSMISSION && random.z >= 1.0 - chances.w;
    let is_coat = CLEARCOAT && !is_transmitted && random.z >= 1.0 - chances.w - chances.z;

    var frame = frame_around(select(surface.normal, surface.clearcoat_normal, is_coat));
    var alphas = vec2(select(bsdf.lobes.alpha, bsdf.lobes.clearcoat_alpha, is_coat));
    if is_transmitted && !is_volume {
        alphas = vec2(thin_wall_alpha(surface, bsdf.lobes));
    } else if is_stretched(surface) && !is_coat {
        frame = grain_frame(surface);
        alphas.x = bsdf.lobes.long_alpha;
    }
    let microfacet = sample_microfacet(frame, surface.to_eye, alphas, random.xy);
    if is_transmitted && is_volume {
        let refracted = refract(-surface.to_eye, microfacet, 1.0 / max(surface.layers.ior, 1.0));
        return BsdfSample(refracted, bsdf.unlit_transmission / chances.w, 0.0, true);
    }

    var direction = reflect(-surface.to_eye, microfacet);
    if random.z < chances.x {
        let around = vec2(cos(2.0 * PI * random.x), sin(2.0 * PI * random.x));
        direction = frame * vec3(around * sqrt(random.y), sqrt(1.0 - random.y));
    }
    let is_lost = dot(direction, frame[2]) <= 0.0;
    direction = normalize_or_zero(select(direction, reflect(direction, surface.normal), is_transmitted));
    let density = bsdf_density(bsdf, direction);
    let weight = reflect_light(surface, bsdf.lobes, direction) / max(density, 1e-20);
    return BsdfSample(direction, select(weight, vec3(0.0), is_lost || density <= 0.0), density, is_transmitted);
}

// From inside a volume, a ray is refracted out of it or reflected back, by Fresnel's equations.
fn sample_way_out(bsdf: Bsdf, random: vec3<f32>) -> BsdfSample {
    let surface = bsdf.surface;
    let ior = max(surface.layers.ior, 1.0);
    let microfacet = sample_microfacet(frame_around(surface.normal), surface.to_eye, vec2(bsdf.lobes.alpha), random.xy);
    let inside = saturate(dot(microfacet, surface.to_eye));
    let outside = sqrt(saturate(1.0 - ior * ior * (1.0 - inside * inside)));
    let cosines = vec2(inside, outside);
    let amplitudes = (ior * cosines - cosines.yx) / max(ior * cosines + cosines.yx, vec2(1e-9));
    if outside == 0.0 || random.z < dot(amplitudes, amplitudes) / 2.0 * surface.layers.specular {
        return BsdfSample(reflect(-surface.to_eye, microfacet), vec3(1.0), 0.0, false);
    }
    return BsdfSample(microfacet * (ior * inside - outside) - surface.to_eye * ior, sqrt(surface.color.rgb), 0.0, true);
}
