// Exponential height fog, integrated along a ray in closed form.

// Henyey-Greenstein's asymmetry: how closely the glow gathers around the sun.
const FOG_ASYMMETRY: f32 = 0.7;

// The exposed light that the fog adds, and the share of what lies behind that it hides. The ray ends at `end`, in
// relative space, after this many metres along `direction`.
fn fog_along(direction: vec3<f32>, distance: f32, end: vec3<f32>) -> vec4<f32> {
    let fog = view.fog;
    let span = max(distance - fog.start, 0.0);
    let rise = in_environment(direction).y * span;
    let height = in_environment(end).y;
    // The logarithms of the density at both ends. `mean` is the mean of their exponential along the ray.
    let logs = min(fog.log_density - fog.falloff * vec2(height - rise, height), vec2(30.0));
    let gap = logs.x - logs.y;
    let mean = select((exp(logs.x) - exp(logs.y)) / gap, exp(logs.x), abs(gap) < 1e-3);
    let opacity = 1.0 - exp(-min(mean * span, 50.0));

    let g = FOG_ASYMMETRY;
    let phase = (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * dot(direction, fog.to_sun), 1.5));
    return vec4(min((fog.color + fog.sunlight * phase) * view.exposure, vec3(HALF_MAX)), 1.0) * opacity;
}

// `fog_along` for the surface that is being shaded.
var<private> fog_in_front: vec4<f32>;

// A texel of the scene behind that surface, as the surface sees it. The fog in front is added again with the surface.
fn without_fog_in_front(seen: vec4<f32>) -> vec4<f32> {
    return max(seen - fog_in_front, vec4(0.0)) / max(1.0 - fog_in_front.a, 1e-3);
}
