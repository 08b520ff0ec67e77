// What the scene keeps for each instance.

// A glam `Affine3`: four columns of three, packed into three vectors.
alias PackedAffine = array<vec4<f32>, 3>;

// What most instances leave at its default. See `InstanceInfo` in `scene/instance.rs`.
struct Extras {
    tint: vec2<u32>,
    pose: u32,
    // With the layers in its low byte.
    draw_distance: f32,
}

// What a vertex needs of its instance.
struct Instance {
    world_from_mesh: mat4x3<f32>,
    tint: vec2<u32>,
    pose: u32,
}

const NO_POSE: u32 = 0xffffffffu;

const DEFAULT_EXTRAS = vec4(0x3c003c00u, 0x3c003c00u, NO_POSE, 0x7f7fff01u);

// A page's extras end after the last instance that has had any.
fn unpack_extras(stored: vec4<u32>, is_stored: bool) -> Extras {
    let words = select(vec4(0u), stored, is_stored) ^ DEFAULT_EXTRAS;
    return Extras(words.xy, words.z, bitcast<f32>(words.w));
}

fn unpack_affine(a: vec4<f32>, b: vec4<f32>, c: vec4<f32>) -> mat4x3<f32> {
    return mat4x3(a.xyz, vec3(a.w, b.xy), vec3(b.zw, c.x), c.yzw);
}

fn linear_part(matrix: mat4x3<f32>) -> mat3x3<f32> {
    return mat3x3(matrix[0], matrix[1], matrix[2]);
}

fn mean_scale(matrix: mat4x3<f32>) -> f32 {
    return (length(matrix[0]) + length(matrix[1]) + length(matrix[2])) / 3.0;
}

// The inverse transpose, but for a positive factor. Unlike the inverse, it exists when an axis is scaled to zero.
fn normal_matrix(m: mat3x3<f32>) -> mat3x3<f32> {
    let x = cross(m[1], m[2]);
    return mat3x3(x, cross(m[2], m[0]), cross(m[0], m[1])) * handedness(m);
}

fn handedness(m: mat3x3<f32>) -> f32 {
    return select(1.0, -1.0, dot(m[0], cross(m[1], m[2])) < 0.0);
}

// Twin of `Sphere::transformed` in `asset/bounds.rs`.
fn transform_sphere(matrix: mat4x3<f32>, sphere: vec4<f32>) -> vec4<f32> {
    let gram = transpose(linear_part(matrix)) * linear_part(matrix);
    let stretch = sqrt(max_element(abs(gram[0]) + abs(gram[1]) + abs(gram[2])));
    return vec4(matrix * vec4(sphere.xyz, 1.0), sphere.w * stretch);
}
