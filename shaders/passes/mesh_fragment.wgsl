// The fragment stage of every mesh pass. It writes exposed light, premultiplied by alpha.

override UNLIT: bool = false;
override MASKED: bool = false;
// Whether the material has any texture but the base colour's.
override MAPPED: bool = false;
// Whether this is the depth-normal prepass, and whether it is for the cells of a final gather.
override PREPASS: bool = false;
override CELLS: bool = false;
// Twin of `BlendMode` in `shading/surface.rs`: 0 is over, 1 adds and 2 multiplies.
override BLEND_MODE: u32 = 0u;
override DEPTH_FADE: bool = false;
// Whether this pass draws the mask of what skips tone mapping.
override EXACT_MASK: bool = false;

// From this alpha on, a blended surface counts as solid: lossy compression seldom leaves exactly 1. Twin of the constant
// in `resources/material.rs`.
const SOLID_ALPHA: f32 = 0.98;

// Lines and points without normals are unlit too, and glTF has them keep their emission.
fn unlit_color(surface: Surface) -> vec3<f32> {
    return surface.color.rgb + surface.emissive * view.exposure;
}

// Drops what a mask or a section removes.
fn cut_out(alpha: f32, position: vec3<f32>) {
    cut_away(position);
    if MASKED {
        if alpha < material.alpha_cutoff {
            discard;
        }
    }
}

// The value that the pipeline's blend state takes.
fn blend_source(light: vec3<f32>, coverage: f32, alpha: f32, fog: vec4<f32>) -> vec4<f32> {
    if EXACT_MASK {
        return vec4(alpha);
    }
    if BLEND_MODE == 1u {
        // Over a transparent background, light needs as much alpha as it is bright.
        let added = light * (alpha * (1.0 - fog.a));
        return vec4(added, saturate(max_element(added)) * view.is_background_clear);
    }
    if BLEND_MODE == 2u {
        let factor = mix(vec3(1.0), light, alpha * (1.0 - fog.a));
        return vec4(factor, saturate(1.0 - dot(factor, vec3(1.0 / 3.0))));
    }
    return (vec4(light, coverage) * (1.0 - fog.a) + fog) * alpha;
}

fn shade(base: Surface, clip: vec4<f32>, uv: vec2<f32>) -> vec4<f32> {
    fog_in_front = fog_along(-base.to_eye, dot(base.position, -base.to_eye), base.position);
    // Derivatives are undefined once a user's shader may have discarded.
    let steps = mat2x3(dpdx(base.position), dpdy(base.position));
    let surface = apply_decals(apply_surface_hook(base, clip.xy), clip.xy, steps);
    var light = unlit_color(surface);
    var coverage = 1.0;
    if DEBUG != 0u {
        light = debug_color(surface, clip.xy, uv);
    } else if !UNLIT {
        let leaving = radiance(surface, clip.xy);
        light = leaving.light * view.exposure;
        if TRANSMISSION {
            // A reflection needs as much alpha as it is bright.
            coverage = max(1.0 - leaving.background, saturate(max_element(light)));
        }
    }
    cut_out(surface.color.a, surface.position);
    var alpha = select(1.0, saturate(surface.color.a), BLENDED);
    if DEPTH_FADE {
        let gap = load_normal_and_depth(occlusion_map, clip.xy / view.size).w - dot(surface.position, view.forward);
        alpha *= smoothstep(0.0, material.depth_fade, gap);
    }
    note_fragment(clip, alpha);
    return blend_source(clamp(light, vec3(0.0), vec3(HALF_MAX)), coverage, alpha, fog_in_front);
}

// What the depth-normal prepass writes.
fn record(base: Surface, clip: vec4<f32>) -> vec4<u32> {
    let surface = apply_surface_hook(base, clip.xy);
    cut_out(surface.color.a, surface.position);
    let depth = dot(surface.position, view.forward);
    if CELLS {
        // A surface that reflects nothing counts as rough, which saves it a path.
        let reflects = !UNLIT && surface.metallic + surface.layers.specular > 0.0;
        let roughness = select(1.0, clamp(surface.roughness, MIN_ROUGHNESS, 1.0), reflects);
        return vec4(pack_direction(surface.geometric_normal), pack_direction(surface.normal), bitcast<vec2<u32>>(vec2(roughness, depth)));
    }
    return bitcast<vec4<u32>>(vec4(surface.geometric_normal, depth));
}

fn textured_surface(in: ColoredVaryings, is_front: bool) -> Surface {
    return plain_surface(in.position, in.normal, in.color * sample_base_color(in.uvs), is_front);
}

fn mapped_surface(in: DetailedVaryings, is_front: bool) -> Surface {
    let surface = plain_surface(in.position.xyz, in.normal, in.color * sample_base_color(in.uvs), is_front);
    if MAPPED {
        return map_surface(surface, in.uvs, in.tangent, is_front);
    }
    return surface;
}

@fragment
fn plain_fragment(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(plain_surface(in.position, in.normal, unpack_tint(in.tint), is_front), in.clip, vec2(0.0));
}

@fragment
fn colored_fragment(in: ColoredVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(plain_surface(in.position, in.normal, in.color, is_front), in.clip, in.uvs.xy);
}

@fragment
fn textured_fragment(in: ColoredVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(textured_surface(in, is_front), in.clip, in.uvs.xy);
}

@fragment
fn mapped_fragment(in: DetailedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(mapped_surface(in, is_front), in.clip, in.uvs.xy);
}

@fragment
fn layered_fragment(in: DetailedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(layer_surface(mapped_surface(in, is_front), in.uvs, in.tangent, in.position.w, is_front), in.clip, in.uvs.xy);
}

@fragment
fn plain_record(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    return record(plain_surface(in.position, in.normal, unpack_tint(in.tint), is_front), in.clip);
}

@fragment
fn colored_record(in: ColoredVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    return record(plain_surface(in.position, in.normal, in.color, is_front), in.clip);
}

@fragment
fn textured_record(in: ColoredVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    return record(textured_surface(in, is_front), in.clip);
}

@fragment
fn mapped_record(in: DetailedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    return record(mapped_surface(in, is_front), in.clip);
}

// A pipeline with no fragment stage could not be used in a pass that has a colour target.
@fragment
fn depth_fragment() {}

@fragment
fn masked_depth_fragment(in: ColoredVaryings) {
    cut_out(material.base_color.a * in.color.a * sample_base_color(in.uvs).a, in.position);
}

@fragment
fn cut_depth_fragment(in: PlainVaryings) {
    cut_away(in.position);
}

fn keep_solid(alpha: f32, position: vec3<f32>) {
    cut_away(position);
    if material.base_color.a * alpha < SOLID_ALPHA {
        discard;
    }
}

@fragment
fn plain_solid_fragment(in: PlainVaryings) {
    keep_solid(unpack_tint(in.tint).a, in.position);
}

@fragment
fn colored_solid_fragment(in: ColoredVaryings) {
    keep_solid(in.color.a, in.position);
}

@fragment
fn textured_solid_fragment(in: ColoredVaryings) {
    keep_solid(in.color.a * sample_base_color(in.uvs).a, in.position);
}
