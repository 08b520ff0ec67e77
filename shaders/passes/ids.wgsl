// Records which instance is at each pixel, with its depth and normal. An instance's id comes in place of its tint's red and
// green.

// Lines and points have none.
override HAS_FACES: bool = true;

struct MaskedIdVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) id: u32,
    // With the alpha in `w`.
    @location(1) position: vec4<f32>,
    @location(2) normal: vec3<f32>,
    @location(3) uvs: vec4<f32>,
}

// A target for picking has room for the first two alone.
fn id_bits(id: u32, position: vec3<f32>, vertex_normal: vec3<f32>, is_front: bool) -> vec4<u32> {
    let normal = pack_direction(seen_normal(position, vertex_normal, is_front));
    return vec4(id, bitcast<u32>(dot(position, view.forward)), select(NO_NORMAL, normal, HAS_FACES), 0u);
}

@vertex
fn masked_id_vertex(drawn: InstanceInput, in: ShapeInput, detail: DetailInput) -> MaskedIdVaryings {
    let instance = instance_of(drawn);
    let vertex = place(instance, in, vec4(0.0));
    let alpha = detail.color.a * unpack2x16float(instance.tint.y).y;
    return MaskedIdVaryings(project(vertex.position), instance.tint.x, vec4(vertex.position, alpha), vertex.normal, detail.uvs);
}

@fragment
fn masked_id_fragment(in: MaskedIdVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    let bits = id_bits(in.id, in.position.xyz, in.normal, is_front);
    cut_out(material.base_color.a * in.position.w * sample_base_color(in.uvs).a, in.position.xyz);
    return bits;
}

@fragment
fn id_fragment(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    let bits = id_bits(in.tint.x, in.position, in.normal, is_front);
    cut_away(in.position);
    return bits;
}

@fragment
fn stroke_id_fragment(in: StrokeVaryings) -> @location(0) vec4<u32> {
    trim_stroke(in);
    return vec4(in.tint.x, bitcast<u32>(dot(in.position, view.forward)), NO_NORMAL, 0u);
}
