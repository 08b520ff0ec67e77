// The second step of order-independent transparency: adds each fragment, weighted by what its list has in front of it.

struct Lists {
    header: ListsHeader,
    words: array<u32>,
}

@group(0) @binding(16) var<storage, read_write> lists: Lists;

// Twin of `oit_targets` in `shading/mesh_pipeline.rs`.
struct OitTargets {
    // Black, blended over the picture.
    @location(0) dimming: vec4<f32>,
    @location(1) weighted_sum: vec4<f32>,
    @location(2) coverage: vec4<f32>,
}

// The nearness that a fragment is listed with. One that covers only the rim of its pixel is not listed, but a neighbour on
// the same surface is, and must not dim it.
fn listed_nearness(first: u32, nearness: u32, tolerance: u32) -> u32 {
    var listed = nearness;
    var least_gap = tolerance;
    for (var place = 0u; place < LIST_LENGTH; place++) {
        let other = lists.words[first + place] >> 8u;
        let gap = max(other, nearness) - min(other, nearness);
        if gap < least_gap {
            listed = other;
            least_gap = gap;
        }
        if other <= nearness {
            break;
        }
    }
    return listed;
}

// The share of a fragment's light that reaches the eye.
fn weight_of(first: u32, nearness: u32, alpha: f32) -> f32 {
    var weight = 1.0;
    var has_met_itself = false;
    for (var place = 0u; place < LIST_LENGTH; place++) {
        let entry = lists.words[first + place];
        if entry >> 8u < nearness {
            return weight;
        }
        if entry >> 8u > nearness {
            weight *= transmittance_of(entry);
        } else if has_met_itself {
            // Of two in one plane, either is as likely to be in front.
            weight *= (1.0 + transmittance_of(entry)) / 2.0;
        } else {
            has_met_itself = true;
        }
    }
    // All that is past the list counts as one even medium.
    let own = -log(max(1.0 - alpha, 1e-4));
    let tail = max(f32(lists.words[first + TAIL]) * TAIL_STEP, max(own, 1e-3));
    return weight * select((1.0 - exp(-tail)) / tail * own / max(alpha, 1e-4), 1.0, has_met_itself);
}

// How far off a fragment's nearness may be from that of its surface's entry.
fn nearness_tolerance(pixel: vec4<f32>) -> u32 {
    let slope = fwidth(pixel.z) * f32(2u << lists.header.halvings);
    return nearness_of(pixel.z + slope) - nearness_of(pixel.z) + 3u;
}

fn weighted(source: vec4<f32>, pixel: vec4<f32>, tolerance: u32) -> OitTargets {
    let cell = vec2<u32>(pixel.xy) >> vec2(lists.header.halvings);
    let first = (cell.y * lists.header.width + cell.x) * PIXEL_WORDS;
    let nearness = listed_nearness(first, nearness_of(pixel.z), tolerance);
    if source.a == 0.0 || (nearness < lists.words[first + DIVIDER]) != (lists.header.is_behind != 0u) {
        discard;
    }
    // A half float must still hold it, for a sample at which nothing is in front after all.
    let weight = max(weight_of(first, nearness, source.a), 1e-4);
    return OitTargets(vec4(0.0, 0.0, 0.0, source.a), source * weight, vec4(source.a));
}

@fragment
fn plain_oit_fragment(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> OitTargets {
    let tolerance = nearness_tolerance(in.clip);
    let surface = plain_surface(in.position, in.normal, unpack_tint(in.tint), is_front);
    return weighted(shade(surface, in.clip, vec2(0.0)), in.clip, tolerance);
}
