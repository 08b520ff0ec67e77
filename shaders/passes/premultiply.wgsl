// Blending does the work: it multiplies the target's colour by the target's alpha.

@fragment
fn fullscreen_fragment() -> @location(0) vec4<f32> {
    return vec4(0.0);
}
