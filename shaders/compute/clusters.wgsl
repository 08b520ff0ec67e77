// Lists the lights of each cluster, in five dispatches. `Clusters::list_on_cpu` makes the same lists.

// Twin of `JobUniform` in `passes/light_clusters.rs`.
struct Job {
    size: vec3<u32>,
    box_count: u32,
    // The clusters' lists start after the directional lights.
    first_entry: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
// Each cluster's start and length, and then the sum of the lengths in each group of 64.
@group(0) @binding(1) var<storage, read_write> clusters: array<atomic<u32>>;
// A light's slot, then its first and last cluster along X, Y and Z, as pairs of 16 bits.
@group(0) @binding(2) var<storage> boxes: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> light_lists: array<u32>;

struct Box {
    light: u32,
    first: vec3<u32>,
    size: vec3<u32>,
    volume: u32,
}

// One workgroup takes one light, so that a large light is shared among 64 invocations.
fn box_of(group: vec3<u32>) -> Box {
    if workgroup_index(group) >= job.box_count {
        return Box();
    }
    let packed = boxes[workgroup_index(group)];
    let first = packed.yzw & vec3(0xffffu);
    let size = (packed.yzw >> vec3(16u)) - first + 1u;
    return Box(packed.x, first, size, size.x * size.y * size.z);
}

fn cluster_in(box: Box, i: u32) -> u32 {
    let at = box.first + vec3(i % box.size.x, i / box.size.x % box.size.y, i / (box.size.x * box.size.y));
    return (at.z * job.size.y + at.y) * job.size.x + at.x;
}

fn cluster_count() -> u32 {
    return job.size.x * job.size.y * job.size.z;
}

@compute @workgroup_size(64)
fn count_lights(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let box = box_of(group);
    for (var i = lane; i < box.volume; i += 64u) {
        atomicAdd(&clusters[cluster_in(box, i) * 2u + 1u], 1u);
    }
}

var<workgroup> shared_counts: array<vec2<u32>, 64>;

// The sums of each lane's pair and those before it. Hillis and Steele 1986, "Data Parallel Algorithms".
fn running_sums(own: vec2<u32>, lane: u32) -> vec2<u32> {
    var sums = own;
    for (var step = 1u; step < 64u; step *= 2u) {
        shared_counts[lane] = sums;
        workgroupBarrier();
        sums += select(vec2(0u), shared_counts[(lane - step) % 64u], lane >= step);
        workgroupBarrier();
    }
    return sums;
}

fn length_of(cluster: u32) -> u32 {
    return select(0u, atomicLoad(&clusters[min(cluster, cluster_count() - 1u) * 2u + 1u]), cluster < cluster_count());
}

@compute @workgroup_size(64)
fn sum_groups(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let sum = running_sums(vec2(length_of(workgroup_index(group) * 64u + lane), 0u), lane).x;
    if lane == 63u {
        atomicStore(&clusters[cluster_count() * 2u + workgroup_index(group)], sum);
    }
}

// A list starts after those of all earlier groups, and of the earlier clusters in its own.
@compute @workgroup_size(64)
fn allocate_lists(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let cluster = workgroup_index(group) * 64u + lane;
    var in_earlier_groups = 0u;
    for (var earlier = lane; earlier < workgroup_index(group); earlier += 64u) {
        in_earlier_groups += atomicLoad(&clusters[cluster_count() * 2u + earlier]);
    }
    let count = length_of(cluster);
    let sums = running_sums(vec2(count, in_earlier_groups), lane);
    shared_counts[lane] = sums;
    workgroupBarrier();
    if cluster < cluster_count() {
        atomicStore(&clusters[cluster * 2u], job.first_entry + shared_counts[63].y + sums.x - count);
        atomicStore(&clusters[cluster * 2u + 1u], 0u);
    }
}

@compute @workgroup_size(64)
fn fill_lists(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let box = box_of(group);
    for (var i = lane; i < box.volume; i += 64u) {
        let cluster = cluster_in(box, i);
        light_lists[atomicLoad(&clusters[cluster * 2u]) + atomicAdd(&clusters[cluster * 2u + 1u], 1u)] = box.light;
    }
}

// The lists fill in any order, and a sum of floats depends on its order. Shell sort makes every frame the same.
@compute @workgroup_size(64)
fn sort_lists(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let cluster = workgroup_index(group) * 64u + lane;
    if cluster >= cluster_count() {
        return;
    }
    let first = atomicLoad(&clusters[cluster * 2u]);
    let count = atomicLoad(&clusters[cluster * 2u + 1u]);
    var gap = count;
    while gap > 1u {
        gap = max(gap * 2u / 5u, 1u);
        for (var i = gap; i < count; i++) {
            let light = light_lists[first + i];
            var at = i;
            while at >= gap && light_lists[first + at - gap] > light {
                light_lists[first + at] = light_lists[first + at - gap];
                at -= gap;
            }
            light_lists[first + at] = light;
        }
    }
}
