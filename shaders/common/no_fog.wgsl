// In place of `common/fog.wgsl` in a view without fog.

var<private> fog_in_front: vec4<f32>;

fn fog_along(direction: vec3<f32>, distance: f32, end: vec3<f32>) -> vec4<f32> {
    return vec4(0.0);
}

fn without_fog_in_front(seen: vec4<f32>) -> vec4<f32> {
    return seen;
}
