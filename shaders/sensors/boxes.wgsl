// Finds the box and the area of each id in each camera's picture.

// Twin of `BoxesUniform` in `passes/sensors/boxes.rs`.
struct Job {
    // Of one picture.
    size: vec2<u32>,
    tiles: u32,
    object_count: u32,
}

// The pixels of a row that one invocation walks. Twin of the one in `passes/sensors/boxes.rs`.
const SPAN: u32 = 32u;

@group(0) @binding(0) var<uniform> job: Job;

fn row_of(tile: u32, id: u32) -> u32 {
    var first = 0u;
    var last = job.object_count - 1u;
    while first < last {
        let middle = (first + last) / 2u;
        if objects[middle].tile < tile || (objects[middle].tile == tile && objects[middle].id < id) {
            first = middle + 1u;
        } else {
            last = middle;
        }
    }
    return first;
}

fn add_run(id: u32, start: u32, end: u32, y: u32) {
    let object = &objects[row_of(y / job.size.y, id)];
    atomicAdd(&(*object).area, end - start);
    atomicMin(&(*object).left, start);
    atomicMax(&(*object).right, end);
    atomicMin(&(*object).top, y % job.size.y);
    atomicMax(&(*object).bottom, y % job.size.y + 1u);
}

@compute @workgroup_size(64)
fn find_boxes(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let spans = (job.size.x + SPAN - 1u) / SPAN;
    let index = workgroup_index(group) * 64u + lane;
    let y = index / spans;
    if y >= job.size.y * job.tiles {
        return;
    }
    var start = index % spans * SPAN;
    let end = min(start + SPAN, job.size.x);
    while start < end {
        let id = textureLoad(seen_ids, vec2(start, y), 0).x;
        var next = start + 1u;
        while next < end && textureLoad(seen_ids, vec2(next, y), 0).x == id {
            next++;
        }
        if id != 0u {
            add_run(id, start, next, y);
        }
        start = next;
    }
}
