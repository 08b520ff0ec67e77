// Chooses the probes of this step, starts their paths, and takes in what those found. They are a slice's first paths.

struct ChosenProbes {
    count: u32,
    slots: array<u32>,
}

@group(0) @binding(37) var<storage, read_write> chosen_probes: ChosenProbes;

const CHOOSERS: u32 = 64u;
const SLOTS_EACH: u32 = CASCADES * CASCADE_PROBES / CHOOSERS;

var<workgroup> wanted_counts: array<u32, CHOOSERS>;

// Each step starts from another slot, so that all get their turns if more are wanted than the budget allows.
fn slot_in_turn(place: u32) -> u32 {
    return (place * 4099u + bounced.step * 6257u) % (CASCADES * CASCADE_PROBES);
}

// One workgroup does it all, so that the same probes are chosen on every run.
@compute @workgroup_size(CHOOSERS)
fn choose_probes(@builtin(local_invocation_index) own: u32) {
    var wanted = 0u;
    for (var i = 0u; i < SLOTS_EACH; i++) {
        wanted += probes[slot_in_turn(own * SLOTS_EACH + i)].is_wanted;
    }
    wanted_counts[own] = wanted;
    workgroupBarrier();
    var place = 0u;
    for (var other = 0u; other < own; other++) {
        place += wanted_counts[other];
    }
    let budget = bounced.probe_budget;
    if own == CHOOSERS - 1u {
        chosen_probes.count = min(place + wanted, budget);
    }
    for (var i = 0u; i < SLOTS_EACH && wanted > 0u && place < budget; i++) {
        let slot = slot_in_turn(own * SLOTS_EACH + i);
        if probes[slot].is_wanted != 0u {
            probes[slot].is_wanted = 0u;
            chosen_probes.slots[place] = slot;
            place++;
            wanted--;
        }
    }
}

fn probe_ray(slot: u32, ray: u32) -> vec3<f32> {
    let random = random_pair(vec2(slot, bounced.step * PROBE_RAYS + ray), 0u);
    let z = 1.0 - 2.0 * random.y;
    return vec3(vec2(cos(2.0 * PI * random.x), sin(2.0 * PI * random.x)) * sqrt(saturate(1.0 - z * z)), z);
}

@compute @workgroup_size(64)
fn start_probe_paths(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x / PROBE_RAYS >= chosen_probes.count {
        return;
    }
    let slot = chosen_probes.slots[id.x / PROBE_RAYS];
    var path = Path();
    path.origin = probe_position(slot / CASCADE_PROBES, point_of_slot(slot));
    path.direction = probe_ray(slot, id.x % PROBE_RAYS);
    // Whatever samples of the lights can find is left to the surface that uses the probe.
    path.density = 1e-20;
    path.throughput = vec3(1.0);
    path.flags = 1u;
    paths[id.x] = path;
    enqueue(RAY_QUEUE, id.x);
}

@compute @workgroup_size(64)
fn update_probes(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= chosen_probes.count {
        return;
    }
    let slot = chosen_probes.slots[id.x];
    var sums = array<vec4<f32>, 6>();
    for (var ray = 0u; ray < PROBE_RAYS; ray++) {
        let radiance = vec4(finite_or_zero(vec4(paths[id.x * PROBE_RAYS + ray].light, 0.0)).rgb / max(view.exposure, 1e-20), 1.0);
        let direction = probe_ray(slot, ray);
        for (var axis = 0; axis < 3; axis++) {
            sums[axis + select(0, 3, direction[axis] < 0.0)] += radiance * abs(direction[axis]);
        }
    }
    let point = point_of_slot(slot);
    let updates = min(select(0u, probes[slot].updates, is_current(slot, point)) + 1u, u32(bounced.probe_history));
    for (var face = 0; face < 6; face++) {
        probes[slot].faces[face] = mix(probes[slot].faces[face], sums[face].rgb / max(sums[face].a, 1e-9), 1.0 / f32(updates));
    }
    probes[slot].point = point;
    probes[slot].updates = updates;
    probes[slot].last_step = bounced.step;
}
