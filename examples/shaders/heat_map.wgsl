// Colours a surface by a value, with a contour line at each tenth: its height, plus its instance's data.
//     proscenium view assets/robot.glb --material examples/shaders/heat_map.wgsl --param range=0,1.8

struct Params {
    // The values that are coldest and hottest. Unless they differ, they are 0 and 2.
    range: vec2f,
}

fn ramp(share: f32) -> vec3f {
    var stops = array(
        vec3f(0.01, 0.0, 0.15),
        vec3f(0.0, 0.2, 0.8),
        vec3f(0.0, 0.75, 0.3),
        vec3f(1.0, 0.75, 0.0),
        vec3f(0.85, 0.02, 0.0),
    );
    let at = clamp(share, 0.0, 0.9999) * 4.0;
    return mix(stops[u32(at)], stops[u32(at) + 1u], fract(at));
}

fn surface(s: ptr<function, Surface>) {
    let range = select(params.range, vec2f(0.0, 2.0), params.range.x == params.range.y);
    let share = ((*s).world_position.y + (*s).instance_data.x - range.x) / (range.y - range.x);
    // Its derivative keeps a line one pixel wide at any distance.
    let to_line = abs(fract(share * 10.0 + 0.5) - 0.5) / max(fwidth(share * 10.0), 1e-6);
    (*s).base_color = vec4f(ramp(share) * mix(0.3, 1.0, saturate(to_line)), (*s).base_color.a);
    (*s).metallic = 0.0;
    (*s).roughness = 0.8;
}
