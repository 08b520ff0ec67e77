// In place of `mesh/instance_indexed.wgsl` on a software rasteriser: the instance comes whole, as attributes.

@group(1) @binding(1) var<storage> extras: array<vec4<u32>>;

// Twin of `StreamedInstance` in `shading/vertex.rs`.
struct InstanceInput {
    @location(6) transform_a: vec4<f32>,
    @location(7) transform_b: vec4<f32>,
    @location(8) transform_c: vec4<f32>,
    @location(9) info: vec4<u32>,
}

fn extras_of(slot: u32) -> Extras {
    return unpack_extras(extras[min(slot, arrayLength(&extras) - 1u)], slot < arrayLength(&extras));
}

fn slot_of(in: InstanceInput) -> u32 {
    return in.info.z;
}

fn instance_of(in: InstanceInput) -> Instance {
    return Instance(unpack_affine(in.transform_a, in.transform_b, in.transform_c), in.info.xy, in.info.w);
}
