// Section planes and boxes. Each cut is a convex set of faces, and removes either what is outside it or what is inside.

// Those that the surface is in.
override CUT_GROUPS: u32 = 1u;
// Whether the surface is a cap, which lies on a cut.
override IS_CAP: bool = false;

const IS_HOLE: u32 = 1u;
const IS_CAPPED: u32 = 2u;
const NO_FACE: u32 = 0xffffffffu;

// Not the uniform alone: lavapipe 22 would unroll a loop for its value, compile that at every bind, and never free it.
fn cut_count(position: vec3<f32>) -> u32 {
    return select(view.cut_count.x, 0u, position.x > 1e38);
}

// A surface that lies in a face is kept, in spite of rounding.
fn rounding_at(position: vec3<f32>) -> f32 {
    return length(position) * 2e-6;
}

// Whether a point is cut away, if it counts as being on the removed or the kept side of one face.
fn is_cut_given(position: vec3<f32>, face: u32, is_on_removed_side: bool) -> bool {
    var is_cut = false;
    for (var index = 0u; index < cut_count(position); index++) {
        let cut = view.cuts[index];
        let is_hole = (cut.flags & IS_HOLE) != 0u;
        let margin = select(1.0, -1.0, is_hole) * rounding_at(position);
        var is_outside = false;
        for (var own = cut.first_face; own < cut.end_face; own++) {
            is_outside |= select(dot(view.cut_faces[own], vec4(position, 1.0)) > margin, is_on_removed_side != is_hole, own == face);
        }
        is_cut |= is_outside != is_hole && (cut.groups & CUT_GROUPS) != 0u;
    }
    return is_cut;
}

fn cut_away(position: vec3<f32>) {
    if !IS_CAP && is_cut_given(position, NO_FACE, false) {
        discard;
    }
}
