// What a thin film over a base reflects. Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the
// Modeling of Varying Iridescence".

// The Fourier transform of the eye's response, at a difference in path of this many nanometres. The numbers are the
// paper's Gaussian fits to the CIE 1931 curves; X has a second lobe, in `w`.
fn interference(nanometres: f32, shift: vec3<f32>) -> vec3<f32> {
    let phase = 2.0 * PI * nanometres * 1e-3;
    let variance = vec4(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    let area = vec4(5.4856, 4.4201, 5.2481, 0.9747) * sqrt(2.0 * PI * variance) / 1.0685;
    let lobes = area * cos(vec4(1.6810, 1.7953, 2.2084, 2.2399) * phase + shift.xyzx) * exp(-variance * phase * phase);
    let rgb_from_xyz = mat3x3(3.24045, -0.96927, 0.05564, -1.53714, 1.87601, -0.20403, -0.49853, 0.04156, 1.05723);
    return rgb_from_xyz * (lobes.xyz + vec3(lobes.w, 0.0, 0.0));
}

// The f0 for which Schlick's term gives the film's reflectance at this angle.
fn thin_film_f0(base_f0: vec3<f32>, n_dot_v: f32, own_ior: f32, nanometres: f32) -> vec3<f32> {
    // A film of no thickness is no film.
    let ior = mix(1.0, own_ior, saturate(nanometres * 30.0));
    let inside = sqrt(saturate(1.0 - (1.0 - n_dot_v * n_dot_v) / (ior * ior)));
    let top = mix(head_on_reflectance(vec3(ior)).x, 1.0, schlick_weight(n_dot_v) * saturate(nanometres * 30.0));
    let amplitude = sqrt(clamp(base_f0, vec3(0.0), vec3(0.9999)));
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    let bottom = mix(head_on_reflectance(base_ior / ior), vec3(1.0), schlick_weight(inside));

    // A wave turns over where it is reflected by a denser medium.
    let shift = select(vec3(0.0), vec3(PI), base_ior < vec3(ior)) + select(PI, 0.0, ior < 1.0);
    let path = 2.0 * ior * nanometres * inside;
    let round_trip = clamp(top * bottom, vec3(1e-12), vec3(0.9999));
    let from_below = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let first_order = 2.0 * (from_below - (1.0 - top)) * sqrt(round_trip);
    let orders = interference(path, shift) + sqrt(round_trip) * interference(2.0 * path, 2.0 * shift);
    let reflectance = saturate(top + from_below + first_order * orders);
    let grazing = min(schlick_weight(n_dot_v), 0.9999);
    return saturate((reflectance - grazing) / (1.0 - grazing));
}

fn head_on_reflectance(ior: vec3<f32>) -> vec3<f32> {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return amplitude * amplitude;
}
