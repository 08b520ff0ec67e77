// The environment and the fog as a backdrop, wherever nothing opaque was drawn.

override SUN: bool = false;
override FOG: bool = false;

@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

// In radians.
const SUN_RADIUS: f32 = 0.00465;
// Fog treats the background as being this many metres away.
const SKY_DISTANCE: f32 = 1e6;

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) direction: vec3<f32>,
    // Where the ray starts, in relative space.
    @location(1) start: vec3<f32>,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = fullscreen_corner(index);
    let across = view.right * corner.x + view.up * corner.y;
    return Varyings(vec4(corner, 0.0, 1.0), view.center + across * view.perspective, across * (1.0 - view.perspective));
}

// The disc is at least a pixel wide, and keeps its illuminance.
fn sun_radiance(direction: vec3<f32>) -> vec3<f32> {
    let pixel = 2.0 * length(view.up) / view.size.y * view.perspective + 1e-6;
    let radius = max(SUN_RADIUS, pixel);
    let covered = saturate((radius - distance(direction, view.sun_direction)) / pixel + 0.5);
    return view.sun_illuminance * covered / (PI * radius * radius) * f32(direction.y > 0.0);
}

fn fog_to_sky(in: Varyings) -> vec4<f32> {
    let direction = normalize(in.direction);
    return fog_along(direction, SKY_DISTANCE, in.start + direction * SKY_DISTANCE);
}

@fragment
fn fullscreen_fragment(in: Varyings) -> @location(0) vec4<f32> {
    let direction = normalize(in_environment(in.direction));
    var radiance = textureSampleLevel(picture, picture_sampler, equirect_uv(direction), 0.0).rgb * view.environment_scale;
    if SUN {
        radiance += sun_radiance(direction);
    }
    var light = radiance * view.exposure;
    if FOG {
        let fog = fog_to_sky(in);
        light = light * (1.0 - fog.a) + fog.rgb;
    }
    return vec4(min(light, vec3(HALF_MAX)), 1.0);
}

// Blended over a background colour.
@fragment
fn fog_fragment(in: Varyings) -> @location(0) vec4<f32> {
    return fog_to_sky(in);
}

@fragment
fn backdrop_fragment() -> @location(0) vec4<f32> {
    return view.backdrop;
}
