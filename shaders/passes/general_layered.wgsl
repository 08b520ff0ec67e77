// The surface of `passes/general.wgsl`, for a material that binds the shared textures too.

fn material_surface(in: DetailedVaryings, is_front: bool) -> Surface {
    return layer_surface(mapped_surface(in, is_front), in.uvs, in.tangent, in.position.w, is_front);
}
