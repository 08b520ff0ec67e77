// OpenCV's lens model. Rays and points are measured at a depth of 1, with X right and Y down.

// Twin of the one in `command/distortion.rs`.
const WIDEST_RAY: f32 = 8.0;

// Twin of `LensUniform` in `passes/sensors/resample.rs`.
struct Lens {
    // The pixel of a point is the point times `xy`, plus `zw`.
    pixel_from_point: vec4<f32>,
    // Three radial coefficients, then p2 in the numerator and p1 in the denominator.
    numerator: vec4<f32>,
    denominator: vec4<f32>,
}

// Twins of the functions in `command/distortion.rs`.

fn distort(lens: Lens, ray: vec2<f32>) -> vec2<f32> {
    let r2 = dot(ray, ray);
    let powers = vec3(r2, r2 * r2, r2 * r2 * r2);
    let radial = (1.0 + dot(lens.numerator.xyz, powers)) / (1.0 + dot(lens.denominator.xyz, powers));
    let tangential = vec2(lens.numerator.w, lens.denominator.w);
    return ray * (radial + 2.0 * dot(tangential, ray)) + tangential * r2;
}

// The ray, and 1 if there is one.
fn undistort(lens: Lens, seen: vec2<f32>) -> vec3<f32> {
    let step = 1e-3;
    var ray = seen;
    var determinant = 1.0;
    for (var i = 0; i < 10; i++) {
        let here = distort(lens, ray);
        let along_x = (distort(lens, ray + vec2(step, 0.0)) - here) / step;
        let along_y = (distort(lens, ray + vec2(0.0, step)) - here) / step;
        let miss = seen - here;
        determinant = along_x.x * along_y.y - along_x.y * along_y.x;
        ray += vec2(miss.x * along_y.y - miss.y * along_y.x, along_x.x * miss.y - along_x.y * miss.x) / determinant;
    }
    let is_found = distance(distort(lens, ray), seen) < 1e-4 && determinant > 0.0 && dot(ray, seen) >= 0.0;
    return select(vec3(0.0), vec3(ray, 1.0), is_found && length(ray) < WIDEST_RAY);
}
