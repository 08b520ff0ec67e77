// The entry points that write a sensor's channels, with or without the colour: for plain surfaces without flow, and
// for strokes.

override FLOW: bool = false;
override LIDAR: bool = false;
// Whether the colour target is the finished picture. All surfaces are then opaque.
override TONE_MAPS: bool = false;

// The second half of `SensedInstance` in `shading/vertex.rs`.
struct SensedInput {
    @location(10) previous_a: vec4<f32>,
    @location(11) previous_b: vec4<f32>,
    @location(12) previous_c: vec4<f32>,
    // The id, the class, and the previous pose.
    @location(13) segmentation: vec4<u32>,
}

// Each varying costs a software rasteriser a fortieth of a frame, so these two carry `as_seen` in their `w`.
struct SensedVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) @interpolate(flat) tint_and_segmentation: vec4<u32>,
}

struct SensedStrokeVaryings {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) ends: vec4<f32>,
    @location(1) @interpolate(flat) tint_and_segmentation: vec4<u32>,
    @location(2) position: vec3<f32>,
    @location(3) flow: vec2<f32>,
}

fn previous_instance(instance: Instance, in: SensedInput) -> Instance {
    return Instance(unpack_affine(in.previous_a, in.previous_b, in.previous_c), instance.tint, in.segmentation.z);
}

// Zero for a point that was behind the camera.
fn flow_between(previous: vec3<f32>, position: vec3<f32>) -> vec2<f32> {
    let before = view.previous_clip_from_relative * vec4(previous, 1.0);
    let now = project(position);
    return select(vec2(0.0), (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5) * view.size, before.w > 0.0);
}

// What `exact_depth` needs of a vertex. With perspective it is its pixel in its tile times its depth, which interpolates to
// the same of each point. Without, it is its depth.
fn as_seen(position: vec3<f32>, clip: vec4<f32>) -> vec2<f32> {
    return select(vec2(dot(position, view.forward)), (clip.xy * vec2(1.0, -1.0) + clip.w) * view.size / 2.0, view.perspective > 0.0);
}

// A rasteriser snaps vertices to a grid, so the interpolated point is on the triangle but a little off the pixel's ray. On a
// plane that is seen at a slant, that is far off in depth. This moves it along the plane, on to the ray.
fn exact_depth(pixel: vec4<f32>, seen: vec2<f32>, slope: vec2<f32>) -> f32 {
    let miss = pixel.xy - vec2(0.0, view.top) - seen * pixel.w;
    return select(seen.x, 1.0 / (pixel.w * clamp(1.0 + dot(slope, miss), 0.5, 2.0)), view.perspective > 0.0);
}

fn for_color_target(light: vec4<f32>) -> vec4<f32> {
    if TONE_MAPS {
        return vec4(srgb_from_linear(tone_curve(light.rgb)), 1.0);
    }
    return light;
}

fn sense(surface: Surface, pixel: vec4<f32>, uv: vec2<f32>, segmentation: vec2<u32>, seen: vec2<f32>, flow: vec2<f32>) -> Channels {
    let slope = vec2(dpdx(pixel.w), dpdy(pixel.w)) / pixel.w;
    // Lines and points may have no normal.
    let has_normal = dot(surface.geometric_normal, surface.geometric_normal) > 0.5;
    let normal = encode_normal(select(surface.to_eye, surface.geometric_normal, has_normal));
    let color = for_color_target(sensed_color(surface, pixel, uv));
    if LIDAR && length(surface.position) < view.least_range {
        discard;
    }
    note_coverage(pixel.xy, segmentation);
    let depth = exact_depth(pixel, seen, slope);
    return Channels(color, bitcast<u32>(depth), segmentation.x, segmentation.y, normal, bitcast<vec2<u32>>(flow), bitcast<vec2<u32>>(slope));
}

@vertex
fn sensed_vertex(drawn: InstanceInput, sensed: SensedInput, in: ShapeInput) -> SensedVaryings {
    let instance = instance_of(drawn);
    let vertex = place(instance, in, vec4(0.0));
    let clip = project(vertex.position);
    let seen = as_seen(vertex.position, clip);
    return SensedVaryings(clip, vec4(vertex.position, seen.x), vec4(vertex.normal, seen.y), vec4(instance.tint, sensed.segmentation.xy));
}

@fragment
fn sensed_fragment(in: SensedVaryings, @builtin(front_facing) is_front: bool) -> Channels {
    let surface = plain_surface(in.position.xyz, in.normal.xyz, unpack_tint(in.tint_and_segmentation.xy), is_front);
    return sense(surface, in.clip, vec2(0.0), in.tint_and_segmentation.zw, vec2(in.position.w, in.normal.w), vec2(0.0));
}

@vertex
fn sensed_stroke_vertex(drawn: InstanceInput, sensed: SensedInput, in: ShapeInput) -> SensedStrokeVaryings {
    let instance = instance_of(drawn);
    let stroke = stroke_varyings(instance, in);
    let end = vec4(in.position.x, 0.0, 0.0, 1.0);
    let previous = previous_instance(instance, sensed).world_from_mesh * end - view.eye;
    let flow = flow_between(previous, instance.world_from_mesh * end - view.eye);
    return SensedStrokeVaryings(stroke.clip, stroke.ends, vec4(stroke.tint, sensed.segmentation.xy), stroke.position, flow);
}

@fragment
fn sensed_stroke_fragment(in: SensedStrokeVaryings) -> Channels {
    let color = for_color_target(stroke_color(StrokeVaryings(in.clip, in.ends, in.tint_and_segmentation.xy, in.position)));
    let segmentation = in.tint_and_segmentation.zw;
    note_coverage(in.clip.xy, segmentation);
    return Channels(color, bitcast<u32>(dot(in.position, view.forward)), segmentation.x, segmentation.y, encode_normal(-view.forward), bitcast<vec2<u32>>(in.flow), vec2(0u));
}
