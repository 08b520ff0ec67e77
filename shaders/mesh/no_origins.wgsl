// In place of `mesh/origins.wgsl` when every origin is zero. It binds nothing, and compiles away.

fn offset_from_view(slot: u32) -> vec3<f32> {
    return vec3(0.0);
}
