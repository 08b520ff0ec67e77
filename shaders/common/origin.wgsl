// A double-precision point of the world. Twin of `Origin` in `geometry/origin.rs`.
struct Origin {
    metres: vec3<i32>,
    fraction: vec3<f32>,
}

// Whole metres are subtracted as integers, so nearby points lose no precision however far out they are.
fn origin_minus(a: Origin, b: Origin) -> vec3<f32> {
    return vec3<f32>(a.metres - b.metres) + (a.fraction - b.fraction);
}
