// Light probes: cascades of grids that follow the camera, and hold the light that has bounced at least once.
//
// A surface uses a probe only if a ray gets from one to the other, so no light leaks through a wall, however thin. Only the
// probes that surfaces have used are kept up to date.

// Twins of the constants in `passes/bounced/probes.rs`.
const CASCADE_SIDE: u32 = 16u;
const CASCADES: u32 = 4u;
const PROBE_RAYS: u32 = 32u;
const CASCADE_PROBES: u32 = CASCADE_SIDE * CASCADE_SIDE * CASCADE_SIDE;

// Between the spacings of two cascades.
const CASCADE_RATIO: f32 = 3.0;
// In spacings. It keeps probes off the walls that stand at round numbers.
const GRID_OFFSET: vec3<f32> = vec3(0.37, 0.41, 0.43);
// A probe that has not been updated for this many steps has forgotten its light.
const PROBE_LIFE: u32 = 64u;
// A smoother surface that is mostly specular shows too narrow a part of its surroundings.
const LEAST_CACHED_ROUGHNESS: f32 = 0.45;

// Twin of `BouncedUniform` in `passes/bounced/mod.rs`.
struct Bounced {
    previous_clip_from_relative: mat4x4<f32>,
    // Dotted with a point, it gives the depth that the point had.
    previous_depth: vec4<f32>,
    // The most steps that the mean of each lobe, and of a probe, may hold. A mirror's is the last.
    diffuse_history: f32,
    probe_history: f32,
    mirror_history: f32,
    // Of the finest cascade, in metres.
    probe_spacing: f32,
    // It counts the slices that have been traced.
    step: u32,
    // How many probes a step updates at most.
    probe_budget: u32,
    previous_exposure: f32,
    // From this one on, paths may take their light from the screen.
    first_screen_path: u32,
}

struct Probe {
    // The mean radiance on a surface that faces +X, +Y, +Z, -X, -Y and -Z.
    faces: array<vec3<f32>, 6>,
    // The point of its grid that they were found at. Its slot serves another once the camera has moved on.
    point: vec3<i32>,
    updates: u32,
    last_step: u32,
    is_wanted: u32,
}

// As a fourth uniform buffer it would crash lavapipe 22, which overruns a table when it looks for uniforms to inline.
@group(0) @binding(35) var<storage> bounced: Bounced;
@group(0) @binding(36) var<storage, read_write> probes: array<Probe>;

fn cascade_spacing(cascade: u32) -> f32 {
    return bounced.probe_spacing * pow(CASCADE_RATIO, f32(cascade));
}

// The least point of the part of a grid that is around the camera.
fn cascade_corner(cascade: u32) -> vec3<i32> {
    return vec3<i32>(floor(ray_scene.eye / cascade_spacing(cascade) - GRID_OFFSET)) - i32(CASCADE_SIDE / 2u - 1u);
}

fn probe_position(cascade: u32, point: vec3<i32>) -> vec3<f32> {
    return (vec3<f32>(point) + GRID_OFFSET) * cascade_spacing(cascade);
}

// Slots wrap around, so the probes that stay near the camera keep theirs.
fn probe_slot(cascade: u32, point: vec3<i32>) -> u32 {
    let wrapped = bitcast<vec3<u32>>(point) % CASCADE_SIDE;
    return cascade * CASCADE_PROBES + (wrapped.z * CASCADE_SIDE + wrapped.y) * CASCADE_SIDE + wrapped.x;
}

fn point_of_slot(slot: u32) -> vec3<i32> {
    let corner = cascade_corner(slot / CASCADE_PROBES);
    let wrapped = slot / vec3(1u, CASCADE_SIDE, CASCADE_SIDE * CASCADE_SIDE);
    return corner + vec3<i32>((wrapped - bitcast<vec3<u32>>(corner)) % CASCADE_SIDE);
}

fn is_current(slot: u32, point: vec3<i32>) -> bool {
    return probes[slot].updates > 0u && all(probes[slot].point == point) && bounced.step - probes[slot].last_step <= PROBE_LIFE;
}

// Takes one of the eight probes around a point in front of the surface, each as often as interpolation would weigh it.
fn cached_light(vertex: PathVertex, bsdf: Bsdf) -> CachedLight {
    let lobes = bsdf.lobes;
    let reach = max_element(abs(vertex.position - ray_scene.eye)) / (bounced.probe_spacing * f32(CASCADE_SIDE / 2u - 3u));
    let cascade = u32(ceil(log2(clamp(reach, 1.0, 1e9)) / log2(CASCADE_RATIO)));
    let is_matte = bsdf.surface.roughness >= LEAST_CACHED_ROUGHNESS || bsdf.chances.x > 0.5;
    if cascade >= CASCADES || !is_matte || bsdf.chances.w > 0.0 {
        return CachedLight();
    }
    let normal = normalize_or_zero(vertex.lift);
    let jitter = vec3(vertex_random(vertex, 4u), vertex_random(vertex, 5u).x);
    let point = vec3<i32>(floor(vertex.position / cascade_spacing(cascade) - GRID_OFFSET + normal * 0.6 + jitter));
    let to_probe = probe_position(cascade, point) - vertex.position;
    let ray = Ray(vertex.position + vertex.lift, 0.0, normalize_or_zero(to_probe), length(to_probe));
    if dot(to_probe, normal) <= 0.0 || min_element(trace(ray, AREA_SHADOW_RAY).transmittance) < 1.0 {
        return CachedLight();
    }

    let slot = probe_slot(cascade, point);
    probes[slot].is_wanted = 1u;
    let faces = vec3(0, 1, 2) + 3 * vec3<i32>(normal < vec3(0.0));
    let radiance = mat3x3(probes[slot].faces[faces.x], probes[slot].faces[faces.y], probes[slot].faces[faces.z]) * (normal * normal);
    let albedo = lobes.diffuse_albedo + lobes.specular_albedo + lobes.sheen_color * lobes.sheen_albedo + lobes.clearcoat_albedo;
    let is_found = is_current(slot, point);
    return CachedLight(select(vec3(0.0), radiance * albedo, is_found), is_found);
}
