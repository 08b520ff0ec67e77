// The small kernels between a wave's steps. They write the arguments of its indirect dispatches and draws.

@group(0) @binding(27) var sorted_hits: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(29) var<storage, read_write> workgroup_counts: array<u32, 3>;
@group(0) @binding(30) var<storage, read_write> draws: array<array<u32, 5>>;

// Hands what the last kernel has appended to the next.
@compute @workgroup_size(1)
fn next_queue() {
    let count = atomicExchange(&queues.appended, 0u);
    queues.count = count;
    workgroup_counts = array((count + 63u) / 64u, 1u, 1u);
}

// Gives each bin its chunks, and a draw of six indices for each of them.
@compute @workgroup_size(1)
fn place_bins() {
    var first = 0u;
    for (var bin = 0u; bin < min(slice.bin_count, arrayLength(&bins)); bin++) {
        let chunks = (atomicExchange(&bins[bin].count, 0u) + CHUNK_HITS - 1u) / CHUNK_HITS;
        bins[bin].first = first * CHUNK_HITS;
        draws[bin] = array(chunks * 6u, min(chunks, 1u), first * 6u, 0u, 0u);
        first += chunks;
    }
}

@compute @workgroup_size(64)
fn sort_hits(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= queues.count {
        return;
    }
    let path = queued(HIT_QUEUE, id.x);
    let bin = paths[path].bin;
    if bin != NO_BIN {
        let rank = bins[bin].first + paths[path].rank;
        paths[path].rank = rank;
        let hit = paths[path].hit;
        let side = select(0u, HIT_FROM_FRONT, dot(hit_point(hit).facet_normal, paths[path].direction) < 0.0);
        textureStore(sorted_hits, sorted_texel(rank), vec4(bitcast<vec2<u32>>(hit.barycentrics), hit.instance, hit.triangle | side));
        stored_surfaces[rank].normal = NO_NORMAL;
    }
}
