// How a vertex finds its instance: by its slot in group 1, which is one page of the scene.

// Twin of the one in `scene/page.rs`.
const PAGE_SLOTS: u32 = 1u << 19u;

@group(1) @binding(0) var<storage> transforms: array<PackedAffine>;
@group(1) @binding(1) var<storage> extras: array<vec4<u32>>;

// One entry of the pass's list of visible instances.
struct InstanceInput {
    @location(0) slot: u32,
}

fn extras_of(slot: u32) -> Extras {
    return unpack_extras(extras[min(slot, arrayLength(&extras) - 1u)], slot < arrayLength(&extras));
}

fn slot_of(in: InstanceInput) -> u32 {
    return in.slot % PAGE_SLOTS;
}

fn instance_of(in: InstanceInput) -> Instance {
    let slot = slot_of(in);
    let packed = transforms[slot];
    var world_from_mesh = unpack_affine(packed[0], packed[1], packed[2]);
    world_from_mesh[3] += offset_from_view(slot);
    let own = extras_of(slot);
    return Instance(world_from_mesh, own.tint, own.pose);
}
