// For `sections/caps.wgsl`. A cap has no UVs, so it takes the last mipmap of each texture.

fn with_mean_textures(plain: Surface, uvs: vec4<f32>) -> Surface {
    var surface = plain;
    // A colour map has no mipmaps. A field on vertices says nothing of the inside, so that is read as missing.
    let uv = place_uv(material.placements[0], select(vec4(0.0, 0.0, 0.0, 1.0), uvs, INSTANCE_UVS));
    surface.color *= with_own_alpha(textureSampleLevel(base_color_texture, base_color_sampler, uv, 32.0));
    let packed = textureSampleLevel(metallic_roughness_texture, metallic_roughness_sampler, vec2(0.5), 32.0);
    surface.roughness *= packed.g;
    surface.metallic *= packed.b;
    surface.emissive *= textureSampleLevel(emissive_texture, emissive_sampler, vec2(0.5), 32.0).rgb;
    return surface;
}
