// The first step of order-independent transparency: fills the lists.

// Whether the surface is a sorted one, which only divides the others into those behind it and those in front.
override DIVIDES: bool = false;

struct Lists {
    header: ListsHeader,
    words: array<atomic<u32>>,
}

@group(0) @binding(16) var<storage, read_write> lists: Lists;

// Each place keeps the nearer entry and hands the other on, so the list ends up sorted in whatever order fragments come.
// Liu et al. 2010, "FreePipe".
fn note_fragment(pixel: vec4<f32>, alpha: f32) {
    let first = (u32(pixel.y) * lists.header.width + u32(pixel.x)) * PIXEL_WORDS;
    if DIVIDES {
        atomicMax(&lists.words[first + DIVIDER], nearness_of(pixel.z));
        return;
    }
    let root = u32(round(sqrt(1.0 - alpha) * 255.0));
    var entry = select((nearness_of(pixel.z) << 8u) | root, 0u, root == 255u);
    for (var place = 0u; place < LIST_LENGTH && entry != 0u; place++) {
        entry = min(entry, atomicMax(&lists.words[first + place], entry));
    }
    if entry != 0u {
        atomicAdd(&lists.words[first + TAIL], u32(-log(transmittance_of(entry)) / TAIL_STEP));
    }
}
