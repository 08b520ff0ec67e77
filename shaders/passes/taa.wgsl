// Blends a jittered frame into its history. Karis 2014, "High Quality Temporal Supersampling".

// Twin of `TaaUniform` in `passes/taa.rs`.
struct Taa {
    // The plane that gives a point's depth in the last frame.
    previous_depth: vec4<f32>,
    exposure_gain: f32,
    // The most frames that a pixel's mean holds at rest. It is 1 if there is no history.
    longest_history: f32,
}

@group(0) @binding(1) var<uniform> taa: Taa;
@group(0) @binding(2) var frame: texture_2d<f32>;
// The bits of the view depth, or 0 where nothing is drawn, and of the pixels moved since the last frame.
@group(0) @binding(3) var depths: texture_2d<u32>;
@group(0) @binding(4) var flows: texture_2d<u32>;
@group(0) @binding(5) var history: texture_2d<f32>;
@group(0) @binding(6) var history_guides: texture_2d<u32>;
@group(0) @binding(7) var history_sampler: sampler;

// The most frames that a pixel's mean holds in motion, where each resampling blurs it.
const MOVING_HISTORY: f32 = 8.0;
const SKY_DEPTH: f32 = 1e30;

struct Motion {
    flow: vec2<f32>,
    depth: f32,
    // In the last frame, if only the camera has moved.
    previous_depth: f32,
}

fn within_picture(pixel: vec2<i32>) -> vec2<i32> {
    return clamp(pixel, vec2(0), vec2<i32>(view.size) - 1);
}

fn neighbour(pixel: vec2<i32>, index: i32) -> vec2<i32> {
    return within_picture(pixel + vec2(index % 3, index / 3) - 1);
}

// That of the nearest surface around a pixel, so that an edge moves with the thing that it belongs to.
fn motion_at(pixel: vec2<i32>) -> Motion {
    var nearest = pixel;
    var depth = SKY_DEPTH;
    for (var i = 0; i < 9; i++) {
        let bits = textureLoad(depths, neighbour(pixel, i), 0).x;
        if bits != 0u && bitcast<f32>(bits) < depth {
            nearest = neighbour(pixel, i);
            depth = bitcast<f32>(bits);
        }
    }
    let place = ((vec2<f32>(nearest) + 0.5) / view.size * 2.0 - 1.0) * vec2(1.0, -1.0);
    let across = view.right * place.x + view.up * place.y;
    if depth == SKY_DEPTH {
        // It is infinitely far, so only a turn of the camera moves it.
        let before = view.previous_clip_from_relative * vec4(view.center + across, 0.0);
        let flow = (place - before.xy / max(before.w, 1e-9)) * vec2(0.5, -0.5) * view.size;
        return Motion(select(vec2(0.0), flow, view.perspective > 0.0), SKY_DEPTH, SKY_DEPTH);
    }
    let position = view.center * depth + across * select(1.0, depth, view.perspective > 0.0);
    return Motion(bitcast<vec2<f32>>(textureLoad(flows, nearest, 0).xy), depth, dot(taa.previous_depth, vec4(position, 1.0)));
}

// How many frames the history at this place holds of the same surface. There are none where something else hid it: something
// nearer, or something that moved another way. Clamping alone would leave a ghost on a patterned background.
fn frames_held(place: vec2<f32>, motion: Motion) -> f32 {
    // A pixel at rest has the very same depth in each frame.
    let tolerance = mix(5e-4, 0.05, saturate(length(motion.flow) * 4.0));
    // It may have stood still in the world, or have travelled with the camera.
    let depth = min(motion.previous_depth, motion.depth);
    var frames = 0.0;
    for (var i = 0; i < 4; i++) {
        let at = vec2<i32>(floor(place - 0.5)) + vec2(i & 1, i >> 1u);
        let guide = bitcast<vec4<f32>>(textureLoad(history_guides, within_picture(at), 0));
        let was_hidden = depth - guide.z > tolerance * abs(guide.z);
        let is_like = saturate(2.0 - 2.0 * distance(guide.xy, motion.flow) / (1.0 + 0.25 * length(motion.flow)));
        let is_near = all(abs(vec2<f32>(at) + 0.5 - place) < vec2(0.9));
        frames = max(frames, guide.w * is_like * f32(is_near && !was_hidden));
    }
    return frames * f32(all(place >= vec2(0.0)) && all(place <= view.size));
}

// A Catmull-Rom filter from five bilinear taps, which keeps the history sharp. Jimenez 2016, "Filmic SMAA".
fn history_at(place: vec2<f32>) -> vec4<f32> {
    let texel = floor(place - 0.5) + 0.5;
    let t = place - texel;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = texel + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let sum = tap(middle, inner.x * inner.y)
        + tap(vec2(texel.x - 1.0, middle.y), before.x * inner.y) + tap(vec2(texel.x + 2.0, middle.y), after.x * inner.y)
        + tap(vec2(middle.x, texel.y - 1.0), before.y * inner.x) + tap(vec2(middle.x, texel.y + 2.0), after.y * inner.x);
    return max(sum / (inner.x + inner.y - inner.x * inner.y), vec4(0.0));
}

fn tap(place: vec2<f32>, weight: f32) -> vec4<f32> {
    return textureSampleLevel(history, history_sampler, place / view.size, 0.0) * weight;
}

// Light past white is averaged as a tone curve would leave it, or one bright sample would outweigh all others.
fn compress(color: vec4<f32>) -> vec4<f32> {
    return vec4(color.rgb / max(max_element(color.rgb) * 0.5 + 0.5, 1.0), color.a);
}

fn expand(color: vec4<f32>) -> vec4<f32> {
    return vec4(color.rgb / clamp(2.0 - max_element(color.rgb), 2.0 / HALF_MAX, 1.0), color.a);
}

struct Resolved {
    @location(0) color: vec4<f32>,
    @location(1) guide: vec4<u32>,
}

@fragment
fn fullscreen_fragment(@builtin(position) position: vec4<f32>) -> Resolved {
    let pixel = vec2<i32>(position.xy);
    let own = textureLoad(frame, pixel, 0);
    var least = own;
    var most = own;
    for (var i = 0; i < 9; i++) {
        let near = textureLoad(frame, neighbour(pixel, i), 0);
        least = min(least, near);
        most = max(most, near);
    }
    let motion = motion_at(pixel);
    let place = clamp(position.xy - motion.flow, vec2(-2.0), view.size + 2.0);
    let longest = min(mix(taa.longest_history, MOVING_HISTORY, saturate(length(motion.flow) * 4.0)), taa.longest_history);
    let frames = min(frames_held(place, motion) + 1.0, longest);
    // What no pixel around shows any more has changed: a light, a shadow, or something without motion vectors.
    let old = clamp(history_at(place) * vec4(vec3(taa.exposure_gain), 1.0), least, most);
    let color = min(expand(mix(compress(old), compress(own), 1.0 / frames)), most);
    return Resolved(color, bitcast<vec4<u32>>(vec4(motion.flow, motion.depth, frames)));
}
