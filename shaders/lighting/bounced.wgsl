// Replaces the environment's light with what rays have gathered. That is in `occlusion_map`, with one texel for each cell.

// From the four cells around a pixel, by how alike their surfaces are to this one.
fn gathered_at(surface: Surface, pixel: vec2<f32>) -> Gathered {
    let size = vec2<i32>(textureDimensions(occlusion_map));
    let place = pixel / view.size * vec2<f32>(size) - 0.5 + 1e-3;
    let depth = dot(surface.position, view.forward);
    var sum = mat2x3<f32>();
    var total = 0.0;
    for (var i = 0; i < 4; i++) {
        let at = vec2<i32>(floor(place)) + vec2(i & 1, i >> 1u);
        let cell = unpack_gathered(textureLoad(occlusion_map, clamp(at, vec2(0), size - 1), 0));
        let shares = 1.002 - abs(place - vec2<f32>(at));
        let gap = (cell.depth - depth) / max(abs(depth), 1e-9) * 30.0;
        let facing = saturate(dot(cell.normal, surface.geometric_normal)) + 0.05;
        let weight = shares.x * shares.y * facing * facing * facing / (1.0 + gap * gap) * dot(cell.normal, cell.normal);
        sum += mat2x3(cell.diffuse, cell.glossy) * weight;
        total += weight;
    }
    let scale = 1.0 / max(total * view.exposure, 1e-30);
    // A sliver that covers no cell, or glass against the sky, stands in the open.
    let open = diffuse_light(surface.geometric_normal);
    return Gathered(select(open, sum[0] * scale, total > 0.0), select(open, sum[1] * scale, total > 0.0), vec3(0.0), depth);
}

fn with_bounces(open: Arriving, surface: Surface, pixel: vec2<f32>) -> Arriving {
    let gathered = gathered_at(surface, pixel);
    // A lobe that has sent no path keeps as much of the environment as the diffuse one has, and takes the rest evenly.
    let unblocked = diffuse_light(surface.geometric_normal);
    let openness = saturate(dot(gathered.diffuse, vec3(1.0)) / max(dot(unblocked, vec3(1.0)), 1e-20));
    let even = gathered.diffuse - min(unblocked * openness, gathered.diffuse);
    var arriving = Arriving(gathered.diffuse, open.glossy * openness + even, open.clearcoat * openness + even);
    // Paths leave from the vertices' normal, so this brings back the normal texture's detail.
    arriving.diffuse *= clamp((open.diffuse + 1e-9) / (unblocked + 1e-9), vec3(0.5), vec3(2.0));
    if !BLENDED && !TRANSMISSION && !ANISOTROPY {
        arriving.glossy = mix(gathered.glossy, arriving.glossy, smoothstep(ROUGHEST_REFLECTION - 0.1, ROUGHEST_REFLECTION, surface.roughness));
    }
    return arriving;
}
