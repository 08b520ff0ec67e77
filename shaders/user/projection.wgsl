// Between the world as users' shaders see it and the screen. That is the view's own camera's, in every pass.

fn view_origin() -> vec3<f32> {
    return origin_minus(view.origin, Origin());
}

// The UV on the screen, and the depth in metres, of a point in the pass's relative space.
fn seen_by_camera(position: vec3<f32>) -> vec3<f32> {
    let relative = position - view.camera.position;
    let clip = view.camera.clip_from_relative * vec4(relative, 1.0);
    return vec3(clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5, dot(relative, view.camera.forward));
}

fn to_camera(position: vec3<f32>) -> vec3<f32> {
    return select(-view.camera.forward, normalize_or_zero(view.camera.position - position), view.camera.perspective > 0.0);
}

fn hook_screen_from_world(position: vec3<f32>) -> vec3<f32> {
    return seen_by_camera(position - view_origin() - view.eye);
}
