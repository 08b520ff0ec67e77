// The terms of the microfacet BRDF. `alpha` is roughness squared.

// Smoother than this, a punctual light's highlight is too small for a pixel to find.
const MIN_ROUGHNESS: f32 = 0.03;

// What a dielectric with an index of refraction of 1.5 reflects head on: ((1.5 - 1) / (1.5 + 1))².
const DIELECTRIC_F0: f32 = 0.04;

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

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
fn fresnel_schlick(f0: vec3<f32>, v_dot_h: f32) -> vec3<f32> {
    let x = 1.0 - v_dot_h;
    return mix(f0, vec3(1.0), x * x * x * x * x);
}

// The share of light that the specular lobe reflects, all bounces between microfacets included. `split` is the scale
// and bias of f0 for one bounce. Fdez-Agüera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based
// Lighting".
fn specular_albedo(f0: vec3<f32>, split: vec2<f32>) -> vec3<f32> {
    let lost = 1.0 - split.x - split.y;
    // The cosine-weighted mean of Schlick's term.
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * split.x + split.y) / (1.0 - mean_fresnel * lost);
}
