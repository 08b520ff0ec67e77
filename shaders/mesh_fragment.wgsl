// The fragment stage of every mesh pass. It writes exposed light, premultiplied by alpha.

override UNLIT: bool = false;
override MASKED: bool = false;
override BLENDED: bool = false;
// Whether the material has any texture but the base colour's.
override MAPPED: bool = false;

fn shade(surface: Surface, pixel: vec2<f32>) -> vec4<f32> {
    var light = surface.color.rgb;
    if !UNLIT {
        light = radiance(surface, pixel) * view.exposure;
    }
    if MASKED {
        if surface.color.a < material.alpha_cutoff {
            discard;
        }
    }
    let alpha = select(1.0, saturate(surface.color.a), BLENDED);
    return vec4(clamp(light, vec3(0.0), vec3(HALF_MAX)) * alpha, alpha);
}

@fragment
fn plain_fragment(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(plain_surface(in.position, in.normal, unpack_tint(in.tint), is_front), in.clip.xy);
}

@fragment
fn detailed_fragment(in: DetailedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var surface = plain_surface(in.position, in.normal, in.color * sample_base_color(in.uvs), is_front);
    if MAPPED {
        surface = map_surface(surface, in.uvs, in.tangent, is_front);
    }
    return shade(surface, in.clip.xy);
}

@fragment
fn masked_depth_fragment(in: DetailedVaryings) {
    if material.base_color.a * in.color.a * sample_base_color(in.uvs).a < material.alpha_cutoff {
        discard;
    }
}
