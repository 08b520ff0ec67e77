// A thin lens's blur, gathered: each neighbour counts if its own circle of confusion reaches this pixel.

// Twin of `LensUniform` in `passes/depth_of_field.rs`.
struct Lens {
    focus_distance: f32,
    // The radius of the circle of confusion of what is infinitely far, and the greatest that is drawn, in pixels.
    far_radius: f32,
    max_radius: f32,
}

@group(0) @binding(0) var<uniform> lens: Lens;
@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(2) var prepass: texture_2d<u32>;

const TAPS: u32 = 128u;
const GOLDEN_ANGLE: f32 = 2.39996323;

// The signed radius: negative in front of the focus.
fn circle_at(pixel: vec2<f32>) -> f32 {
    let depth = load_normal_and_depth(prepass, pixel / vec2<f32>(textureDimensions(prepass))).w;
    return clamp(lens.far_radius * (1.0 - lens.focus_distance / max(depth, 1e-6)), -lens.max_radius, lens.max_radius);
}

// A pixel's light is spread over its circle, which is at least the pixel itself.
fn spread(radius: f32) -> f32 {
    return 1.0 / max(PI * radius * radius, 1.0);
}

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let last = vec2<f32>(textureDimensions(hdr)) - 0.5;
    let own = circle_at(in.pixel.xy);
    var total = spread(own);
    var sum = textureLoad(hdr, vec2<u32>(in.pixel.xy), 0) * total;
    // The spiral's turns are evenly spaced, so small circles get enough taps too. Each stands for a thin ring.
    let step = lens.max_radius / f32(TAPS);
    for (var i = 0u; i < TAPS; i++) {
        let distance = 0.75 + f32(i) * step;
        let angle = f32(i) * GOLDEN_ANGLE;
        let pixel = clamp(in.pixel.xy + vec2(cos(angle), sin(angle)) * distance, vec2(0.5), last);
        let circle = circle_at(pixel);
        // What is behind this pixel cannot spread over it any farther than the pixel's own blur lets it show.
        let radius = select(abs(circle), min(abs(circle), abs(own)), circle > own);
        let weight = saturate(radius - distance + 0.5) * spread(radius) * 2.0 * PI * distance * step;
        sum += textureLoad(hdr, vec2<u32>(pixel), 0) * weight;
        total += weight;
    }
    return sum / total;
}
