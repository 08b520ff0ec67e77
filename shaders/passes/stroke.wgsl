// Thick lines and round dots: each instance's X axis is a segment, which is widened on screen to a capsule.

struct StrokeVaryings {
    @builtin(position) clip: vec4<f32>,
    // Both ends, in the target's pixels.
    @location(0) @interpolate(flat) ends: vec4<f32>,
    @location(1) @interpolate(flat) tint: vec2<u32>,
    @location(2) position: vec3<f32>,
}

fn stroke_radius() -> f32 {
    return material.stroke_width * view.supersampling / 2.0;
}

// A stroke that lies on a face would lose the half that the face slopes in front of. So it is drawn nearer by this many
// of its own radii, which clears a slope of 63°, but by no more than this share of the view's height.
const LIFT_RADII: f32 = 2.0;
const MOST_LIFT: f32 = 0.0175;

// The depth of a point of a stroke, once lifted. `w` is the point's own in clip space.
fn lifted_depth(position: vec3<f32>, w: f32) -> f32 {
    // From the matrix, which a pick has cropped along with the size.
    let pixel_size = 2.0 * w / (view.size.y * (view.clip_from_relative * vec4(normalize(view.up), 0.0)).y);
    let lift = min(LIFT_RADII * stroke_radius() * pixel_size, MOST_LIFT * 2.0 * length(view.up) * w);
    let lifted = project(position - view.forward * select(lift, min(lift, w / 2.0), view.perspective > 0.0));
    return min(lifted.z / lifted.w, 1.0);
}

fn pixel_of(clip: vec4<f32>) -> vec2<f32> {
    return (clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.size + vec2(0.0, view.top);
}

fn stroke_varyings(instance: Instance, in: ShapeInput) -> StrokeVaryings {
    let start = instance.world_from_mesh[3] - view.eye;
    let along = instance.world_from_mesh[0];
    // An end that is nearer than the near plane moves along the line to a little past it. Without perspective, that
    // little would be a hundredth of the whole range.
    let whole = mat2x4(project(start), project(start + along));
    let margin = select(1.0, 1.01, view.perspective > 0.0);
    let room = vec2(whole[0].w - whole[0].z * margin, whole[1].w - whole[1].z * margin);
    let shares = select(vec2(0.0, 1.0), vec2(room.x / (room.x - room.y)), room < vec2(0.0));
    let ends = vec4(pixel_of(project(start + along * shares.x)), pixel_of(project(start + along * shares.y)));

    let own = start + along * mix(shares.x, shares.y, in.position.x);
    let span = ends.zw - ends.xy;
    let way = select(vec2(1.0, 0.0), normalize(span), dot(span, span) > 1e-6);
    let corner = (way * (in.position.x * 2.0 - 1.0) + vec2(-way.y, way.x) * in.normal.y) * stroke_radius();
    var clip = project(own);
    clip = vec4(clip.xy + corner / view.size * vec2(2.0, -2.0) * clip.w, lifted_depth(own, clip.w) * clip.w, clip.w);
    let is_drawn = max(room.x, room.y) > 0.0 && !PREPASS;
    return StrokeVaryings(select(vec4(0.0, 0.0, -1.0, 1.0), clip, is_drawn), ends, instance.tint, own);
}

@vertex
fn stroke_vertex(drawn: InstanceInput, in: ShapeInput) -> StrokeVaryings {
    return stroke_varyings(instance_of(drawn), in);
}

// Rounds its ends, and applies the cuts.
fn trim_stroke(in: StrokeVaryings) {
    let span = in.ends.zw - in.ends.xy;
    let offset = in.clip.xy - in.ends.xy;
    let along = dot(offset, span) / max(dot(span, span), 1e-6);
    // The long sides are the triangles' own edges, which MSAA smooths.
    if (along <= 0.0 || along >= 1.0) && length(offset - span * saturate(along)) > stroke_radius() {
        discard;
    }
    cut_away(in.position);
}

fn stroke_color(in: StrokeVaryings) -> vec4<f32> {
    trim_stroke(in);
    let color = material.base_color * unpack_tint(in.tint);
    let alpha = select(1.0, saturate(color.a), BLENDED);
    note_fragment(in.clip, alpha);
    return blend_source(color.rgb, 1.0, alpha, vec4(0.0));
}

@fragment
fn stroke_fragment(in: StrokeVaryings) -> @location(0) vec4<f32> {
    return stroke_color(in);
}

// Its vertices are dropped in those passes, but the pipeline must still fit their target.
@fragment
fn stroke_record() -> @location(0) vec4<u32> {
    return vec4(0u);
}
