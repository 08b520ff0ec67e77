// From exposed light to the finished picture: tone mapping, the backdrop, and the one sRGB encoding.

// Off when the target's format encodes by itself.
override ENCODES: bool = true;
override SUPERSAMPLING: u32 = 1u;
override BLOOMS: bool = false;
// Whether alpha may be a blended surface's, and not only the coverage of an edge.
override HAS_BLENDING: bool = false;
// Whether anything skips the curve.
override HAS_EXACT: bool = false;

// Twin of `ToneMapUniform` in `passes/tone_map.rs`.
struct ToneMap {
    // Linear and premultiplied.
    backdrop: vec4<f32>,
    bloom: f32,
    samples: f32,
}

@group(0) @binding(0) var<uniform> params: ToneMap;
@group(0) @binding(2) var bloom_chain: texture_2d<f32>;
@group(0) @binding(3) var bloom_sampler: sampler;
@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(5) var exact_mask: texture_2d<f32>;

fn tone_map(premultiplied: vec4<f32>) -> vec4<f32> {
    let color = tone_curve(min(premultiplied.rgb / max(premultiplied.a, 1e-6), vec3(HALF_MAX)));
    return vec4(color * premultiplied.a, premultiplied.a);
}

// Whether a pixel's alpha is likely the coverage of an opaque edge: a whole number of samples, beside the bare backdrop.
fn is_edge(pixel: vec2<u32>, alpha: f32) -> bool {
    // A loop's count, since a software adapter runs both sides of a branch.
    let neighbours = select(0, 9, alpha > 0.0 && alpha < 1.0 && fract(alpha * params.samples) == 0.0);
    let last = vec2<i32>(textureDimensions(hdr)) - 1;
    var least = 1.0;
    for (var i = 0; i < neighbours; i++) {
        least = min(least, textureLoad(hdr, clamp(vec2<i32>(pixel) + vec2(i % 3, i / 3) - 1, vec2(0), last), 0).a);
    }
    return least == 0.0;
}

// An edge is smoothest if it is tone-mapped before it is mixed with the backdrop. But a blended surface adds its light to
// the backdrop's, as it would to a wall's. What the curve does to the backdrop itself is then taken out again.
fn composite(premultiplied: vec4<f32>, is_blended: bool) -> vec4<f32> {
    if !is_blended {
        return tone_map(premultiplied);
    }
    let uncovered = 1.0 - premultiplied.a;
    let mapped = tone_map(premultiplied + params.backdrop * uncovered);
    return saturate(mapped + (params.backdrop - tone_map(params.backdrop)) * uncovered);
}

fn mapped(sharp: vec4<f32>, pixel: vec2<u32>) -> vec4<f32> {
    let is_blended = HAS_BLENDING && !is_edge(pixel, sharp.a);
    if !BLOOMS {
        return composite(sharp, is_blended);
    }
    let uv = (vec2<f32>(pixel) + 0.5) / vec2<f32>(textureDimensions(hdr));
    let spread = textureSampleLevel(bloom_chain, bloom_sampler, uv, 0.0).rgb * params.bloom;
    // Where nothing is drawn, the glow covers as much of the backdrop as it is bright.
    let alpha = mix(sharp.a, 1.0, saturate(max_element(spread)));
    return composite(vec4(sharp.rgb * (1.0 - params.bloom) + spread, alpha), is_blended);
}

fn finished(pixel: vec2<u32>) -> vec4<f32> {
    let sharp = textureLoad(hdr, pixel, 0);
    let color = mapped(sharp, pixel);
    if !HAS_EXACT {
        return color;
    }
    let share = saturate(textureLoad(exact_mask, pixel, 0).r / max(sharp.a, 1e-6));
    return mix(color, clamp(sharp, vec4(0.0), vec4(sharp.a)), share);
}

// Encoded as sRGB, with straight alpha.
fn display_color(pixel: vec2<f32>) -> vec4<f32> {
    let first = vec2<u32>(pixel) * SUPERSAMPLING;
    var mean = finished(first);
    if SUPERSAMPLING > 1u {
        for (var i = 1u; i < SUPERSAMPLING * SUPERSAMPLING; i++) {
            mean += finished(first + vec2(i % SUPERSAMPLING, i / SUPERSAMPLING));
        }
        mean /= f32(SUPERSAMPLING * SUPERSAMPLING);
    }
    let over = mean + params.backdrop * (1.0 - mean.a);
    return vec4(srgb_from_linear(over.rgb / max(over.a, 1e-6)), over.a);
}

fn for_target(encoded: vec4<f32>) -> vec4<f32> {
    if ENCODES {
        return encoded;
    }
    // A target's own encoding may round either way. From the middle of a step, every format gets the same byte.
    return vec4(linear_from_srgb(round(encoded.rgb * 255.0) / 255.0), encoded.a);
}

@fragment
fn fullscreen_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    return for_target(display_color(pixel.xy));
}
