// The entry point of `oit/colors.wgsl` for all surfaces but the plain ones.

@fragment
fn general_oit_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) -> OitTargets {
    let tolerance = nearness_tolerance(in.clip);
    return weighted(shade(general_surface(in, is_front), in.clip, in.uvs.xy), in.clip, tolerance);
}
