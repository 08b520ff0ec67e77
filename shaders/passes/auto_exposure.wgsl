// Automatic exposure: meters the picture in a grid, eases towards the result, and multiplies the picture by it.
// The two small targets hold the bits of floats.

// Twin of `MeterUniform` in `passes/auto_exposure.rs`. All but the last are in stops.
struct Meter {
    compensation: f32,
    min_stops: f32,
    max_stops: f32,
    // How much of the way to the metered value this frame goes.
    adaptation: f32,
}

@group(0) @binding(0) var<uniform> meter: Meter;
@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(2) var cells: texture_2d<u32>;
@group(0) @binding(3) var stops: texture_2d<u32>;

// Twin of `GRID` in `passes/auto_exposure.rs`.
const GRID: u32 = 16u;
const TAPS: u32 = 8u;
const MIDDLE_GREY: f32 = 0.18;

// The weighted sum of the stops that would bring each tap to middle grey, and the sum of the weights.
@fragment
fn measure(in: FullscreenVaryings) -> @location(0) vec2<u32> {
    let size = vec2<f32>(textureDimensions(hdr));
    var sum = vec2(0.0);
    for (var i = 0u; i < TAPS * TAPS; i++) {
        let uv = (floor(in.pixel.xy) + (vec2<f32>(vec2(i % TAPS, i / TAPS)) + 0.5) / f32(TAPS)) / f32(GRID);
        let texel = textureLoad(hdr, vec2<u32>(uv * size), 0);
        let luminance = dot(texel.rgb, vec3(0.2126, 0.7152, 0.0722)) / max(texel.a, 1e-3);
        // The middle counts most. The bare background and pure black do not count, since no exposure changes them.
        let weight = (1.0 - distance(uv, vec2(0.5))) * texel.a * f32(luminance > 0.0);
        sum += vec2(clamp(log2(MIDDLE_GREY / max(luminance, 1e-9)), meter.min_stops - 4.0, meter.max_stops + 4.0), 1.0) * weight;
    }
    return bitcast<vec2<u32>>(sum);
}

fn load_stops() -> f32 {
    return bitcast<f32>(textureLoad(stops, vec2(0u), 0).x);
}

@fragment
fn adapt() -> @location(0) vec2<u32> {
    var sum = vec2(0.0);
    for (var i = 0u; i < GRID * GRID; i++) {
        sum += bitcast<vec2<f32>>(textureLoad(cells, vec2(i % GRID, i / GRID), 0).xy);
    }
    let metered = clamp(sum.x / max(sum.y, 1e-9) + meter.compensation, meter.min_stops, meter.max_stops);
    return vec2(bitcast<u32>(mix(load_stops(), metered, select(0.0, meter.adaptation, sum.y > 0.0))), 0u);
}

@fragment
fn expose(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let texel = textureLoad(hdr, vec2<u32>(in.pixel.xy), 0);
    return vec4(min(texel.rgb * exp2(load_stops()), vec3(HALF_MAX)), texel.a);
}
