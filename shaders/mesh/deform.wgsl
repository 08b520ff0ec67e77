// Morphing and skinning. `scene/poses.rs` lays out a pose, and `resources/vertex_packing.rs` the mesh's side.

override MORPHED: bool = false;

@group(1) @binding(2) var<storage> poses: array<vec4<u32>>;
@group(3) @binding(0) var<storage> deformations: array<vec2<u32>>;

struct Vertex {
    position: vec3<f32>,
    normal: vec3<f32>,
    tangent: vec4<f32>,
}

fn pose_floats(at: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(poses[at]);
}

fn morph(rest: Vertex, pose: u32, morphs: u32, vertex: u32) -> Vertex {
    var out = rest;
    for (var i = 0u; i < morphs; i++) {
        let active_target = poses[pose + 2u + i];
        let at = active_target.x + vertex * 3u;
        let weight = bitcast<f32>(active_target.y);
        let a = deformations[at];
        let b = deformations[at + 1u];
        let c = deformations[at + 2u];
        let middle = unpack2x16float(c.x);
        out.position += weight * bitcast<vec3<f32>>(vec3(a, b.x));
        out.normal += weight * vec3(unpack2x16float(b.y), middle.x);
        out.tangent += weight * vec4(middle.y, unpack2x16float(c.y), 0.0);
    }
    return out;
}

// Twin of `posed_position` in `animation/bounds.rs`.
fn deform(rest: Vertex, pose: u32, vertex_index: u32) -> Vertex {
    let header = poses[pose + 1u];
    let vertex = vertex_index - header.x;
    let influence_sets = header.z;
    let morphs = select(0u, header.w, MORPHED);
    var out = rest;

    if MORPHED {
        out = morph(rest, pose, morphs, vertex);
    }
    if influence_sets == 0u {
        return out;
    }

    var sum = mat3x4<f32>();
    var total = 0.0;
    var done = 0u;
    loop {
        let at = header.y + (vertex * influence_sets + done) * 2u;
        let pairs = deformations[at];
        let joints = pose + 2u + morphs + 3u * ((pairs.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu));
        let packed_weights = deformations[at + 1u];
        let weights = vec4(unpack2x16unorm(packed_weights.x), unpack2x16unorm(packed_weights.y));
        // Most vertices have one joint or two.
        sum += joint(joints.x) * weights.x;
        if weights.y > 0.0 {
            sum += joint(joints.y) * weights.y;
        }
        if weights.z > 0.0 {
            sum += joint(joints.z) * weights.z;
        }
        if weights.w > 0.0 {
            sum += joint(joints.w) * weights.w;
        }
        total += dot(weights, vec4(1.0));
        continuing {
            done++;
            break if done >= influence_sets;
        }
    }
    if total > 0.0 {
        let skin = unpack_affine(sum[0], sum[1], sum[2]) * (1.0 / total);
        let axes = linear_part(skin);
        out.position = skin * vec4(out.position, 1.0);
        out.normal = normalize_or_zero(normal_matrix(axes) * out.normal);
        out.tangent = vec4(axes * out.tangent.xyz, out.tangent.w * handedness(axes));
    }
    return out;
}

fn joint(at: u32) -> mat3x4<f32> {
    return mat3x4(pose_floats(at), pose_floats(at + 1u), pose_floats(at + 2u));
}
