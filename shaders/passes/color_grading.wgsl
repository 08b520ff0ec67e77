// The tone mapper's entry point for a view with a colour table.

// Twin of `LutHeader` in `resources/view_assets.rs`, with the entries after it.
struct Lut {
    domain_min: vec3<f32>,
    size: u32,
    domain_max: vec3<f32>,
    is_3d: u32,
    entries: array<vec4<f32>>,
}

@group(0) @binding(4) var<storage> lut: Lut;

fn grade(color: vec3<f32>) -> vec3<f32> {
    let at = saturate((color - lut.domain_min) / (lut.domain_max - lut.domain_min)) * f32(lut.size - 1u);
    let cell = min(vec3<u32>(at), vec3(lut.size - 2u));
    let t = at - vec3<f32>(cell);
    if lut.is_3d == 0u {
        let low = vec3(lut.entries[cell.r].r, lut.entries[cell.g].g, lut.entries[cell.b].b);
        return mix(low, vec3(lut.entries[cell.r + 1u].r, lut.entries[cell.g + 1u].g, lut.entries[cell.b + 1u].b), t);
    }
    // Tetrahedral interpolation, which keeps greys grey: from the cell's first corner to its last, along the axis with the
    // greatest share first.
    let strides = vec3(1u, lut.size, lut.size * lut.size);
    let first = dot(cell, strides);
    let last = first + dot(vec3(1u), strides);
    let most = max_element(t);
    let least = min_element(t);
    let middle = t.r + t.g + t.b - most - least;
    let second = first + select(select(strides.b, strides.g, t.g == most), strides.r, t.r == most);
    let third = last - select(select(strides.r, strides.g, t.g == least), strides.b, t.b == least);
    return lut.entries[first].rgb * (1.0 - most) + lut.entries[second].rgb * (most - middle)
        + lut.entries[third].rgb * (middle - least) + lut.entries[last].rgb * least;
}

@fragment
fn graded_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let color = display_color(pixel.xy);
    return for_target(vec4(saturate(grade(color.rgb)), color.a));
}
