// The fragment stage of every mesh pass. It writes exposed light, premultiplied by alpha.

override UNLIT: bool = false;
override MASKED: bool = false;
// Whether the material has any texture but the base colour's.
override MAPPED: bool = false;
// In place of light, 1 records the normal and depth for ambient occlusion, and 2 a reflective shadow map.
override RECORD: u32 = 0u;

fn shade(surface: Surface, clip: vec4<f32>, uv: vec2<f32>) -> vec4<f32> {
    var light = surface.color.rgb;
    if DEBUG != 0u {
        light = debug_color(surface, clip.xy, uv);
    } else if !UNLIT && RECORD == 0u {
        light = radiance(surface, clip.xy) * view.exposure;
    }
    if MASKED {
        if surface.color.a < material.alpha_cutoff {
            discard;
        }
    }
    if RECORD == 1u {
        return vec4(surface.geometric_normal, dot(surface.position, view.forward));
    }
    if RECORD == 2u {
        return vec4(select(bounced_light(surface), light / max(view.exposure, 1e-20), UNLIT), clip.z);
    }
    let alpha = select(1.0, saturate(surface.color.a), BLENDED);
    return vec4(clamp(light, vec3(0.0), vec3(HALF_MAX)) * alpha, alpha);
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
    return shade(plain_surface(in.position, in.normal, in.color * sample_base_color(in.uvs), is_front), in.clip, in.uvs.xy);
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
fn masked_depth_fragment(in: ColoredVaryings) {
    if material.base_color.a * in.color.a * sample_base_color(in.uvs).a < material.alpha_cutoff {
        discard;
    }
}
