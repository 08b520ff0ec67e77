// The root of the share of a light that is left when it is eased to nothing at its range. Karis 2013, "Real Shading in Unreal
// Engine 4".
fn range_fade(distance_squared: f32, inverse_range_squared: f32) -> f32 {
    let reached = distance_squared * inverse_range_squared;
    return saturate(1.0 - reached * reached);
}

// The share of a point or spot light's intensity that arrives. `cone` is below 0 outside a spot, and above 1 within it.
fn local_falloff(distance_squared: f32, inverse_range_squared: f32, cone: f32) -> f32 {
    let root = range_fade(distance_squared, inverse_range_squared) * saturate(cone) * inverseSqrt(distance_squared);
    return root * root;
}

// A rectangular light's range is measured from its nearest point. `offset` leads to its middle.
fn rect_fade(offset: vec3<f32>, half_sides: mat2x3<f32>, inverse_range_squared: f32) -> f32 {
    let along = (offset * half_sides) / vec2(dot(half_sides[0], half_sides[0]), dot(half_sides[1], half_sides[1]));
    let to_nearest = offset - half_sides * clamp(along, vec2(-1.0), vec2(1.0));
    let root = range_fade(dot(to_nearest, to_nearest), inverse_range_squared);
    return root * root;
}
