// One cell of the gathered light, as the forward pass reads it.

// A rougher surface sends no glossy path.
const ROUGHEST_REFLECTION: f32 = 0.6;

struct Gathered {
    // The mean exposed radiance that each lobe takes in.
    diffuse: vec3<f32>,
    glossy: vec3<f32>,
    // Of the surface that they were gathered at. The normal is coarse.
    normal: vec3<f32>,
    depth: f32,
}

// The normal takes the lowest twelve bits of the depth.
fn pack_gathered(cell: Gathered) -> vec4<u32> {
    let normal = vec3<u32>(round(cell.normal * 7.0) + 8.0) << vec3(0u, 4u, 8u);
    let place = (bitcast<u32>(cell.depth) & 0xfffff000u) | normal.x | normal.y | normal.z;
    return vec4(pack_halves(vec4(cell.diffuse, cell.glossy.r)), pack2x16float(cell.glossy.gb), place);
}

fn unpack_gathered(packed: vec4<u32>) -> Gathered {
    let first = unpack_halves(packed.xy);
    let normal = (vec3<f32>((vec3(packed.w) >> vec3(0u, 4u, 8u)) & vec3(15u)) - 8.0) / 7.0;
    return Gathered(first.rgb, vec3(first.a, unpack2x16float(packed.z)), normal, bitcast<f32>(packed.w));
}
