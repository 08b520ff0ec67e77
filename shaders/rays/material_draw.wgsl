// Evaluates one material at the hits in its bin, with the rasteriser's own code and bindings.
//
// A hit is a quad of pixels whose points lie a little apart on its triangle, so mipmaps, derivatives and `discard` work as
// they do in any fragment shader.

@group(0) @binding(27) var sorted_hits: texture_2d<u32>;

// Twin of `TARGET_SIZE` in `tracer/material_draws.rs`.
const CHUNK_TARGET_SIZE: f32 = 2048.0;

// Of a pixel's width. Many samples do the rest of the filtering.
const FOOTPRINT: f32 = 0.35;

@vertex
fn hit_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    let chunk = vec2(index / 6u % CHUNK_COLUMNS, index / 6u / CHUNK_COLUMNS);
    let corner = (vec2(0x32u, 0x2cu) >> vec2(index % 6u)) & vec2(1u);
    let at = vec2<f32>((chunk + corner) * CHUNK_SIDE) / CHUNK_TARGET_SIZE;
    return vec4(at * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}

// The change in barycentrics for these metres along a triangle's first edge, and across it.
fn barycentric_step(edges: mat2x3<f32>, metres: vec2<f32>) -> vec2<f32> {
    let base = max(length(edges[0]), 1e-18);
    let along = dot(edges[1], edges[0]) / base;
    let across = metres.y / max(length(edges[1] - edges[0] * (along / base)), 1e-18);
    return vec2((metres.x - across * along) / base, across);
}

@fragment
fn hit_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = vec2<u32>(pixel.xy);
    let chunk = texel / CHUNK_SIDE;
    let quad = texel % CHUNK_SIDE / 2u;
    let rank = (chunk.y * CHUNK_COLUMNS + chunk.x) * CHUNK_HITS + quad.y * (CHUNK_SIDE / 2u) + quad.x;
    let sorted = textureLoad(sorted_hits, sorted_texel(rank), 0);

    var hit = Hit(bitcast<vec2<f32>>(sorted.xy), sorted.z, sorted.w & ~HIT_FROM_FRONT);
    let point = hit_point(hit);
    let reach = select(1.0, distance(point.position, ray_scene.eye), view.perspective > 0.0);
    let metres = vec2<f32>(texel % 2u) * (FOOTPRINT * 2.0 * length(view.up) / view.size.y * reach);
    let step = barycentric_step(point.edges, metres);
    hit.barycentrics += step;
    let position = point.position - ray_scene.eye + point.edges * step;

    let world_from_mesh = hit_transform(hit);
    let axes = linear_part(world_from_mesh);
    let details = hit_details(hit);
    let tangent = vec4(normalize_or_zero(axes * details.tangent.xyz), details.tangent.w * handedness(axes));
    let clip = project(position);
    let seen_at = (clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5) * view.size;
    let varyings = GeneralVaryings(vec4(seen_at, 0.0, 1.0), vec4(position, mean_scale(world_from_mesh)), hit_point(hit).normal,
        details.color * hit_tint(hit), tangent, details.uvs, vec4(0.0), load_floats(hit.instance, 8u), 0u);
    let surface = apply_surface_hook(general_surface(varyings, has(sorted.w, HIT_FROM_FRONT)), seen_at);
    if all(texel % 2u == vec2(0u)) {
        stored_surfaces[rank] = pack_surface(surface);
    }
    return vec4(0.0);
}
