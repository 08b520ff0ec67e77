// In place of `material/decals.wgsl` for a surface that takes none.

fn apply_decals(base: Surface, pixel: vec2<f32>, steps: mat2x3<f32>) -> Surface {
    return base;
}
