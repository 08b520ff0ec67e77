// The entry points of `sensors/sensed.wgsl` for all other surfaces. They carry what `passes/general.wgsl` does.

struct SensedGeneralVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec4<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
    @location(5) custom: vec4<f32>,
    @location(6) @interpolate(flat) instance_data: vec4<f32>,
    @location(7) @interpolate(flat) segmentation: vec2<u32>,
    // Where it was at the last read, in this one's relative space.
    @location(8) previous: vec3<f32>,
    @location(9) seen: vec2<f32>,
}

@vertex
fn sensed_general_vertex(
    drawn: InstanceInput,
    sensed: SensedInput,
    in: ShapeInput,
    detail: DetailInput,
    @builtin(instance_index) instance_index: u32,
) -> SensedGeneralVaryings {
    let instance = instance_of(drawn);
    var previous = vec3(0.0);
    if FLOW {
        seconds_ago = view.seconds_since_last_read;
        previous = general_varyings(previous_instance(instance, sensed), slot_of(drawn), in, detail, instance_index).position.xyz;
        seconds_ago = 0.0;
    }
    let out = general_varyings(instance, slot_of(drawn), in, detail, instance_index);
    return SensedGeneralVaryings(out.clip, out.position, out.normal, out.color, out.tangent, out.uvs, out.custom,
        out.instance_data, sensed.segmentation.xy, previous, as_seen(out.position.xyz, out.clip));
}

@fragment
fn sensed_general_fragment(in: SensedGeneralVaryings, @builtin(front_facing) is_front: bool) -> Channels {
    let general = GeneralVaryings(in.clip, in.position, in.normal, in.color, in.tangent, in.uvs, in.custom, in.instance_data, 0u);
    let flow = flow_between(in.previous, in.position.xyz);
    return sense(general_surface(general, is_front), in.clip, in.uvs.xy, in.segmentation, in.seen, flow);
}
