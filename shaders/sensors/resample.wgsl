// From pinhole pictures to what a distorting lens or a lidar measures. Source and target are both columns of tiles.

// Twins of the structs in `passes/sensors/resample.rs`.
struct Job {
    // Of one tile.
    size: vec2<u32>,
    source_size: vec2<f32>,
    faces: u32,
    ray_count: u32,
    greatest_range: f32,
}

struct Camera {
    lens: Lens,
    previous_lens: Lens,
    // As `pixel_from_point`, for its tile of the source.
    source_from_ray: vec4<f32>,
}

// Twin of `LidarRay` in `command/lidar.rs`.
struct Ray {
    uv: vec2<f32>,
    face: u32,
    range_per_depth: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var depths: texture_2d<u32>;
@group(0) @binding(2) var ids: texture_2d<u32>;
@group(0) @binding(3) var classes: texture_2d<u32>;
@group(0) @binding(4) var normals: texture_2d<u32>;
@group(0) @binding(5) var flows: texture_2d<u32>;
@group(0) @binding(6) var slopes: texture_2d<u32>;
@group(0) @binding(7) var picture: texture_2d<f32>;
@group(0) @binding(8) var<storage> cameras: array<Camera>;
@group(0) @binding(9) var<storage> rays: array<Ray>;

fn texel_at(tile: u32, place: vec2<f32>) -> vec2<u32> {
    return vec2<u32>(clamp(place, vec2(0.0), job.source_size - 1.0)) + vec2(0u, tile * u32(job.source_size.y));
}

// The nearest texel's, with the depth at which its triangle's plane meets the ray.
fn channels_at(tile: u32, place: vec2<f32>) -> Channels {
    let texel = texel_at(tile, place);
    let slope = bitcast<vec2<f32>>(textureLoad(slopes, texel, 0).xy);
    let depth = bitcast<f32>(textureLoad(depths, texel, 0).x) / clamp(1.0 + dot(slope, fract(place) - 0.5), 0.5, 2.0);
    return Channels(vec4(0.0), bitcast<u32>(depth), textureLoad(ids, texel, 0).x, textureLoad(classes, texel, 0).x,
        textureLoad(normals, texel, 0).x, textureLoad(flows, texel, 0).xy, vec2(0u));
}

struct LensSample {
    tile: u32,
    camera: Camera,
    // With 1 in `z` if there is one.
    ray: vec3<f32>,
    // In its tile of the source.
    place: vec2<f32>,
}

fn lens_sample(pixel: vec2<f32>) -> LensSample {
    let tile = u32(pixel.y) / job.size.y;
    let camera = cameras[tile];
    let own = pixel - vec2(0.0, f32(tile * job.size.y));
    let ray = undistort(camera.lens, (own - camera.lens.pixel_from_point.zw) / camera.lens.pixel_from_point.xy);
    return LensSample(tile, camera, ray, ray.xy * camera.source_from_ray.xy + camera.source_from_ray.zw);
}

fn pixel_of_ray(lens: Lens, ray: vec2<f32>) -> vec2<f32> {
    return distort(lens, ray) * lens.pixel_from_point.xy + lens.pixel_from_point.zw;
}

// Bilinear, in linear light with premultiplied alpha.
@fragment
fn lens_color(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let sample = lens_sample(pixel.xy);
    let share = fract(sample.place - 0.5);
    var sum = vec4(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = vec2(f32(i & 1u), f32(i >> 1u));
        let texel = textureLoad(picture, texel_at(sample.tile, sample.place - 0.5 + corner), 0);
        let weights = mix(1.0 - share, share, corner);
        sum += vec4(linear_from_srgb(texel.rgb), 1.0) * (texel.a * weights.x * weights.y);
    }
    return vec4(srgb_from_linear(sum.rgb / max(sum.a, 1e-6)), sum.a) * sample.ray.z;
}

@fragment
fn lens_channels(@builtin(position) pixel: vec4<f32>) -> Channels {
    let sample = lens_sample(pixel.xy);
    var out = channels_at(sample.tile, sample.place);
    if sample.ray.z == 0.0 || out.depth == 0u {
        return Channels();
    }
    let previous_ray = sample.ray.xy - bitcast<vec2<f32>>(out.flow) / sample.camera.source_from_ray.xy;
    let flow = pixel_of_ray(sample.camera.lens, sample.ray.xy) - pixel_of_ray(sample.camera.previous_lens, previous_ray);
    out.flow = bitcast<vec2<u32>>(flow);
    return out;
}

@fragment
fn lidar_channels(@builtin(position) pixel: vec4<f32>) -> Channels {
    let at = vec2<u32>(pixel.xy);
    let ray = rays[min(at.y % job.size.y * job.size.x + at.x, job.ray_count - 1u)];
    var out = channels_at(at.y / job.size.y * job.faces + ray.face, ray.uv * job.source_size);
    let range = bitcast<f32>(out.depth) * ray.range_per_depth;
    if range > job.greatest_range {
        return Channels();
    }
    out.depth = bitcast<u32>(range);
    return out;
}
