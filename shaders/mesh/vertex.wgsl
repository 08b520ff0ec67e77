// The vertex stage of every mesh pass.

override DEFORMED: bool = false;

// Twins of the vertex structs in `shading/vertex.rs`.
struct ShapeInput {
    @builtin(vertex_index) vertex_index: u32,
    @location(1) position: vec3<f32>,
    @location(2) normal: vec4<f32>,
}

struct DetailInput {
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
    @location(5) color: vec4<f32>,
}

// Positions are invariant, so that the depth prepass covers the very pixels that are then shaded.
struct PlainVaryings {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) tint: vec2<u32>,
}

struct ColoredVaryings {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) uvs: vec4<f32>,
}

struct DetailedVaryings {
    @builtin(position) @invariant clip: vec4<f32>,
    // With the mesh's mean scale in `w`.
    @location(0) position: vec4<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
}

// What only `passes/general.wgsl` gives a user's shader. Other entry points leave it zero.
struct Attributes {
    uv: vec2<f32>,
    color: vec4<f32>,
    custom: vec4<f32>,
    instance_data: vec4<f32>,
}

var<private> attributes: Attributes;
// How far back from the view's time a user's shader is to place the vertex.
var<private> seconds_ago: f32;

// The vertex, posed and in relative space.
fn place(instance: Instance, in: ShapeInput, tangent: vec4<f32>) -> Vertex {
    var vertex = Vertex(in.position, in.normal.xyz, tangent);
    if DEFORMED {
        vertex = deform(vertex, instance.pose, in.vertex_index);
    }
    vertex = apply_vertex_hook(vertex, instance.world_from_mesh);
    let axes = linear_part(instance.world_from_mesh);
    return Vertex(
        axes * vertex.position + (instance.world_from_mesh[3] - view.eye),
        normalize_or_zero(normal_matrix(axes) * vertex.normal),
        vec4(normalize_or_zero(axes * vertex.tangent.xyz), vertex.tangent.w * handedness(axes)),
    );
}

fn project(position: vec3<f32>) -> vec4<f32> {
    return view.clip_from_relative * vec4(position, 1.0);
}

fn unpack_tint(packed: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

@vertex
fn depth_vertex(drawn: InstanceInput, in: ShapeInput) -> @builtin(position) @invariant vec4<f32> {
    return project(place(instance_of(drawn), in, vec4(0.0)).position);
}

@vertex
fn plain_vertex(drawn: InstanceInput, in: ShapeInput) -> PlainVaryings {
    let instance = instance_of(drawn);
    let vertex = place(instance, in, vec4(0.0));
    return PlainVaryings(project(vertex.position), vertex.position, vertex.normal, instance.tint);
}

@vertex
fn colored_vertex(drawn: InstanceInput, in: ShapeInput, detail: DetailInput) -> ColoredVaryings {
    let instance = instance_of(drawn);
    let vertex = place(instance, in, vec4(0.0));
    let color = detail.color * unpack_tint(instance.tint);
    return ColoredVaryings(project(vertex.position), vertex.position, vertex.normal, color, detail.uvs);
}

@vertex
fn detailed_vertex(drawn: InstanceInput, in: ShapeInput, detail: DetailInput) -> DetailedVaryings {
    let instance = instance_of(drawn);
    let vertex = place(instance, in, detail.tangent);
    let color = detail.color * unpack_tint(instance.tint);
    let position = vec4(vertex.position, mean_scale(instance.world_from_mesh));
    return DetailedVaryings(project(vertex.position), position, vertex.normal, color, vertex.tangent, detail.uvs);
}
