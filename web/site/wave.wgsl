// Edit this, and the robot follows. docs/shaders.md lists what a shader can read and change.

fn vertex(v: ptr<function, Vertex>) {
    (*v).position.x += 0.04 * sin((*v).position.y * 8.0 + (*v).time * 3.0);
}

fn surface(s: ptr<function, Surface>) {
    let rim = 1.0 - saturate(dot((*s).normal, (*s).view_direction));
    (*s).emissive += vec3(0.0, 1.2, 2.0) * rim * rim;
}
