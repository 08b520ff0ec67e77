// Directions and colours in few words.

// What a zero vector is packed as.
const NO_NORMAL: u32 = 0x80008000u;

// Octahedral. Twin of `pack_direction` in `bvh/mesh_tree.rs`.
fn pack_direction(direction: vec3<f32>) -> u32 {
    let size = abs(direction.x) + abs(direction.y) + abs(direction.z);
    let flat = direction.xy / max(size, 1e-20);
    let folded = (1.0 - abs(flat.yx)) * select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0));
    return select(NO_NORMAL, pack2x16snorm(select(flat, folded, direction.z < 0.0)), size > 0.0);
}

fn unpack_direction(packed: u32) -> vec3<f32> {
    let flat = unpack2x16snorm(packed);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let unfolded = flat - select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0)) * max(-z, 0.0);
    return select(normalize(vec3(unfolded, z)), vec3(0.0), packed == NO_NORMAL);
}

fn pack_halves(values: vec4<f32>) -> vec2<u32> {
    let held = clamp(values, vec4(-HALF_MAX), vec4(HALF_MAX));
    return vec2(pack2x16float(held.xy), pack2x16float(held.zw));
}

fn unpack_halves(packed: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16float(packed.x), unpack2x16float(packed.y));
}
