// The cut faces of closed meshes. `view/sections.rs` explains the two steps.

// Whether these are the caps on the walls of holes. A ray may pass one of those and one of the others.
override CAPS_HOLES: bool = false;

// Where a pixel's ray passes from what is cut away to what is kept.
struct Cap {
    position: vec3<f32>,
    // Its normal points to the removed side. It is zero if there is no such place.
    plane: vec4<f32>,
    depth: f32,
}

// It depends on the pixel alone, so the caps of overlapping solids have the very same depth.
fn cap_at(pixel: vec2<f32>) -> Cap {
    // The ray is where two planes meet. They come from the matrix, which may be cropped or jittered.
    let at = ((pixel - vec2(0.0, view.top)) / view.size - 0.5) * vec2(2.0, -2.0);
    let rows = transpose(view.clip_from_relative);
    let across = rows[0] - at.x * rows[3];
    let up = rows[1] - at.y * rows[3];
    let start = -(across.xyz * across.w / dot(across.xyz, across.xyz) + up.xyz * up.w / dot(up.xyz, up.xyz));
    let way = cross(normalize(up.xyz), normalize(across.xyz));

    var cap = Cap(start, vec4(0.0), -1.0);
    for (var index = 0u; index < cut_count(vec3(pixel, 0.0)); index++) {
        let cut = view.cuts[index];
        if cut.flags != IS_CAPPED + select(0u, IS_HOLE, CAPS_HOLES) {
            continue;
        }
        for (var face = cut.first_face; face < cut.end_face; face++) {
            let plane = view.cut_faces[face] * select(1.0, -1.0, CAPS_HOLES);
            let approach = -dot(plane.xyz, way);
            let position = start + way * (dot(plane, vec4(start, 1.0)) / max(approach, 1e-9));
            let clip = project(position);
            let is_nearest = approach > 1e-6 && clip.z >= 0.0 && clip.z <= clip.w && clip.z / clip.w > cap.depth;
            if is_nearest && is_cut_given(position, face, true) && !is_cut_given(position, face, false) {
                cap = Cap(position, plane, clip.z / clip.w);
            }
        }
    }
    return cap;
}

fn drop_unless_capped(cap: Cap) {
    if cap.depth < 0.0 {
        discard;
    }
}

fn count_if_behind(cap: Cap, position: vec3<f32>) {
    drop_unless_capped(cap);
    if dot(cap.plane, vec4(position, 1.0)) > rounding_at(position) {
        discard;
    }
}

@fragment
fn cap_count_fragment(in: GeneralVaryings) {
    count_if_behind(cap_at(in.clip.xy), in.position.xyz);
}

fn cap_surface(cap: Cap, in: GeneralVaryings) -> Surface {
    attributes = Attributes(in.uvs.xy, in.color, in.custom, in.instance_data);
    var surface = with_mean_textures(plain_surface(cap.position, cap.plane.xyz, in.color, true), in.uvs);
    // A cap is not refracted, so that of glass is blended.
    surface.color.a = select(1.0, surface.color.a * (1.0 - 0.7 * surface.layers.transmission), BLENDED);
    return surface;
}

struct CapColor {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

struct CapBits {
    @location(0) bits: vec4<u32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn cap_fragment(in: GeneralVaryings) -> CapColor {
    let cap = cap_at(in.clip.xy);
    let color = shade(cap_surface(cap, in), in.clip, vec2(0.0));
    drop_unless_capped(cap);
    return CapColor(color, cap.depth);
}

@fragment
fn cap_record(in: GeneralVaryings) -> CapBits {
    let cap = cap_at(in.clip.xy);
    drop_unless_capped(cap);
    return CapBits(bitcast<vec4<u32>>(vec4(cap.plane.xyz, dot(cap.position, view.forward))), cap.depth);
}

@fragment
fn cap_id_fragment(in: GeneralVaryings) -> CapBits {
    let cap = cap_at(in.clip.xy);
    let bits = id_bits(in.id, cap.position, cap.plane.xyz, true);
    drop_unless_capped(cap);
    return CapBits(bits, cap.depth);
}
