// In place of `user/pixel_behind.wgsl` in the passes that have no picture of the scene.

fn hook_pixel_at(uv: vec2<f32>) -> HookPixel {
    return HookPixel(vec4(0.0), uv, NOTHING_DEPTH, vec3(0.0), view.size / view.supersampling, view.time);
}
