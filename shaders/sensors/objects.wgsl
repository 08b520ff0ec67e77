// The table that boxes are counted in.

// One camera's view of one id. Twin of `SeenObject` in `view/sensing.rs`.
struct SeenObject {
    tile: u32,
    sensor: u32,
    id: u32,
    class_id: u32,
    // The pixels of the target that it may cover, and where their bits are.
    corner: vec2<u32>,
    size: vec2<u32>,
    first_word: u32,
    covered: atomic<u32>,
    unhidden: atomic<u32>,
    // These are counted in the finished picture.
    area: atomic<u32>,
    left: atomic<u32>,
    top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

// Ordered by tile, then by id. The bindings follow those of a pass that shades, whose shader is compiled with this.
@group(0) @binding(16) var<storage, read_write> objects: array<SeenObject>;
@group(0) @binding(17) var seen_ids: texture_2d<u32>;
