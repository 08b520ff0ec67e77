// The environment as a backdrop, wherever nothing opaque was drawn.

@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) direction: vec3<f32>,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = fullscreen_corner(index);
    return Varyings(vec4(corner, 0.0, 1.0), view.forward + (view.right * corner.x + view.up * corner.y) * view.perspective);
}

@fragment
fn fullscreen_fragment(in: Varyings) -> @location(0) vec4<f32> {
    let radiance = textureSampleLevel(picture, picture_sampler, equirect_uv(normalize(in_environment(in.direction))), 0.0).rgb;
    return vec4(min(radiance * view.environment_scale * view.exposure, vec3(HALF_MAX)), 1.0);
}
