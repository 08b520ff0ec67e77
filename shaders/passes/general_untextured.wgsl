// The surface of `passes/general.wgsl`, for a material that binds no texture.

fn material_surface(in: DetailedVaryings, is_front: bool) -> Surface {
    return plain_surface(in.position.xyz, in.normal, in.color, is_front);
}
