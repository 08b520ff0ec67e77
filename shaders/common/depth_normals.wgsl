// Reading the target of the depth-normal prepass.

// The depth of a pixel that shows nothing, in metres.
const NOTHING_DEPTH: f32 = 1e9;

// The geometric normal in the world, and the view depth.
fn load_normal_and_depth(prepass: texture_2d<u32>, uv: vec2<f32>) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(prepass));
    let bits = textureLoad(prepass, vec2<u32>(clamp(uv * size, vec2(0.0), size - 1.0)), 0);
    return select(bitcast<vec4<f32>>(bits), vec4(0.0, 0.0, 0.0, NOTHING_DEPTH), all(bits == vec4(0u)));
}
