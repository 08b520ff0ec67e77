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
    block_count: u32,
    // 1 if only what was visible last frame is drawn.
    is_early: u32,
    is_tallied: u32,
    layers: u32,
    // How many pixels a stroke may reach past its bounds.
    margin: f32,
    // Where the list of chunks starts in `state`.
    first_chunk: u32,
    draw_count: u32,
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
    coarsest: u32,
}

const MAX_LODS: u32 = 8u;
const NO_MEMBER: u32 = 0xffffffffu;
// `state` holds one bit for each slot, set if it was visible last frame, then each list's length, then the chunks
// in view. They share a buffer because a stage may bind only eight.
const HISTORY_WORDS: u32 = 16384u;
const FIRST_OF_LIST: u32 = 0x80000000u;

@group(0) @binding(0) var<uniform> cull: Cull;
@group(0) @binding(1) var<storage, read_write> state: array<atomic<u32>>;
@group(0) @binding(2) var<storage> transforms: array<PackedAffine>;
@group(0) @binding(3) var<storage> extras: array<vec4<u32>>;
@group(0) @binding(4) var<storage> poses: array<vec4<f32>>;
// Each one's slot and bits. `scene/instance.rs` draws the layout of those.
@group(0) @binding(5) var<storage> members: array<vec2<u32>>;
@group(0) @binding(6) var<storage> origins: array<Origin>;
@group(0) @binding(7) var<storage> buckets: array<Bucket>;
@group(0) @binding(8) var<storage, read_write> visible: array<u32>;
@group(0) @binding(9) var depth_pyramid: texture_2d<f32>;
// Each draw's list, and then where each block of draws starts.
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
    var bits = 0u;
    if workgroup_index(group) < cull.chunk_count {
        let member = members[atomicLoad(&state[cull.first_chunk + workgroup_index(group)]) * 64u + lane];
        out.slot = member.x;
        bits = member.y;
    }
    if out.slot == NO_MEMBER {
        return out;
    }
    let info = unpack_extras(extras[min(out.slot, arrayLength(&extras) - 1u)], out.slot < arrayLength(&extras));
    out.bucket = bits & 0xffffffu;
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
    out.is_in_view = (bits & cull.required_bits) == cull.required_bits && range - sphere.w <= info.draw_distance;
    out.is_in_view &= (bitcast<u32>(info.draw_distance) & cull.layers) != 0u;
    for (var i = 0; i < 6; i++) {
        out.is_in_view &= dot(cull.planes[i], vec4(sphere.xyz, 1.0)) >= -sphere.w;
    }
    let size = vec4(sphere.w * cull.lod_scale);
    let reach = select(1.0, range, cull.perspective > 0.0);
    let passed = vec4<u32>(bucket.lod_sizes[0] * reach > size) + vec4<u32>(bucket.lod_sizes[1] * reach > size);
    out.lod = min(clamp(passed.x + passed.y + passed.z + passed.w, (bits >> 24u) & 7u, (bits >> 27u) & 7u), bucket.coarsest);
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

// A bit for each of a block's draws that has instances.
var<workgroup> filled: array<atomic<u32>, 2>;

// Gives each indirect draw the length of its list, and copies those that are not empty, in their order, to the start of
// their block in the second half. `GpuCuller::indirect` has the layout.
@compute @workgroup_size(64)
fn fill_draws(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let block = min(workgroup_index(group), cull.block_count - 1u);
    let first = draw_lists[cull.draw_count + block];
    let draw = first + lane;
    let is_draw = block == workgroup_index(group) && draw < draw_lists[cull.draw_count + block + 1u];
    var count = 0u;
    if is_draw {
        count = atomicLoad(&state[HISTORY_WORDS + (draw_lists[draw] & ~FIRST_OF_LIST)]);
        draws[draw * 5u + 1u] = count;
        if cull.is_tallied != 0u && (draw_lists[draw] & FIRST_OF_LIST) != 0u {
            atomicAdd(&tally, count);
        }
    }
    let own_bit = 1u << (lane % 32u);
    if count > 0u {
        atomicOr(&filled[lane / 32u], own_bit);
    }
    workgroupBarrier();
    let bits = vec2(atomicLoad(&filled[0]), atomicLoad(&filled[1]));
    let before = countOneBits(bits & select(vec2(own_bit - 1u, 0u), vec2(~0u, own_bit - 1u), lane >= 32u));
    if count > 0u {
        let copy = cull.draw_count + first + before.x + before.y;
        for (var word = 0u; word < 5u; word++) {
            draws[copy * 5u + word] = draws[draw * 5u + word];
        }
    }
    if is_draw && lane == 0u {
        draws[cull.draw_count * 10u + block] = countOneBits(bits.x) + countOneBits(bits.y);
    }
}
