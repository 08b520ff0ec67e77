// The surface of `passes/general.wgsl`, for a material that binds core glTF's textures.

fn material_surface(in: DetailedVaryings, is_front: bool) -> Surface {
    return mapped_surface(in, is_front);
}
