// In place of `user/material_hooks.wgsl` for a material without a shader. It compiles away.

struct HookParams {
    unused: f32,
}

fn apply_vertex_hook(vertex: Vertex, world_from_mesh: mat4x3<f32>) -> Vertex {
    return vertex;
}

fn apply_surface_hook(base: Surface, pixel: vec2<f32>) -> Surface {
    return base;
}

fn apply_lighting_hook(surface: Surface, to_light: vec3<f32>, lux: vec3<f32>, shadow: f32) -> vec3<f32> {
    return vec3(0.0);
}
