// Wind in the grass: gusts roll over the field, and bend each blade the more the higher up it is.

const WIND = vec3f(0.8, 0.0, 0.6);

fn vertex(v: ptr<function, Vertex>) {
    let m = (*v).world_from_model;
    let along = dot(m[3].xyz, WIND);
    let gust = sin(along * 0.45 - (*v).time * 1.6 + 2.0 * sin(m[3].x * 0.17 - m[3].z * 0.23)) * 0.5 + 0.5;
    let flutter = sin(along * 5.0 + m[3].x * 11.0 - (*v).time * 6.0);
    let bend = (0.25 + 1.1 * gust * gust + 0.12 * flutter) * (*v).position.y * (*v).position.y;
    // Each tuft is turned its own way, so the wind is turned back into its space.
    let wind = normalize(WIND * mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz));
    (*v).position += wind * bend * 1.5 - vec3f(0.0, bend * 0.4, 0.0);
}
