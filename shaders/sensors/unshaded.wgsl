// In place of `sensors/shaded.wgsl` for a pass that binds no lights.

// Below this alpha, a blended surface is clear, and a sensor sees through it.
const CLEAR_ALPHA: f32 = 0.01;

fn sensed_color(surface: Surface, pixel: vec4<f32>, uv: vec2<f32>) -> vec4<f32> {
    let alpha = apply_surface_hook(surface, pixel.xy).color.a;
    cut_out(alpha, surface.position);
    if BLENDED && alpha < CLEAR_ALPHA {
        discard;
    }
    return vec4(0.0);
}
