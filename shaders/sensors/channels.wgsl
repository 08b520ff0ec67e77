// The targets of a sensor's passes. A pipeline has only those that are asked for. Twin of `Channel` in
// `shading/channels.rs`.

// Floats are stored as their bits, since not every OpenGL driver lets wgpu draw to 32-bit floats.
struct Channels {
    @location(0) color: vec4<f32>,
    @location(1) depth: u32,
    @location(2) id: u32,
    @location(3) class_id: u32,
    @location(4) normal: u32,
    @location(5) flow: vec2<u32>,
    // For each pixel to the right and down, the share by which 1 / depth grows.
    @location(6) slope: vec2<u32>,
}

// `Channels` without the colour, and with the depth buffer's value.
struct ChannelsWithDepth {
    @location(1) depth: u32,
    @location(2) id: u32,
    @location(3) class_id: u32,
    @location(4) normal: u32,
    @location(5) flow: vec2<u32>,
    @location(6) slope: vec2<u32>,
    @builtin(frag_depth) buffer_depth: f32,
}

// Octahedral, in two numbers from 1 to 65,535, which leaves 0 for nothing. Twin of `decode_normal` in
// `frame/sensors/images.rs`. Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
fn encode_normal(normal: vec3<f32>) -> u32 {
    let flat = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    let folded = (1.0 - abs(flat.yx)) * select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0));
    let steps = vec2<u32>(round(select(flat, folded, normal.z < 0.0) * 32767.0) + 32768.0);
    return steps.x | (steps.y << 16u);
}
