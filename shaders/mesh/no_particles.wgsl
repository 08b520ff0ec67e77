// In place of `mesh/particles.wgsl` for an instance that is drawn once, with no data of its own.

fn expand_instance(instance: Instance, slot: u32, in: ShapeInput, instance_index: u32) -> Expanded {
    return Expanded(instance.world_from_mesh, vec4(1.0), vec4(1.0, 1.0, 0.0, 0.0), vec4(0.0), true);
}
