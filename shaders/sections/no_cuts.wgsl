// In place of `sections/cuts.wgsl` for what no cut applies to. It binds nothing, and compiles away.

fn cut_away(position: vec3<f32>) {}
