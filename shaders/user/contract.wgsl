// The types that users' shaders see, there without the `Hook`. `docs/shaders.md` promises every member: only add.

struct HookVertex {
    position: vec3<f32>,
    normal: vec3<f32>,
    uv: vec2<f32>,
    color: vec4<f32>,
    custom: vec4<f32>,
    time: f32,
    instance_data: vec4<f32>,
    world_from_model: mat4x4<f32>,
}

struct HookSurface {
    base_color: vec4<f32>,
    metallic: f32,
    roughness: f32,
    normal: vec3<f32>,
    emissive: vec3<f32>,
    occlusion: f32,
    world_position: vec3<f32>,
    view_direction: vec3<f32>,
    uv: vec2<f32>,
    color: vec4<f32>,
    custom: vec4<f32>,
    time: f32,
    instance_data: vec4<f32>,
    front_facing: bool,
    screen_uv: vec2<f32>,
    depth: f32,
}

struct HookLight {
    direction: vec3<f32>,
    color: vec3<f32>,
    shadow: f32,
}

struct HookPixel {
    color: vec4<f32>,
    uv: vec2<f32>,
    depth: f32,
    normal: vec3<f32>,
    size: vec2<f32>,
    time: f32,
}
