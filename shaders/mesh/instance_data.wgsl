// In place of `mesh/particles.wgsl` for an instance whose data a user's shader reads.

// It ends after the last instance that has had data.
@group(1) @binding(4) var<storage> instance_data: array<vec4<f32>>;

fn expand_instance(instance: Instance, slot: u32, in: ShapeInput, instance_index: u32) -> Expanded {
    var data = vec4(0.0);
    if slot < arrayLength(&instance_data) {
        data = instance_data[slot];
    }
    return Expanded(instance.world_from_mesh, vec4(1.0), vec4(1.0, 1.0, 0.0, 0.0), data, true);
}
