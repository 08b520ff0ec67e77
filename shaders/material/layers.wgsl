// The textures of glTF's material extensions. A device need only bind 16 textures, so the layers share five,
// of which a user's shader takes the first.

override SHARED_TEXTURES: u32 = 0u;

@group(2) @binding(11) var shared_texture_0: texture_2d<f32>;
@group(2) @binding(12) var shared_sampler_0: sampler;
@group(2) @binding(13) var shared_texture_1: texture_2d<f32>;
@group(2) @binding(14) var shared_sampler_1: sampler;
@group(2) @binding(15) var shared_texture_2: texture_2d<f32>;
@group(2) @binding(16) var shared_sampler_2: sampler;
@group(2) @binding(17) var shared_texture_3: texture_2d<f32>;
@group(2) @binding(18) var shared_sampler_3: sampler;
@group(2) @binding(19) var shared_texture_4: texture_2d<f32>;
@group(2) @binding(20) var shared_sampler_4: sampler;

// The last two stand in for a texture that is absent: white, and an anisotropy along the tangent.
fn sample_shared(uvs: vec4<f32>) -> array<vec4<f32>, 7> {
    var texels = array<vec4<f32>, 7>();
    if SHARED_TEXTURES > 0u {
        texels[0] = sample_placed(shared_texture_0, shared_sampler_0, 5, uvs);
    }
    if SHARED_TEXTURES > 1u {
        texels[1] = sample_placed(shared_texture_1, shared_sampler_1, 6, uvs);
    }
    if SHARED_TEXTURES > 2u {
        texels[2] = sample_placed(shared_texture_2, shared_sampler_2, 7, uvs);
    }
    if SHARED_TEXTURES > 3u {
        texels[3] = sample_placed(shared_texture_3, shared_sampler_3, 8, uvs);
    }
    if SHARED_TEXTURES > 4u {
        texels[4] = sample_placed(shared_texture_4, shared_sampler_4, 9, uvs);
    }
    texels[5] = vec4(1.0);
    texels[6] = vec4(1.0, 0.5, 1.0, 1.0);
    return texels;
}

// The textures are numbered as in `Material::slots`, from the sixth on.
fn shared_index(slot: u32) -> u32 {
    return material.shared_indices[slot / 4u][slot % 4u];
}

// `scale` is that of the mesh in the world.
fn layer_surface(base: Surface, uvs: vec4<f32>, tangent: vec4<f32>, scale: f32, is_front: bool) -> Surface {
    var texels = sample_shared(uvs);
    var surface = base;
    let side = select(-1.0, 1.0, is_front);
    surface.layers.specular *= texels[shared_index(0u)].a;
    surface.layers.specular_color *= texels[shared_index(1u)].rgb;
    surface.roughness = 1.0 - (1.0 - surface.roughness) * texels[shared_index(2u)].a;
    if CLEARCOAT {
        surface.layers.clearcoat *= texels[shared_index(3u)].r;
        surface.layers.clearcoat_roughness *= texels[shared_index(4u)].g;
        let uv = place_uv(material.placements[5u + shared_index(5u)], uvs);
        let bump = texels[shared_index(5u)].xyz * 2.0 - 1.0;
        let frame = tangent_frame(base.position, base.geometric_normal * side, tangent, uv);
        let bumped = frame * vec3(bump.xy * base.layers.clearcoat_normal_scale, max(bump.z, 1e-3));
        surface.clearcoat_normal = normalize_or_zero(bumped) * side;
    }
    if SHEEN {
        surface.layers.sheen_color *= texels[shared_index(6u)].rgb;
        surface.layers.sheen_roughness *= texels[shared_index(7u)].a;
    }
    if ANISOTROPY {
        let texel = texels[shared_index(8u)];
        let along = normalize_or_zero(vec3(texel.rg * 2.0 - 1.0, 0.0)).xy * texel.b;
        let turn = base.layers.anisotropy;
        surface.layers.anisotropy = turn * along.x + vec2(-turn.y, turn.x) * along.y;
        let uv = place_uv(material.placements[5u + shared_index(8u)], uvs);
        let frame = tangent_frame(base.position, base.geometric_normal * side, tangent, uv);
        let grain = frame * vec3(surface.layers.anisotropy, 0.0);
        surface.grain = normalize_or_zero(grain - base.normal * dot(grain, base.normal));
    }
    if IRIDESCENCE {
        let film = base.layers.film_thickness;
        surface.layers.iridescence *= texels[shared_index(9u)].r;
        surface.layers.film_thickness.y = mix(film.x, film.y, texels[shared_index(10u)].g);
    }
    if TRANSMISSION {
        surface.layers.transmission *= texels[shared_index(11u)].r;
        surface.layers.thickness *= texels[shared_index(12u)].g * scale;
    }
    return surface;
}
