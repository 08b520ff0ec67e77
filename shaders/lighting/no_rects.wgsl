// In place of `lighting/rect.wgsl` in a scene that has had no rectangular light.

fn is_rect(light: Light) -> bool {
    return false;
}

fn lit_by_rect(surface: Surface, lobes: Lobes, light: Light, offset: vec3<f32>, shadow: f32) -> vec3<f32> {
    return vec3(0.0);
}
