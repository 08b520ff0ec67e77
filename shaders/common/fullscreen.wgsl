// The vertex stage of a shader that covers its target.

struct FullscreenVaryings {
    @builtin(position) pixel: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> FullscreenVaryings {
    let corner = fullscreen_corner(index);
    return FullscreenVaryings(vec4(corner, 0.0, 1.0), corner * vec2(0.5, -0.5) + 0.5);
}
