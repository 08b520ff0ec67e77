// The environment as rays see it, and directions that follow its brightness.

override ENVIRONMENT: bool = false;

@group(0) @binding(31) var environment_picture: texture_2d<f32>;
@group(0) @binding(32) var environment_sampler: sampler;
// A quadtree over the picture. Each texel has the probabilities of its four quarters: see `resources/importance_map.rs`.
@group(0) @binding(33) var importance_map: texture_2d<u32>;

// Twin of the one in `resources/importance_map.rs`.
const IMPORTANCE_LEVELS: i32 = 9;
const IMPORTANCE_SIDE: f32 = 512.0;

// Light that arrives from a direction.
struct LightSample {
    direction: vec3<f32>,
    // Up to which anything casts a shadow.
    distance: f32,
    // The radiance over the density, or a punctual light's illuminance over its probability.
    lux: vec3<f32>,
    // Over solid angle, or 0 for a punctual light.
    density: f32,
}

fn environment_radiance(uv: vec2<f32>) -> vec3<f32> {
    return textureSampleLevel(environment_picture, environment_sampler, uv, 0.0).rgb * view.environment_scale;
}

fn density_at(uv: vec2<f32>, probability: f32) -> f32 {
    return probability * IMPORTANCE_SIDE * IMPORTANCE_SIDE / (2.0 * PI * PI * max(sin(uv.y * PI), 1e-6));
}

fn environment_density(uv: vec2<f32>) -> f32 {
    let leaf = vec2<u32>(clamp(uv * IMPORTANCE_SIDE, vec2(0.0), vec2(IMPORTANCE_SIDE - 1.0)));
    return density_at(uv, bitcast<f32>(textureLoad(importance_map, leaf / 2u, 0)[leaf.y % 2u * 2u + leaf.x % 2u]));
}

// Chooses between two weights, and stretches what is left of the number over the unit range again.
fn choose(weights: vec2<f32>, number: ptr<function, f32>) -> bool {
    let share = weights.x / max(weights.x + weights.y, 1e-37);
    let is_second = *number >= share;
    *number = min(select(*number, *number - share, is_second) / select(share, 1.0 - share, is_second), BELOW_ONE);
    return is_second;
}

// Warping down the tree keeps stratified points stratified. Clarberg et al. 2005, "Wavelet Importance Sampling".
fn sample_environment(random: vec2<f32>) -> LightSample {
    var x = random.x;
    var y = random.y;
    var leaf = vec2(0u);
    var probability = 0.0;
    for (var level = IMPORTANCE_LEVELS - 1; level >= 0; level--) {
        let quarters = bitcast<vec4<f32>>(textureLoad(importance_map, leaf, level));
        let is_below = choose(quarters.xz + quarters.yw, &y);
        let row = select(quarters.xy, quarters.zw, is_below);
        let is_right = choose(row, &x);
        leaf = leaf * 2u + vec2(u32(is_right), u32(is_below));
        probability = select(row.x, row.y, is_right);
    }
    let uv = (vec2<f32>(leaf) + vec2(x, y)) / IMPORTANCE_SIDE;
    let azimuth = (uv.x - 0.5) * 2.0 * PI;
    let own = vec3(sin(uv.y * PI) * cos(azimuth), cos(uv.y * PI), sin(uv.y * PI) * sin(azimuth));
    let direction = rotate(view.environment_from_world * vec4(-1.0, -1.0, -1.0, 1.0), own);
    let density = max(density_at(uv, probability), 1e-20);
    return LightSample(direction, FAR, environment_radiance(uv) / density, density);
}
