// What a kernel knows of a material with no draw of its own: its factors, and a copy of the textures that decide what it
// lets through and what it emits. Twin of `MaterialRecord` in `bvh/material_record.rs`.

override VERTEX_COLORS: bool = false;
override ATLAS: bool = false;

@group(0) @binding(22) var material_atlas: texture_2d<f32>;

const BASE_COLOR_TILE: u32 = 0u;
const EMISSIVE_TILE: u32 = 1u;

// Modes 0, 1 and 2 repeat, mirror and clamp.
fn wrap_uv(uv: vec2<f32>, modes: vec2<u32>) -> vec2<f32> {
    let mirrored = 1.0 - abs(2.0 * fract(uv / 2.0) - 1.0);
    return select(select(fract(uv), mirrored, modes == vec2(1u)), uv, modes == vec2(2u));
}

// White if the material has no such tile.
fn sample_atlas(material: u32, which: u32, hit: Hit) -> vec4<f32> {
    if !ATLAS {
        return vec4(1.0);
    }
    let header = material_header(material);
    let tile = header[2u + which];
    let uvs = hit_details(hit).uvs;
    let offsets = load_floats(material, 15u);
    let placed = vec2(dot(load_floats(material, 11u + which * 2u), uvs), dot(load_floats(material, 12u + which * 2u), uvs));
    let modes = (vec2(header.x) >> (vec2(0u, 2u) + which * 4u)) & vec2(3u);
    let uv = wrap_uv(placed + select(offsets.xy, offsets.zw, which == 1u), modes);
    let texel = tile_texel(tile, uv, 0.5) / vec2<f32>(textureDimensions(material_atlas));
    return select(textureSampleLevel(material_atlas, lighting_sampler, texel, 0.0), vec4(1.0), tile == 0u);
}

// The base colour without its texture.
fn plain_color(material: u32, hit: Hit) -> vec4<f32> {
    var color = load_floats(material, 0u) * hit_tint(hit);
    if VERTEX_COLORS {
        color *= hit_details(hit).color;
    }
    return color;
}

fn load_layers(material: u32) -> Layers {
    let specular = load_floats(material, 4u);
    let sheen = load_floats(material, 5u);
    let volume = load_floats(material, 6u);
    let stretch = load_floats(material, 7u);
    let coat = load_floats(material, 8u);
    let film = load_floats(material, 9u);
    return Layers(specular.rgb, specular.a, sheen.rgb, sheen.a, volume.rgb, volume.a, stretch.xy, stretch.z, stretch.w,
        coat.x, coat.y, coat.z, coat.w, film.xy, film.z, film.w);
}

// `normal` is on the side that is seen.
fn plain_surface(material: u32, hit: Hit, normal: vec3<f32>) -> Surface {
    let factors = load_floats(material, 2u);
    return Surface(vec3(0.0), normal, normal, normal, plain_color(material, hit), factors.x, factors.y, 1.0,
        load_floats(material, 1u).rgb, load_layers(material), normal, vec3(0.0), true);
}

// Its share of the samples of emissive triangles, for each square metre. Twin of the one in `bvh/material_record.rs`.
fn emitted_power(material: u32) -> f32 {
    return dot(max(load_floats(material, 1u).rgb, vec3(0.0)), vec3(1.0));
}

// The share of rays that a surface with this alpha stops.
fn coverage_of(material: u32, traits: u32, alpha: f32) -> f32 {
    let unblended = select(1.0, f32(alpha >= load_floats(material, 1u).a), has(traits, IS_MASKED));
    return select(unblended, saturate(alpha), has(traits, IS_BLENDED));
}
