// An endless grid, with lines at four spacings.

// Twin of `GridUniform` in `passes/forward/grid.rs`.
struct Grid {
    // From relative space: the two coordinates in the plane, in units of the finest spacing, and the height above it.
    rows: mat3x4<f32>,
    color: vec4<f32>,
}

@group(0) @binding(1) var<uniform> grid: Grid;

// A spacing's lines start to show when they are this many pixels apart, and have their full strength at this many.
const FADE: vec2<f32> = vec2(4.0, 250.0);

struct GridFragment {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> GridFragment {
    let across = view.right * (in.uv.x * 2.0 - 1.0) + view.up * (1.0 - in.uv.y * 2.0) + view.center - view.forward;
    let start = across * (1.0 - view.perspective);
    let way = view.forward + across * view.perspective;
    let distance = -dot(grid.rows[2], vec4(start, 1.0)) / dot(grid.rows[2].xyz, way);
    let position = vec4(start + way * distance, 1.0);

    var cell = (position * grid.rows).xy;
    var pixel = vec2(length(vec2(dpdx(cell.x), dpdy(cell.x))), length(vec2(dpdx(cell.y), dpdy(cell.y)))) * view.supersampling;
    var strength = 0.0;
    for (var level = 0; level < 4; level++) {
        let covered = saturate(1.0 - abs(cell - round(cell)) / pixel);
        let fade = saturate(log2(1.0 / (FADE.x * max(pixel.x, pixel.y))) / log2(FADE.y / FADE.x));
        strength = max(strength, max(covered.x, covered.y) * fade);
        cell /= 10.0;
        pixel /= 10.0;
    }
    let clip = view.clip_from_relative * position;
    if !(strength > 0.0 && clip.z >= 0.0 && clip.z <= clip.w) {
        discard;
    }
    // A little farther, so that a face in its plane hides it cleanly.
    return GridFragment(vec4(grid.color.rgb, 1.0) * (grid.color.a * strength), clip.z / clip.w * (1.0 - 2e-5));
}
