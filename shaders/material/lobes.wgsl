// A surface's BSDF, layered as glTF has it: a clearcoat, over sheen, over a metal or a dielectric that scatters light
// or lets it through. Each layer passes on what it does not reflect.

@group(0) @binding(5) var split_sum: texture_2d<f32>;
@group(0) @binding(8) var lighting_sampler: sampler;

// Twin of `SIZE` in `resources/split_sum.rs`.
const SPLIT_SUM_SIZE: f32 = 32.0;
// Smoother than this, sheen is a line at the silhouette that no pixel finds. Twin of the one in `split_sum.rs`.
const MIN_SHEEN_ROUGHNESS: f32 = 0.1;
// What a clearcoat, with an index of refraction of 1.5, reflects head on: ((1.5 - 1) / (1.5 + 1))².
const CLEARCOAT_F0: f32 = 0.04;

// Worked out once for all of a surface's lights. An albedo is the share of even light that a lobe sends to the eye.
struct Lobes {
    n_dot_v: f32,
    alpha: f32,
    // Along the grain.
    long_alpha: f32,
    f0: vec3<f32>,
    f90: f32,
    diffuse_albedo: vec3<f32>,
    specular_albedo: vec3<f32>,
    // Makes up for the bounces between microfacets that GGX leaves out.
    specular_gain: vec3<f32>,
    transmitted_albedo: vec3<f32>,
    sheen_color: vec3<f32>,
    sheen_alpha: f32,
    sheen_albedo: f32,
    clearcoat_alpha: f32,
    clearcoat_albedo: f32,
}

// GGX's weights of f0 and f90, and sheen's albedo.
fn integrals(n_dot_v: f32, roughness: f32) -> vec3<f32> {
    let uv = (vec2(sqrt(n_dot_v), roughness) * (SPLIT_SUM_SIZE - 1.0) + 0.5) / SPLIT_SUM_SIZE;
    return textureSampleLevel(split_sum, lighting_sampler, uv, 0.0).xyz;
}

fn facing(normal: vec3<f32>, to_eye: vec3<f32>) -> f32 {
    return clamp(dot(normal, to_eye), 1e-4, 1.0);
}

fn lobes_of(surface: Surface) -> Lobes {
    var lobes: Lobes;
    let layers = surface.layers;
    let metallic = saturate(surface.metallic);
    let roughness = clamp(surface.roughness, MIN_ROUGHNESS, 1.0);
    lobes.n_dot_v = facing(surface.normal, surface.to_eye);
    lobes.alpha = roughness * roughness;
    var split = integrals(lobes.n_dot_v, roughness).xy;
    if ANISOTROPY {
        lobes.long_alpha = mix(lobes.alpha, 1.0, saturate(dot(layers.anisotropy, layers.anisotropy)));
        split = integrals(lobes.n_dot_v, sqrt(sqrt(lobes.alpha * lobes.long_alpha))).xy;
    }

    var metal_f0 = saturate(surface.color.rgb);
    var dielectric_f0 = saturate(head_on_reflectance(vec3(layers.ior)) * layers.specular_color) * layers.specular;
    if IRIDESCENCE {
        let film = layers.film_thickness.y;
        metal_f0 = mix(metal_f0, thin_film_f0(metal_f0, lobes.n_dot_v, layers.film_ior, film), layers.iridescence);
        let filmed = thin_film_f0(dielectric_f0, lobes.n_dot_v, layers.film_ior, film);
        dielectric_f0 = mix(dielectric_f0, filmed, layers.iridescence);
    }

    var passed = 1.0;
    if CLEARCOAT {
        let coat_roughness = clamp(layers.clearcoat_roughness, MIN_ROUGHNESS, 1.0);
        let coat_split = integrals(facing(surface.clearcoat_normal, surface.to_eye), coat_roughness).xy;
        lobes.clearcoat_alpha = coat_roughness * coat_roughness;
        lobes.clearcoat_albedo = (CLEARCOAT_F0 * coat_split.x + coat_split.y) * layers.clearcoat;
        passed = 1.0 - lobes.clearcoat_albedo;
    }
    if SHEEN {
        let sheen_roughness = clamp(layers.sheen_roughness, MIN_SHEEN_ROUGHNESS, 1.0);
        lobes.sheen_color = layers.sheen_color * passed;
        lobes.sheen_alpha = sheen_roughness * sheen_roughness;
        lobes.sheen_albedo = integrals(lobes.n_dot_v, sheen_roughness).z;
        passed *= 1.0 - saturate(max_element(layers.sheen_color)) * lobes.sheen_albedo;
    }

    let dielectric = specular_albedo(dielectric_f0, layers.specular, split);
    lobes.f0 = mix(dielectric_f0, metal_f0, metallic);
    lobes.f90 = mix(layers.specular, 1.0, metallic);
    lobes.specular_albedo = mix(dielectric, specular_albedo(metal_f0, 1.0, split), metallic) * passed;
    lobes.specular_gain = lobes.specular_albedo / max(lobes.f0 * split.x + lobes.f90 * split.y, vec3(1e-6));
    lobes.diffuse_albedo = surface.color.rgb * (saturate(1.0 - max_element(dielectric)) * (1.0 - metallic) * passed);
    if TRANSMISSION {
        lobes.transmitted_albedo = lobes.diffuse_albedo * layers.transmission * exp(-layers.absorption * layers.thickness);
        lobes.diffuse_albedo *= 1.0 - layers.transmission;
    }
    return lobes;
}

fn microfacets(normal: vec3<f32>, n_dot_v: f32, to_light: vec3<f32>, halfway: vec3<f32>, alpha: f32) -> f32 {
    let n_dot_l = saturate(dot(normal, to_light));
    return distribution_ggx(saturate(dot(normal, halfway)), alpha) * visibility_smith(n_dot_v, n_dot_l, alpha) * n_dot_l;
}

// The less a surface bends light, the less its roughness blurs it.
fn refraction_blur(ior: f32) -> f32 {
    return saturate(2.0 * ior - 2.0);
}

fn thin_wall_alpha(surface: Surface, lobes: Lobes) -> f32 {
    return max(lobes.alpha * refraction_blur(surface.layers.ior), MIN_ROUGHNESS * MIN_ROUGHNESS);
}

// From green's index of refraction to blue's, or from red's to green's. Dispersion is 20 over the Abbe number, which is
// (ior - 1) over the spread from red to blue.
fn half_dispersion(layers: Layers) -> f32 {
    return (layers.ior - 1.0) * layers.dispersion / 40.0;
}

// The BSDF times the cosine: the radiance that leaves for each lux that comes from `to_light`.
fn reflect_light(surface: Surface, lobes: Lobes, to_light: vec3<f32>) -> vec3<f32> {
    let normal = surface.normal;
    let halfway = normalize_or_zero(surface.to_eye + to_light);
    let n_dot_l = saturate(dot(normal, to_light));
    let grazing = schlick_weight(saturate(dot(surface.to_eye, halfway)));
    var glint = microfacets(normal, lobes.n_dot_v, to_light, halfway, lobes.alpha);
    if ANISOTROPY {
        let frame = mat3x3(surface.grain, cross(normal, surface.grain), normal);
        let to_eye = vec3((surface.to_eye * frame).xy, lobes.n_dot_v);
        let alphas = vec2(lobes.long_alpha, lobes.alpha);
        let stretched = anisotropic_microfacets(to_eye, abs(to_light * frame), halfway * frame, alphas) * n_dot_l;
        glint = select(glint, stretched, dot(surface.grain, surface.grain) > 0.5);
    }
    var sum = lobes.diffuse_albedo * (n_dot_l / PI) + lobes.specular_gain * mix(lobes.f0, vec3(lobes.f90), grazing) * glint;
    if SHEEN {
        sum += lobes.sheen_color * sheen_brdf(lobes.n_dot_v, n_dot_l, dot(normal, halfway), lobes.sheen_alpha) * n_dot_l;
    }
    if CLEARCOAT {
        let coat = surface.clearcoat_normal;
        let coat_glint = microfacets(coat, facing(coat, surface.to_eye), to_light, halfway, lobes.clearcoat_alpha);
        sum += surface.layers.clearcoat * mix(CLEARCOAT_F0, 1.0, grazing) * coat_glint;
    }
    if TRANSMISSION {
        // A light behind a thin wall is seen as its mirror image would be reflected.
        let mirrored = reflect(to_light, normal);
        let between = normalize_or_zero(surface.to_eye + mirrored);
        sum += lobes.transmitted_albedo * microfacets(normal, lobes.n_dot_v, mirrored, between, thin_wall_alpha(surface, lobes));
    }
    return sum;
}
