// The paths of one slice, and the queues through which they go from one kernel to the next.

// Twin of `SliceUniform` in `tracer/paths.rs`.
struct Slice {
    // A path's index is its pixel's, from this one, times the count of samples, plus its sample's.
    first_pixel: u32,
    pixel_count: u32,
    first_sample: u32,
    sample_count: u32,
    bounces: u32,
    // Of each half of the queues.
    capacity: u32,
    // The depths that the camera sees.
    near: f32,
    far: f32,
    // Whether directional and local lights cast shadows, in the two lowest bits.
    shadows: u32,
    // The most exposed light that one bounced path may add.
    brightest_bounce: f32,
    bin_count: u32,
}

// The low byte counts its bounces, and the next the surfaces that it has met.
const BOUNCE_BITS: u32 = 0xffu;
const ONE_SURFACE: u32 = 0x100u;
// It has not been turned yet.
const FROM_CAMERA: u32 = 0x10000u;
// It has only gone through things, so where it ends it shows the background.
const SEES_BACKGROUND: u32 = 0x20000u;
// It has met only mirrors and glass, so what it sees is as sharp as if it were seen directly.
const IS_SHARP: u32 = 0x40000u;
// Dispersion has left it with one of red, green and blue, as 1, 2 or 3 in these bits.
const CHANNEL_SHIFT: u32 = 20u;

struct Path {
    origin: vec3<f32>,
    // A path that goes straight through a surface keeps its origin, and starts again from here.
    start: f32,
    direction: vec3<f32>,
    // With which the direction was chosen, or 0 if no sample of a light could have found it.
    density: f32,
    throughput: vec3<f32>,
    flags: u32,

    hit: Hit,
    distance: f32,
    // The material of the volume that it is in, or 0.
    medium: u32,
    // If the hit needs its material's draw: that material's bin, and a place in it or, once sorted, in all bins.
    bin: u32,
    rank: u32,

    // Exposed. What a sharp path sees has no noise, and is kept from the denoiser.
    light: vec3<f32>,
    uncovered: f32,
    sharp_light: vec3<f32>,
    // Of the first surface that it does not go straight through.
    depth: f32,
    // The denoiser's guides, from the first surface that is not a mirror: the albedo and the normal as half floats, and
    // the length of the path.
    guides: vec3<u32>,
    guide_distance: f32,
}

struct Queues {
    // How many entries the running kernel takes, and how many it has added for the next.
    count: u32,
    appended: atomic<u32>,
    // The paths with a ray to trace, then those with a hit to shade.
    entries: array<u32>,
}

const RAY_QUEUE: u32 = 0u;
const HIT_QUEUE: u32 = 1u;

@group(0) @binding(23) var<uniform> slice: Slice;
@group(0) @binding(24) var<storage, read_write> paths: array<Path>;
@group(0) @binding(25) var<storage, read_write> queues: Queues;

fn queued(queue: u32, index: u32) -> u32 {
    return queues.entries[queue * slice.capacity + index];
}

fn enqueue(queue: u32, path: u32) {
    queues.entries[queue * slice.capacity + atomicAdd(&queues.appended, 1u)] = path;
}

// A uniform count for a loop, in a form that lavapipe 22 does not recognise. It would compile the kernel anew for the value
// at each bind.
fn loop_count(count: u32) -> u32 {
    return min(count, arrayLength(&paths) | 0x40000000u);
}

// Its pixel, and the number of its sample.
fn path_id(path: u32) -> vec2<u32> {
    return vec2(slice.first_pixel + path / slice.sample_count, slice.first_sample + path % slice.sample_count);
}

// Takes radiance that has bounced this many times. Rare bright paths are dimmed, since no count of samples would smooth them.
fn exposed(radiance: vec3<f32>, bounces: u32) -> vec3<f32> {
    let light = radiance * view.exposure;
    return light * select(1.0, min(slice.brightest_bounce / max(max_element(light), 1e-20), 1.0), bounces > 1u);
}

fn add_light(path: u32, light: vec3<f32>, is_sharp: bool) {
    if max_element(light) > 0.0 {
        if is_sharp {
            paths[path].sharp_light += light;
        } else {
            paths[path].light += light;
        }
    }
}

// The weight of a sample that another strategy could have taken too. Veach and Guibas 1995, "Optimally Combining Sampling
// Techniques for Monte Carlo Rendering".
fn power_heuristic(own: f32, other: f32) -> f32 {
    let ratio = min(other / max(own, 1e-30), 1e15);
    return select(1.0, 1.0 / (1.0 + ratio * ratio), own > 0.0);
}

// One stray infinity or NaN would spoil its pixel for good.
fn finite_or_zero(values: vec4<f32>) -> vec4<f32> {
    return select(values, vec4(0.0), (bitcast<vec4<u32>>(values) & vec4(0x7fffffffu)) >= vec4(0x7f000000u));
}
