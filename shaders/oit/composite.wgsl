// The last step of order-independent transparency: adds the fragments' mean colour to the picture that they have dimmed.

@group(0) @binding(0) var weighted_sum: texture_2d<f32>;
@group(0) @binding(1) var coverage: texture_2d<f32>;

@fragment
fn fullscreen_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let sum = min(textureLoad(weighted_sum, vec2<u32>(pixel.xy), 0), vec4(HALF_MAX));
    if sum.a == 0.0 {
        discard;
    }
    let covered = textureLoad(coverage, vec2<u32>(pixel.xy), 0).r;
    return vec4(min(sum.rgb * (covered / sum.a), vec3(HALF_MAX)), 0.0);
}
