// Records which instance is at each pixel, and its depth. An instance's id comes in place of its tint's red and green.

struct MaskedIdVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) id: u32,
    @location(1) depth: f32,
    @location(2) alpha: f32,
    @location(3) uvs: vec4<f32>,
}

@vertex
fn masked_id_vertex(drawn: InstanceInput, in: ShapeInput, detail: DetailInput) -> MaskedIdVaryings {
    let instance = instance_of(drawn);
    let position = place(instance, in, vec4(0.0)).position;
    let alpha = detail.color.a * unpack2x16float(instance.tint.y).y;
    return MaskedIdVaryings(project(position), instance.tint.x, dot(position, view.forward), alpha, detail.uvs);
}

@fragment
fn masked_id_fragment(in: MaskedIdVaryings) -> @location(0) vec2<u32> {
    if material.base_color.a * in.alpha * sample_base_color(in.uvs).a < material.alpha_cutoff {
        discard;
    }
    return vec2(in.id, bitcast<u32>(in.depth));
}

@fragment
fn id_fragment(in: PlainVaryings) -> @location(0) vec2<u32> {
    return vec2(in.tint.x, bitcast<u32>(dot(in.position, view.forward)));
}

@fragment
fn stroke_id_fragment(in: StrokeVaryings) -> @location(0) vec2<u32> {
    if is_outside_stroke(in) {
        discard;
    }
    return vec2(in.tint.x, bitcast<u32>(in.depth));
}
