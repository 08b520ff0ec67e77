// The share of a point or spot light's intensity that arrives. `cone` is below 0 outside a spot, and above 1 within it.
//
// It is the inverse square, eased to nothing at the range. Karis 2013, "Real Shading in Unreal Engine 4".
fn local_falloff(distance_squared: f32, inverse_range_squared: f32, cone: f32) -> f32 {
    let reached = distance_squared * inverse_range_squared;
    let root = saturate(1.0 - reached * reached) * saturate(cone) * inverseSqrt(distance_squared);
    return root * root;
}
