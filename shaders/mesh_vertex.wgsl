// The vertex stage of every mesh pass. Group 1 is one page of the scene.

override DEFORMED: bool = false;

@group(1) @binding(0) var<storage> transforms: array<PackedAffine>;
@group(1) @binding(1) var<storage> infos: array<InstanceInfo>;

// Twins of the vertex structs in `resources/mesh.rs`.
struct ShapeInput {
    @builtin(vertex_index) vertex_index: u32,
    // One entry of the pass's list of visible instances.
    @location(0) slot: u32,
    @location(1) position: vec3<f32>,
    @location(2) normal: vec4<f32>,
}

struct DetailInput {
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
    @location(5) color: vec4<f32>,
}

struct PlainVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) tint: vec2<u32>,
}

struct DetailedVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
}

// The vertex, posed and in relative space.
fn place(in: ShapeInput, tangent: vec4<f32>) -> Vertex {
    var vertex = Vertex(in.position, in.normal.xyz, tangent);
    if DEFORMED {
        vertex = deform(vertex, infos[in.slot].pose, in.vertex_index);
    }
    let packed = transforms[in.slot];
    let world_from_mesh = unpack_affine(packed[0], packed[1], packed[2]);
    let axes = linear_part(world_from_mesh);
    return Vertex(
        axes * vertex.position + (world_from_mesh[3] - view.eye),
        normalize_or_zero(normal_matrix(axes) * vertex.normal),
        vec4(normalize_or_zero(axes * vertex.tangent.xyz), vertex.tangent.w * handedness(axes)),
    );
}

fn project(position: vec3<f32>) -> vec4<f32> {
    return view.clip_from_relative * vec4(position, 1.0);
}

fn packed_tint(slot: u32) -> vec2<u32> {
    return vec2(infos[slot].tint_rg, infos[slot].tint_ba);
}

fn unpack_tint(packed: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

@vertex
fn depth_vertex(in: ShapeInput) -> @builtin(position) vec4<f32> {
    return project(place(in, vec4(0.0)).position);
}

@vertex
fn plain_vertex(in: ShapeInput) -> PlainVaryings {
    let vertex = place(in, vec4(0.0));
    return PlainVaryings(project(vertex.position), vertex.position, vertex.normal, packed_tint(in.slot));
}

@vertex
fn detailed_vertex(in: ShapeInput, detail: DetailInput) -> DetailedVaryings {
    let vertex = place(in, detail.tangent);
    let color = detail.color * unpack_tint(packed_tint(in.slot));
    return DetailedVaryings(project(vertex.position), vertex.position, vertex.normal, color, vertex.tangent, detail.uvs);
}
