// Ground-truth ambient occlusion (GTAO), from a texture of normals and depths. Jimenez, Wu, Pesce and Jarabo 2016,
// "Practical Real-Time Strategies for Accurate Indirect Occlusion".

// The bits of a normal and a depth, or for `gtao_blur`, visibility and depth. All is zero where nothing is drawn.
@group(0) @binding(1) var source: texture_2d<u32>;

const SLICES: i32 = 2;
const STEPS: i32 = 6;

fn load(pixel: vec2<f32>) -> vec4<f32> {
    let last = vec2<i32>(textureDimensions(source)) - 1;
    return bitcast<vec4<f32>>(textureLoad(source, clamp(vec2<i32>(pixel), vec2(0), last), 0));
}

fn position_at(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let at = (floor(pixel) + 0.5) / vec2<f32>(textureDimensions(source)) * 2.0 - 1.0;
    return view.center * depth + (view.right * at.x - view.up * at.y) * select(1.0, depth, view.perspective > 0.0);
}

// The cosine, from the eye's direction, of the highest thing along one way from a pixel.
fn horizon(pixel: vec2<f32>, position: vec3<f32>, to_eye: vec3<f32>, way: vec2<f32>, offset: f32, floor_cosine: f32) -> f32 {
    var highest = floor_cosine;
    for (var i = 0; i < STEPS; i++) {
        let along = (f32(i) + offset) / f32(STEPS);
        let there = pixel + way * along * along + normalize(way) * 1.5;
        let found = load(there);
        let step = position_at(there, found.w) - position;
        let fade = saturate(2.5 - 2.5 * length(step) / view.occlusion_radius) * dot(found.xyz, found.xyz);
        let is_on_screen = all(there >= vec2(0.0)) && all(there < vec2<f32>(textureDimensions(source)));
        highest = max(highest, mix(floor_cosine, dot(normalize_or_zero(step), to_eye), fade * f32(is_on_screen)));
    }
    return highest;
}

// The cosine-weighted part of a slice between the eye's direction and a horizon.
fn arc(horizon_angle: f32, normal_angle: f32) -> f32 {
    return (cos(normal_angle) + 2.0 * horizon_angle * sin(normal_angle) - cos(2.0 * horizon_angle - normal_angle)) / 4.0;
}

@fragment
fn gtao(in: FullscreenVaryings) -> @location(0) vec2<u32> {
    let pixel = in.pixel.xy;
    let own = load(pixel);
    let size = vec2<f32>(textureDimensions(source));
    let pixel_size = 2.0 * length(view.up) / size.y * select(1.0, max(own.w, 1e-9), view.perspective > 0.0);
    // Lifted, so that a flat surface does not shade itself through the rounding of pixels.
    let position = position_at(pixel, own.w) + own.xyz * pixel_size * 0.75;
    let to_eye = select(-view.forward, normalize_or_zero(-position), view.perspective > 0.0);
    let reach = clamp(view.occlusion_radius / pixel_size, 1.0, size.y / 3.0);
    // Each pixel of a 4×4 square has its own turn and offset, and `gtao_blur` takes their mean.
    let cell = (u32(pixel.x) & 3u) + (u32(pixel.y) & 3u) * 4u;
    var visibility = vec2(1e-6);
    for (var slice = 0; slice < SLICES; slice++) {
        let turn = (f32(slice) + f32(cell) / 16.0) * PI / f32(SLICES);
        let way = vec2(cos(turn), sin(turn));
        let on_screen = normalize(view.right) * way.x - normalize(view.up) * way.y;
        let across = normalize(on_screen - to_eye * dot(on_screen, to_eye));
        let projected = vec2(dot(own.xyz, across), max(dot(own.xyz, to_eye), 1e-4));
        let tilt = atan2(projected.x, projected.y);
        let offset = (f32(cell * 7u % 16u) + 0.5) / 16.0;
        let ahead = acos(clamp(horizon(pixel, position, to_eye, way * reach, offset, -sin(tilt)), -1.0, 1.0));
        let back = -acos(clamp(horizon(pixel, position, to_eye, -way * reach, offset, sin(tilt)), -1.0, 1.0));
        let found = arc(ahead, tilt) + arc(back, tilt);
        visibility += vec2(found, arc(tilt + PI / 2.0, tilt) + arc(tilt - PI / 2.0, tilt)) * length(projected);
    }
    return bitcast<vec2<u32>>(vec2(saturate(visibility.x / visibility.y), own.w));
}

@fragment
fn gtao_blur(in: FullscreenVaryings) -> @location(0) vec2<u32> {
    let own = load(in.pixel.xy);
    var sum = vec2(0.0);
    for (var i = 0; i < 16; i++) {
        let near = load(in.pixel.xy + vec2(f32(i & 3), f32(i >> 2u)) - 2.0);
        sum += vec2(near.x, 1.0) * saturate(1.0 - abs(near.y - own.y) * 8.0 / view.occlusion_radius);
    }
    return bitcast<vec2<u32>>(vec2(sum.x / sum.y, own.y));
}
