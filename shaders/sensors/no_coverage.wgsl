// In place of `sensors/coverage.wgsl` in every other pass.

fn note_coverage(pixel: vec2<f32>, segmentation: vec2<u32>) {}
