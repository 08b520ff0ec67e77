// The entry points of `sections/caps.wgsl` for a sensor's channels.

@fragment
fn sensed_cap_count_fragment(in: SensedGeneralVaryings) {
    count_if_behind(cap_at(in.clip.xy), in.position.xyz);
}

// A cap stays with its cut, so its flow is the camera's.
@fragment
fn sensed_cap_fragment(in: SensedGeneralVaryings) -> ChannelsWithDepth {
    let cap = cap_at(in.clip.xy);
    drop_unless_capped(cap);
    let depth = dot(cap.position, view.forward);
    let steps = vec2(dot(cap.plane.xyz, view.right), -dot(cap.plane.xyz, view.up)) * 2.0 / view.size;
    let slope = steps * depth / -cap.plane.w * view.perspective;
    let flow = flow_between(cap.position, cap.position);
    return ChannelsWithDepth(bitcast<u32>(depth), in.segmentation.x, in.segmentation.y, encode_normal(cap.plane.xyz), bitcast<vec2<u32>>(flow),
        bitcast<vec2<u32>>(select(vec2(0.0), slope, view.perspective > 0.0)), cap.depth);
}
