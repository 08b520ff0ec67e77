// The terms of the microfacet BRDF. `alpha` is roughness squared.

// Smoother than this, a punctual light's highlight is too small for a pixel to find.
const MIN_ROUGHNESS: f32 = 0.03;

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces".
fn distribution_ggx(n_dot_h: f32, alpha: f32) -> f32 {
    let cos2 = n_dot_h * n_dot_h;
    let k = alpha / (1.0 - cos2 + cos2 * alpha * alpha);
    return k * k / PI;
}

// Height-correlated masking and shadowing, over 4 (n·l) (n·v). Heitz 2014, "Understanding the Masking-Shadowing
// Function in Microfacet-Based BRDFs".
fn visibility_smith(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let a2 = alpha * alpha;
    let masking = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - a2) + a2);
    let shadowing = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - a2) + a2);
    return 0.5 / max(masking + shadowing, 1e-9);
}

// The same two, with a roughness of their own along the tangent and the bitangent. Vectors are in that frame. Burley
// 2012, "Physically Based Shading at Disney".
fn distribution_anisotropic(halfway: vec3<f32>, alphas: vec2<f32>) -> f32 {
    let stretch = vec3(alphas, 1.0);
    let spread = dot(halfway / stretch, halfway / stretch);
    return 1.0 / max(PI * alphas.x * alphas.y * spread * spread, 1e-12);
}

fn anisotropic_microfacets(to_eye: vec3<f32>, to_light: vec3<f32>, halfway: vec3<f32>, alphas: vec2<f32>) -> f32 {
    let stretch = vec3(alphas, 1.0);
    let distribution = distribution_anisotropic(halfway, alphas);
    return distribution * 0.5 / max(to_light.z * length(to_eye * stretch) + to_eye.z * length(to_light * stretch), 1e-9);
}

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
fn schlick_weight(cosine: f32) -> f32 {
    let x = 1.0 - cosine;
    return x * x * x * x * x;
}

// The share of light that the specular lobe reflects, all bounces between microfacets included. `split` is the weight
// of f0 and of f90 for one bounce. Fdez-Agüera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based
// Lighting".
fn specular_albedo(f0: vec3<f32>, f90: f32, split: vec2<f32>) -> vec3<f32> {
    let lost = 1.0 - split.x - split.y;
    // The cosine-weighted mean of Schlick's term.
    let mean_fresnel = f0 + (f90 - f0) / 21.0;
    return (f0 * split.x + f90 * split.y) / (1.0 - mean_fresnel * lost);
}

// Conty Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", with their fit of its shadowing. Twin of
// `Fibres` in `resources/split_sum.rs`.
fn sheen_brdf(n_dot_v: f32, n_dot_l: f32, n_dot_h: f32, alpha: f32) -> f32 {
    let distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-8), 0.5 / alpha) / (2.0 * PI);
    let hidden = 1.0 + sheen_lambda(n_dot_v, alpha) + sheen_lambda(n_dot_l, alpha);
    return distribution / max(hidden * 4.0 * n_dot_v * n_dot_l, 1e-6);
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha) * (1.0 - alpha);
    let k = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), t);
    let x = vec2(max(min(cosine, 1.0 - cosine), 1e-8), 0.5);
    let fit = k.x / (1.0 + k.y * pow(x, vec2(k.z))) + k.w * x + mix(-4.32054, -4.85967, t);
    return exp(select(2.0 * fit.y - fit.x, fit.x, cosine < 0.5));
}
