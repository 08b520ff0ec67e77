// Culls the instances of the cells that the CPU accepted, gives each a level of detail, and fills indirect draws.
// `cull/cpu.rs` does the same on the CPU.

// Twin of `CullUniform` in `cull/gpu.rs`.
struct Cull {
    clip_from_relative: mat4x4<f32>,
    planes: array<vec4<f32>, 6>,
    eye: vec3<f32>,
    lod_scale: f32,
    viewport: vec2<f32>,
    perspective: f32,
    // The bits that an instance's info must have.
    required_bits: u32,
    chunk_count: u32,
    draw_count: u32,
    // 1 if only what was visible last frame is drawn.
    is_early: u32,
    is_tallied: u32,
    layers: u32,
    // How many pixels a stroke may reach past its bounds.
    margin: f32,
    // Where the list of chunks starts in `state`.
    first_chunk: u32,
    // What `eye` is measured from.
    origin: Origin,
}

// Twin of `GpuBucket` in `cull/gpu.rs`.
struct Bucket {
    sphere: vec4<f32>,
    lod_sizes: array<vec4<f32>, 2>,
    // Its lists in `visible` start here, each with this much room.
    first: u32,
    capacity: u32,
}

const MAX_LODS: u32 = 8u;
const NO_MEMBER: u32 = 0xffffffffu;
// `state` holds one bit for each slot, set if it was visible last frame, then each list's length, then the chunks
// in view. They share a buffer because a stage may bind only eight.
const HISTORY_WORDS: u32 = 32768u;
const FIRST_OF_LIST: u32 = 0x80000000u;

@group(0) @binding(0) var<uniform> cull: Cull;
@group(0) @binding(1) var<storage, read_write> state: array<atomic<u32>>;
@group(0) @binding(2) var<storage> transforms: array<PackedAffine>;
@group(0) @binding(3) var<storage> infos: array<InstanceInfo>;
@group(0) @binding(4) var<storage> poses: array<vec4<f32>>;
@group(0) @binding(5) var<storage> members: array<u32>;
@group(0) @binding(6) var<storage> origins: array<Origin>;
@group(0) @binding(7) var<storage> buckets: array<Bucket>;
@group(0) @binding(8) var<storage, read_write> visible: array<u32>;
@group(0) @binding(9) var depth_pyramid: texture_2d<f32>;
@group(0) @binding(10) var<storage> draw_lists: array<u32>;
@group(0) @binding(11) var<storage, read_write> draws: array<u32>;
@group(0) @binding(12) var<storage, read_write> tally: atomic<u32>;

struct Candidate {
    slot: u32,
    bucket: u32,
    lod: u32,
    // In relative space.
    sphere: vec4<f32>,
    is_in_view: bool,
}

// Twin of `CullView::lod` in `cull/view.rs`.
fn examine(group: vec3<u32>, lane: u32) -> Candidate {
    var out = Candidate(NO_MEMBER, 0u, 0u, vec4(0.0), false);
    if workgroup_index(group) < cull.chunk_count {
        out.slot = members[atomicLoad(&state[cull.first_chunk + workgroup_index(group)]) * 64u + lane];
    }
    if out.slot == NO_MEMBER {
        return out;
    }
    let info = infos[out.slot];
    out.bucket = info.bits & 0xffffffu;
    let bucket = buckets[out.bucket];
    var local = bucket.sphere;
    if info.pose != NO_POSE {
        local = poses[info.pose];
    }
    let packed = transforms[out.slot];
    var origin = Origin();
    if out.slot < arrayLength(&origins) {
        origin = origins[out.slot];
    }
    let moved = transform_sphere(unpack_affine(packed[0], packed[1], packed[2]), local);
    let sphere = vec4(moved.xyz + origin_minus(origin, cull.origin) - cull.eye, moved.w);
    let range = length(sphere.xyz);
    out.sphere = sphere;
    out.is_in_view = (info.bits & cull.required_bits) == cull.required_bits && range - sphere.w <= info.draw_distance;
    out.is_in_view &= (bitcast<u32>(info.draw_distance) & cull.layers) != 0u;
    for (var i = 0; i < 6; i++) {
        out.is_in_view &= dot(cull.planes[i], vec4(sphere.xyz, 1.0)) >= -sphere.w;
    }
    let size = vec4(sphere.w * cull.lod_scale);
    let reach = select(1.0, range, cull.perspective > 0.0);
    let passed = vec4<u32>(bucket.lod_sizes[0] * reach > size) + vec4<u32>(bucket.lod_sizes[1] * reach > size);
    out.lod = clamp(passed.x + passed.y + passed.z + passed.w, (info.bits >> 24u) & 7u, (info.bits >> 27u) & 7u);
    return out;
}

fn emit(candidate: Candidate) {
    let place = atomicAdd(&state[HISTORY_WORDS + candidate.bucket * MAX_LODS + candidate.lod], 1u);
    let list = buckets[candidate.bucket].first + buckets[candidate.bucket].capacity * candidate.lod;
    visible[list + place] = candidate.slot;
}

fn history_bit(slot: u32) -> u32 {
    return 1u << (slot & 31u);
}

@compute @workgroup_size(64)
fn cull_instances(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let candidate = examine(group, lane);
    if !candidate.is_in_view {
        return;
    }
    if cull.is_early == 0u || (atomicLoad(&state[candidate.slot >> 5u]) & history_bit(candidate.slot)) != 0u {
        emit(candidate);
    }
}

// Whether the box around a sphere lies behind all that has been drawn where it would be.
fn is_occluded(sphere: vec4<f32>) -> bool {
    var low = vec2(1.0);
    var high = vec2(-1.0);
    var nearest = 0.0;
    for (var i = 0u; i < 8u; i++) {
        let corner = sphere.xyz + (vec3<f32>(vec3(i, i >> 1u, i >> 2u) & vec3(1u)) * 2.0 - 1.0) * sphere.w;
        let clip = cull.clip_from_relative * vec4(corner, 1.0);
        if clip.z >= clip.w {
            return false;
        }
        low = min(low, clip.xy / clip.w);
        high = max(high, clip.xy / clip.w);
        nearest = max(nearest, clip.z / clip.w);
    }
    // A pixel's margin covers lines, points and the rasteriser's snapping. Level 0 is half the viewport's size.
    let margin = cull.margin + 1.0;
    let last_pixel = cull.viewport - 1.0;
    let first = vec2<u32>(clamp((vec2(low.x, -high.y) * 0.5 + 0.5) * cull.viewport - margin, vec2(0.0), last_pixel)) >> vec2(1u);
    let last = vec2<u32>(clamp((vec2(high.x, -low.y) * 0.5 + 0.5) * cull.viewport + margin, vec2(0.0), last_pixel)) >> vec2(1u);
    // The finest level at which the rectangle spans at most four texels each way.
    let span = max(last.x - first.x, last.y - first.y);
    let level = min(32u - countLeadingZeros(span / 3u), textureNumLevels(depth_pyramid) - 1u);
    var farthest = 1.0;
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            farthest = min(farthest, textureLoad(depth_pyramid, vec2(x, y), i32(level)).r);
        }
    }
    return nearest < farthest;
}

// The second phase of occlusion culling: draws what the first left out and is not hidden by what it drew. Haar and
// Aaltonen 2015, "GPU-Driven Rendering Pipelines".
@compute @workgroup_size(64)
fn cull_late(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let candidate = examine(group, lane);
    if candidate.slot == NO_MEMBER {
        return;
    }
    let bit = history_bit(candidate.slot);
    if !candidate.is_in_view || is_occluded(candidate.sphere) {
        atomicAnd(&state[candidate.slot >> 5u], ~bit);
    } else if (atomicOr(&state[candidate.slot >> 5u], bit) & bit) == 0u {
        emit(candidate);
    }
}

// Gives each indirect draw the length of its list.
@compute @workgroup_size(64)
fn fill_draws(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let draw = workgroup_index(group) * 64u + lane;
    if draw >= cull.draw_count {
        return;
    }
    let count = atomicLoad(&state[HISTORY_WORDS + (draw_lists[draw] & ~FIRST_OF_LIST)]);
    draws[draw * 5u + 1u] = count;
    if cull.is_tallied != 0u && (draw_lists[draw] & FIRST_OF_LIST) != 0u {
        atomicAdd(&tally, count);
    }
}
