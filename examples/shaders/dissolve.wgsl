// Burns a model away from a glowing edge, and back. The holes show in its shadow and to picking too.
//     proscenium view assets/robot.glb --material examples/shaders/dissolve.wgsl --bloom 0.1

struct Params {
    // Added to the share that time has burnt away.
    amount: f32,
}

fn hash(cell: vec3f) -> f32 {
    return fract(sin(dot(cell, vec3f(12.99, 78.23, 37.72))) * 43758.55);
}

fn noise(at: vec3f) -> f32 {
    let t = smoothstep(vec3f(0.0), vec3f(1.0), fract(at));
    var sum = 0.0;
    for (var i = 0u; i < 8u; i++) {
        let corner = vec3f(vec3u(i, i >> 1u, i >> 2u) & vec3u(1u));
        let weights = mix(1.0 - t, t, corner);
        sum += hash(floor(at) + corner) * weights.x * weights.y * weights.z;
    }
    return sum;
}

// The pattern is in the mesh's space, so it moves with the model.
fn vertex(v: ptr<function, Vertex>) {
    (*v).custom = vec4f((*v).position, 0.0);
}

fn surface(s: ptr<function, Surface>) {
    let burnt = params.amount + 0.45 + 0.4 * sin((*s).time);
    let left = noise((*s).custom.xyz * 9.0) * 0.7 + noise((*s).custom.xyz * 27.0) * 0.3 - burnt;
    if left < 0.0 {
        discard;
    }
    (*s).emissive += vec3f(12.0, 3.0, 0.4) * (1.0 - smoothstep(0.0, 0.04, left));
}
