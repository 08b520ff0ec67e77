// Constants and small helpers that any shader may use.

const PI: f32 = 3.14159265;

// The greatest value that the HDR target holds.
const HALF_MAX: f32 = 65504.0;

// Workgroups in one row of a dispatch. Twin of `DISPATCH_ROW` in `gpu/compute.rs`.
const DISPATCH_ROW: u32 = 32768u;

fn workgroup_index(id: vec3<u32>) -> u32 {
    return id.y * DISPATCH_ROW + id.x;
}

fn normalize_or_zero(v: vec3<f32>) -> vec3<f32> {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn max_element(v: vec3<f32>) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn min_element(v: vec3<f32>) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn rotate(quaternion: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

// A corner of the one triangle that covers the screen, in clip space.
fn fullscreen_corner(vertex: u32) -> vec2<f32> {
    return vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
}

// Where a direction lies in an environment's picture. See `asset::Environment`.
fn equirect_uv(direction: vec3<f32>) -> vec2<f32> {
    return vec2(0.5 + atan2(direction.z, direction.x) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn linear_from_srgb(color: vec3<f32>) -> vec3<f32> {
    return select(pow((max(color, vec3(0.0)) + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn srgb_from_linear(color: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(max(color, vec3(1e-10)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}
