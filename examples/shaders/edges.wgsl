// A post effect that draws ink lines where the depth jumps or the surface creases.
//     proscenium view assets/robot.glb --effect examples/shaders/edges.wgsl --param width=2

struct Params {
    ink: vec3f,
    // In pixels.
    width: f32,
}

fn effect(p: Pixel) -> vec4f {
    let reach = max(params.width, 1.0) / p.size;
    var edge = 0.0;
    for (var axis = 0; axis < 2; axis++) {
        let step = reach * vec2f(f32(axis), f32(1 - axis));
        let before = pixel_at(p.uv - step);
        let after = pixel_at(p.uv + step);
        // One over the depth changes evenly across a plane, however steep that is.
        let bend = abs(p.depth / before.depth + p.depth / after.depth - 2.0);
        let crease = distance(before.normal, after.normal);
        edge = max(edge, max(smoothstep(0.01, 0.03, bend), smoothstep(0.7, 1.0, crease)));
    }
    return mix(p.color, vec4f(params.ink, 1.0), edge);
}
