// The final gather: each cell of the picture sends a diffuse and a glossy path in each step, and keeps their running means.

// Each cell's two normals, its roughness and its depth: see `record` in `passes/mesh_fragment.wgsl`.
@group(0) @binding(38) var cell_surfaces: texture_2d<u32>;
@group(0) @binding(39) var previous_guides: texture_2d<u32>;
// The mean light and the mean square of its brightness, with a layer for each lobe.
@group(0) @binding(40) var previous_means: texture_2d_array<f32>;
@group(0) @binding(41) var new_guides: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(42) var new_means: texture_storage_2d_array<rgba32float, write>;
// What the denoiser takes.
@group(0) @binding(43) var diffuse_signal: texture_storage_2d<rgba16float, write>;
@group(0) @binding(44) var glossy_signal: texture_storage_2d<rgba16float, write>;

// Of the depth. A coarser level of detail may be drawn this far inside the triangles that rays meet.
const CELL_CLEARANCE: f32 = 0.002;

struct Cell {
    // In relative space.
    position: vec3<f32>,
    geometric_normal: vec3<f32>,
    normal: vec3<f32>,
    roughness: f32,
    depth: f32,
    is_drawn: bool,
}

fn load_cell_surface(at: vec2<i32>) -> Cell {
    let size = vec2<i32>(textureDimensions(cell_surfaces));
    let packed = textureLoad(cell_surfaces, clamp(at, vec2(0), size - 1), 0);
    let depth = bitcast<f32>(packed.w);
    let place = (vec2<f32>(at) + 0.5) / vec2<f32>(size) * 2.0 - 1.0;
    let position = view.center * depth + (view.right * place.x - view.up * place.y) * select(1.0, depth, view.perspective > 0.0);
    let is_drawn = packed.z != 0u && packed.x != NO_NORMAL;
    return Cell(position, unpack_direction(packed.x), unpack_direction(packed.y), bitcast<f32>(packed.z), depth, is_drawn);
}

fn cell_count() -> u32 {
    return textureDimensions(cell_surfaces).x * textureDimensions(cell_surfaces).y;
}

fn cell_at_index(index: u32) -> vec2<i32> {
    return vec2<i32>(vec2(index % textureDimensions(cell_surfaces).x, index / textureDimensions(cell_surfaces).x));
}

// The diffuse paths follow the probes', and the glossy ones follow those.
fn first_cell_path() -> u32 {
    return bounced.probe_budget * PROBE_RAYS;
}

// White chalk, or a white metal: each reflects just the light that its lobe takes in.
fn lobe_surface(cell: Cell, is_glossy: bool) -> Surface {
    var surface = Surface();
    surface.normal = select(cell.geometric_normal, cell.normal, is_glossy);
    surface.to_eye = select(-view.forward, normalize_or_zero(-cell.position), view.perspective > 0.0);
    surface.color = vec4(1.0);
    surface.metallic = f32(is_glossy);
    surface.roughness = cell.roughness;
    surface.layers.ior = 1.5;
    return surface;
}

// The forward pass has the punctual lights, so this kernel is built without them.
@compute @workgroup_size(64)
fn start_cell_paths(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= 2u * cell_count() {
        return;
    }
    let path = first_cell_path() + id.x;
    let cell = load_cell_surface(cell_at_index(id.x % cell_count()));
    let is_glossy = id.x >= cell_count();
    if cell.is_drawn && !(is_glossy && cell.roughness >= ROUGHEST_REFLECTION) {
        let lift = cell.geometric_normal * (CELL_CLEARANCE * select(length(view.up), cell.depth, view.perspective > 0.0));
        // The vertex itself is lifted, since a shadow ray that started this much nearer to a light would hit it.
        let vertex = PathVertex(path, path_id(path), 0u, vec3(1.0), 0u, 0u, ray_scene.eye + cell.position + lift, lift * 0.01);
        let bsdf = bsdf_of(lobe_surface(cell, is_glossy), 0u);
        paths[path].light = exposed(direct_light(vertex, bsdf, false), 1u);
        paths[path].medium = 0u;
        continue_path(vertex, sample_bsdf(bsdf, false, vec3(vertex_random(vertex, 1u), 0.5)), true, vertex_random(vertex, 0u).y);
    }
}

struct History {
    means: array<vec4<f32>, 2>,
    frames: f32,
}

// From the four cells around where this one's point was, as far as they were on the same surface.
fn reproject(cell: Cell) -> History {
    let size = vec2<i32>(textureDimensions(previous_guides));
    let clip = bounced.previous_clip_from_relative * vec4(cell.position, 1.0);
    let place = (clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5) * vec2<f32>(size) - 0.5;
    let depth = dot(bounced.previous_depth, vec4(cell.position, 1.0));
    var history = History();
    var total = 0.0;
    for (var i = 0; i < 4; i++) {
        let at = vec2<i32>(floor(clamp(place, vec2(-2.0), vec2(1e6)))) + vec2(i & 1, i >> 1u);
        let offset = place - vec2<f32>(at);
        let guide = unpack_guide(textureLoad(previous_guides, clamp(at, vec2(0), size - 1), 0));
        let is_same = abs(guide.distance + dot(guide.slope, offset) - depth) < 0.03 * abs(depth) && dot(guide.normal, cell.geometric_normal) > 0.8;
        if is_same && all(at >= vec2(0)) && all(at < size) {
            // Sharpened a little, so that rounding does not blur a still picture.
            let shares = saturate((1.0 - abs(offset)) * 1.02 - 0.01);
            let weight = shares.x * shares.y;
            history.means[0] += textureLoad(previous_means, at, 0, 0) * weight;
            history.means[1] += textureLoad(previous_means, at, 1, 0) * weight;
            history.frames += guide.frames * weight;
            total += weight;
        }
    }
    let gain = view.exposure / max(bounced.previous_exposure, 1e-20);
    let scale = vec4(vec3(gain), gain * gain) / max(total, 1e-9);
    return History(array(history.means[0] * scale, history.means[1] * scale), history.frames / max(total, 1e-9) * f32(total > 0.01));
}

// Adds a path's light to a mean, which then holds this many.
fn add_to_mean(mean: vec4<f32>, path: u32, frames: f32) -> vec4<f32> {
    let light = min(finite_or_zero(vec4(paths[path].light, 0.0)).rgb, vec3(HALF_MAX));
    return mix(select(mean, vec4(0.0), frames <= 1.0), vec4(light, brightness(light) * brightness(light)), 1.0 / frames);
}

@compute @workgroup_size(64)
fn accumulate_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= cell_count() {
        return;
    }
    let at = cell_at_index(id.x);
    let cell = load_cell_surface(at);
    let history = reproject(cell);
    let frames = min(history.frames + 1.0, bounced.diffuse_history);
    // A reflection does not move with its surface, which shows the more the smoother that is.
    let glossy_frames = min(frames, mix(bounced.mirror_history, bounced.diffuse_history, saturate(cell.roughness * 2.0)));
    let diffuse = add_to_mean(history.means[0], first_cell_path() + id.x, frames) * f32(cell.is_drawn);
    var glossy = diffuse;
    if cell.is_drawn && cell.roughness < ROUGHEST_REFLECTION {
        glossy = add_to_mean(history.means[1], first_cell_path() + cell_count() + id.x, glossy_frames);
    }
    textureStore(new_means, at, 0, diffuse);
    textureStore(new_means, at, 1, glossy);
    textureStore(diffuse_signal, at, vec4(diffuse.rgb, deviation_of_mean(diffuse, frames)));
    textureStore(glossy_signal, at, vec4(glossy.rgb, deviation_of_mean(glossy, glossy_frames)));

    let ahead = vec2(load_cell_surface(at + vec2(1, 0)).depth, load_cell_surface(at + vec2(0, 1)).depth);
    let behind = vec2(load_cell_surface(at - vec2(1, 0)).depth, load_cell_surface(at - vec2(0, 1)).depth);
    let guide = Guide(cell.geometric_normal * f32(cell.is_drawn), cell.depth, slope_between(behind, cell.depth, ahead), frames);
    textureStore(new_guides, at, pack_guide(guide));
}
