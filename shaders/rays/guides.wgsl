// What tells the denoiser where one surface ends and another begins.

struct Guide {
    normal: vec3<f32>,
    distance: f32,
    // Of the distance, for each pixel.
    slope: vec2<f32>,
    // How many frames the pixel's history holds, if it has one.
    frames: f32,
}

fn brightness(light: vec3<f32>) -> f32 {
    return (light.r + light.g + light.b) / 3.0;
}

// From the distances of a pixel's neighbours. The gentler side is the one that is on the same surface.
fn slope_between(behind: vec2<f32>, own: f32, ahead: vec2<f32>) -> vec2<f32> {
    return select(own - behind, ahead - own, abs(ahead - own) < abs(own - behind));
}

fn pack_guide(guide: Guide) -> vec4<u32> {
    let slope = clamp(guide.slope / max(abs(guide.distance), 1e-20), vec2(-1.0), vec2(1.0));
    return vec4(pack_halves(vec4(guide.normal, guide.frames)), bitcast<u32>(guide.distance), pack2x16float(slope));
}

fn unpack_guide(packed: vec4<u32>) -> Guide {
    let first = unpack_halves(packed.xy);
    let distance = bitcast<f32>(packed.z);
    return Guide(first.xyz, distance, unpack2x16float(packed.w) * abs(distance), first.w);
}

// `means` are those of some samples' light and of the square of its brightness. A few samples cannot tell their own
// variance, so it is taken to be at least as large as their mean.
fn deviation_of_mean(means: vec4<f32>, count: f32) -> f32 {
    let squared_mean = brightness(means.rgb) * brightness(means.rgb);
    return min(sqrt((max(means.a - squared_mean, 0.0) + squared_mean / count) / count), HALF_MAX);
}
