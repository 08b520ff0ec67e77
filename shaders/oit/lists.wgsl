// Each pixel's list of its nearest blended fragments. `passes/forward/oit.rs` explains the method.
//
// An entry has the fragment's nearness in its upper 24 bits, so the greatest is the nearest, and 0 is an empty place. Its
// lowest byte is the root of the fragment's transmittance.

const LIST_LENGTH: u32 = 8u;
// After the entries: the optical depth of all that did not fit, and the nearness of the nearest sorted surface.
const TAIL: u32 = LIST_LENGTH;
const DIVIDER: u32 = LIST_LENGTH + 1u;
// Twin of `PIXEL_WORDS` in `passes/forward/oit.rs`.
const PIXEL_WORDS: u32 = LIST_LENGTH + 2u;
// The tail is a sum of fixed-point numbers, in these steps.
const TAIL_STEP: f32 = 1.0 / 1024.0;

// Twin of `ListsHeader` in `passes/forward/oit.rs`.
struct ListsHeader {
    width: u32,
    // How many times the lists' grid is halved, for a target that is too large for one list a pixel.
    halvings: u32,
    // 1 while the fragments behind the divider are drawn.
    is_behind: u32,
    padding: u32,
}

// Of a value of the depth buffer. With perspective it keeps 19 bits of the mantissa, over 32 doublings of the distance.
fn nearness_of(depth: f32) -> u32 {
    let logarithmic = (max(bitcast<u32>(depth), 95u << 23u) - (95u << 23u)) >> 4u;
    return clamp(select(u32(depth * 16777216.0), logarithmic, view.perspective > 0.0), 1u, 0xffffffu);
}

fn transmittance_of(entry: u32) -> f32 {
    let root = max(f32(entry & 255u), 1.0) / 255.0;
    return root * root;
}
