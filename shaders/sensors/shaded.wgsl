// For the forward pass, when it writes a sensor's channels too.

fn sensed_color(surface: Surface, pixel: vec4<f32>, uv: vec2<f32>) -> vec4<f32> {
    return shade(surface, pixel, uv);
}
