// Calls a user's `vertex`, `surface` and `lighting`, which `asset/shader/link.rs` has renamed to start with `hook_`.

var<private> hook_params: HookParams;
// The surface as `surface` left it, for `lighting`.
var<private> hooked_surface: HookSurface;

// The vertex is in the mesh's space.
fn apply_vertex_hook(vertex: Vertex, world_from_mesh: mat4x3<f32>) -> Vertex {
    hook_params = material.params;
    let m = world_from_mesh;
    let world_from_model = mat4x4(vec4(m[0], 0.0), vec4(m[1], 0.0), vec4(m[2], 0.0), vec4(m[3] + view_origin(), 1.0));
    var v = HookVertex(vertex.position, vertex.normal, attributes.uv, attributes.color, vec4(0.0), view.time - seconds_ago,
        attributes.instance_data, world_from_model);
    hook_vertex(&v);
    attributes = Attributes(v.uv, v.color, v.custom, attributes.instance_data);
    return Vertex(v.position, v.normal, vertex.tangent);
}

fn apply_surface_hook(base: Surface, pixel: vec2<f32>) -> Surface {
    hook_params = material.params;
    let seen = seen_by_camera(base.position);
    let screen_uv = select(seen.xy, (pixel - vec2(0.0, view.top)) / view.size, view.camera.is_this_pass > 0.0);
    var s = HookSurface(base.color, base.metallic, base.roughness, base.normal, base.emissive, base.occlusion,
        base.position + view.eye + view_origin(), to_camera(base.position), attributes.uv, attributes.color,
        attributes.custom, view.time, attributes.instance_data, base.is_front, screen_uv, seen.z);
    hook_surface(&s);
    hooked_surface = s;
    var surface = base;
    surface.color = s.base_color;
    surface.metallic = s.metallic;
    surface.roughness = s.roughness;
    surface.normal = normalize_or_zero(s.normal);
    surface.emissive = s.emissive;
    surface.occlusion = s.occlusion;
    return surface;
}

fn apply_lighting_hook(surface: Surface, to_light: vec3<f32>, lux: vec3<f32>, shadow: f32) -> vec3<f32> {
    // Decals have been projected since.
    var s = hooked_surface;
    s.base_color = surface.color;
    s.metallic = surface.metallic;
    s.roughness = surface.roughness;
    s.normal = surface.normal;
    return hook_lighting(s, HookLight(to_light, lux, shadow));
}
