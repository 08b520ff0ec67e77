// The geometry and the vertex attributes where a ray has met a triangle.

struct HitPoint {
    // In the BVH's space.
    position: vec3<f32>,
    // The triangle's own normal and the interpolated one, both on its front.
    facet_normal: vec3<f32>,
    normal: vec3<f32>,
    // From its first corner to the other two.
    edges: mat2x3<f32>,
    // A ray that starts this far off the triangle is clear of it, whatever the rounding.
    clearance: f32,
}

struct HitDetails {
    // In the mesh's space.
    tangent: vec4<f32>,
    uvs: vec4<f32>,
    color: vec4<f32>,
}

fn hit_transform(hit: Hit) -> mat4x3<f32> {
    return unpack_affine(load_floats(hit.instance, 4u), load_floats(hit.instance, 5u), load_floats(hit.instance, 6u));
}

fn hit_tint(hit: Hit) -> vec4<f32> {
    let packed = load_words(hit.instance, 7u);
    return vec4(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

fn corner_weights(hit: Hit) -> vec3<f32> {
    return vec3(1.0 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
}

fn hit_point(hit: Hit) -> HitPoint {
    let world_from_mesh = hit_transform(hit);
    let axes = linear_part(world_from_mesh);
    let a = load_words(hit.triangle, 0u);
    let b = load_words(hit.triangle, 1u);
    let c = load_words(hit.triangle, 2u);
    let first = bitcast<vec3<f32>>(a.xyz);
    let edges = axes * mat2x3(bitcast<vec3<f32>>(b.xyz) - first, bitcast<vec3<f32>>(c.xyz) - first);
    let position = axes * first + edges * hit.barycentrics + world_from_mesh[3];

    let facet_normal = normalize_or_zero(cross(normalize_or_zero(edges[0]), normalize_or_zero(edges[1]))) * handedness(axes);
    let own = mat3x3(unpack_direction(a.w), unpack_direction(b.w), unpack_direction(c.w)) * corner_weights(hit);
    let normal = select(facet_normal, normalize_or_zero(normal_matrix(axes) * own), dot(own, own) > 1e-8);
    // Only the rounding along the normal counts, so a large floor keeps its small shadows.
    let magnitudes = abs(position) + abs(world_from_mesh[3]) + abs(edges[0]) + abs(edges[1]);
    let clearance = 2e-6 * dot(magnitudes, abs(facet_normal)) + 1e-7 * max_element(magnitudes);
    return HitPoint(position, facet_normal, normal, edges, clearance);
}

// Twin of `DetailVertex` in `shading/vertex.rs`.
fn load_details(address: u32) -> mat3x4<f32> {
    let first = load_cell(address);
    let second = load_cell(address + 1u);
    let tangent = vec4(unpack2x16snorm(first.x), unpack2x16snorm(first.y));
    let color = vec4(unpack2x16unorm(second.z), unpack2x16unorm(second.w));
    return mat3x4(tangent, bitcast<vec4<f32>>(vec4(first.zw, second.xy)), select(color, vec4(1.0), address == 0u));
}

fn hit_details(hit: Hit) -> HitDetails {
    let corners = load_words(hit.triangle, 3u);
    let weights = corner_weights(hit);
    let mixed = load_details(corners.x) * weights.x + load_details(corners.y) * weights.y + load_details(corners.z) * weights.z;
    return HitDetails(mixed[0], mixed[1], mixed[2]);
}
