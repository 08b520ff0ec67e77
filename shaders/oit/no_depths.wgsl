// In place of `oit/depths.wgsl` in every other pass. It compiles away.

fn note_fragment(pixel: vec4<f32>, alpha: f32) {}
