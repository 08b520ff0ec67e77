// In place of `lighting/bounced.wgsl` where the light is direct.

fn with_bounces(open: Arriving, surface: Surface, pixel: vec2<f32>) -> Arriving {
    return open;
}
