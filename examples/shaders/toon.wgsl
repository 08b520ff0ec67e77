// Cel shading: flat bands of light, a hard highlight and a bright rim.
//     proscenium view assets/robot.glb --material examples/shaders/toon.wgsl --sky 40 --param bands=3

struct Params {
    bands: f32,
}

fn surface(s: ptr<function, Surface>) {
    // The sky's light has no bands, so it is swapped for a flat fill.
    let rim = step(dot((*s).normal, (*s).view_direction), 0.3);
    (*s).emissive += (*s).base_color.rgb * (0.25 + 0.35 * rim);
    (*s).occlusion = 0.0;
}

// Called for each light that reaches the surface.
fn lighting(s: Surface, light: Light) -> vec3f {
    // A parameter is zero until it is set.
    let bands = select(params.bands, 2.0, params.bands < 1.0);
    let lit = saturate(dot(s.normal, light.direction)) * step(0.5, light.shadow);
    let halfway = normalize(light.direction + s.view_direction);
    let highlight = step(0.985, dot(s.normal, halfway)) * sign(lit);
    return (s.base_color.rgb * ceil(lit * bands) / bands + highlight) * light.color * 0.2;
}
