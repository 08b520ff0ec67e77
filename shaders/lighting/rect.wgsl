// Rectangular area lights. Each lobe is a linearly transformed cosine, whose integral over a polygon has a closed form.
// Heitz, Dupuy, Hill and Neubelt 2016, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines". The transforms
// here follow from the roughness, so they need no fitted table.

fn is_rect(light: Light) -> bool {
    return light.half_height > 0.0;
}

// One edge's term of Lambert's formula.
fn edge_integral(start: vec3<f32>, end: vec3<f32>) -> f32 {
    let normal = cross(start, end - start);
    return atan2(length(normal), dot(start, end) + 1e-30) * normalize_or_zero(normal).z;
}

// The share of a cosine lobe around +Z that a quad covers.
fn cosine_share(corners: mat4x3<f32>) -> f32 {
    var sum = 0.0;
    // Where its outline goes below the horizon, and where it comes up again.
    var down = vec3(1.0, 0.0, 0.0);
    var up = down;
    for (var i = 0; i < 4; i++) {
        let start = corners[i];
        let end = corners[(i + 1) & 3];
        let is_above = vec2(start.z, end.z) > vec2(0.0);
        let crossing = mix(start, end, abs(start.z) / max(abs(start.z - end.z), 1e-30) * f32(is_above.x != is_above.y));
        down = select(down, crossing, is_above.x && !is_above.y);
        up = select(up, crossing, !is_above.x && is_above.y);
        sum += edge_integral(select(crossing, start, is_above.x), select(crossing, end, is_above.y));
    }
    return abs(sum + edge_integral(down, up)) / (2.0 * PI);
}

// The same, for a lobe around `axis` whose slopes are scaled: first towards `leaning`, and then across that.
fn lobe_share(corners: mat4x3<f32>, axis: vec3<f32>, leaning: vec3<f32>, slopes: vec2<f32>) -> f32 {
    // A round lobe leans no way, and any will do.
    let across = normalize_or_zero(cross(axis, leaning + axis.yzx * vec3(1e-4, -2e-4, 3e-4)));
    return cosine_share(transpose(mat3x3(cross(across, axis) / slopes.x, across / slopes.y, axis)) * corners);
}

// GGX's normals are a cosine lobe with its slopes scaled by alpha. Reflection doubles their angles in the plane of incidence,
// and across that plane it narrows them by the cosine.
fn reflection_share(corners: mat4x3<f32>, normal: vec3<f32>, to_eye: vec3<f32>, alpha: f32) -> f32 {
    let slope = 2.0 * alpha / (1.0 + alpha * alpha);
    let slopes = slope * vec2(1.0, mix(facing(normal, to_eye), 1.0, slope));
    return lobe_share(corners, normalize_or_zero(dominant_reflection(normal, to_eye, alpha)), to_eye, slopes);
}

// `offset` leads to the light's middle.
fn lit_by_rect(surface: Surface, lobes: Lobes, light: Light, offset: vec3<f32>, shadow: f32) -> vec3<f32> {
    let half_height = normalize(cross(light.back, light.half_width)) * light.half_height;
    let diagonals = mat2x3(light.half_width + half_height, light.half_width - half_height);
    let corners = mat4x3(offset + diagonals[0], offset + diagonals[1], offset - diagonals[0], offset - diagonals[1]);
    let area = 4.0 * length(light.half_width) * light.half_height;
    let fade = rect_fade(offset, mat2x3(light.half_width, half_height), light.inverse_range_squared);
    let luminance = light.intensity * (fade / area * f32(dot(light.back, offset) > 0.0));

    let to_light = normalize_or_zero(offset);
    let head_on = lobe_share(corners, to_light, light.half_width, vec2(1.0));
    if USER_LIGHTING {
        return lit_by(surface, lobes, to_light, luminance * head_on * PI, shadow);
    }
    let matte = lobe_share(corners, surface.normal, surface.to_eye, vec2(1.0));
    let alpha = select(lobes.alpha, sqrt(lobes.alpha * lobes.long_alpha), ANISOTROPY);
    var glossy = lobes.specular_albedo * reflection_share(corners, surface.normal, surface.to_eye, alpha);
    if CLEARCOAT {
        glossy += lobes.clearcoat_albedo * reflection_share(corners, surface.clearcoat_normal, surface.to_eye, lobes.clearcoat_alpha);
    }
    // A tilted lobe reaches below the horizon, from where no light comes.
    let above_horizon = saturate(matte / max(0.1 * head_on, 1e-20));
    var sum = (lobes.diffuse_albedo + lobes.sheen_color * lobes.sheen_albedo) * matte + glossy * above_horizon;
    if TRANSMISSION {
        let mirrored_eye = reflect(surface.to_eye, surface.normal);
        sum += lobes.transmitted_albedo * reflection_share(corners, -surface.normal, mirrored_eye, thin_wall_alpha(surface, lobes));
    }
    return sum * luminance * shadow;
}
