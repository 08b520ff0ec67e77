// Between the world as users' shaders see it and the screen.

fn view_origin() -> vec3<f32> {
    return origin_minus(view.origin, Origin());
}

// The UV on the screen, and the depth in metres.
fn hook_screen_from_world(position: vec3<f32>) -> vec3<f32> {
    let relative = position - view_origin() - view.eye;
    let clip = view.clip_from_relative * vec4(relative, 1.0);
    return vec3(clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5, dot(relative, view.forward));
}
