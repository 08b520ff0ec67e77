// For `sections/caps.wgsl`, with a material that binds no texture.

fn with_mean_textures(plain: Surface, uvs: vec4<f32>) -> Surface {
    return plain;
}
