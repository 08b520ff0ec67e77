// The scene as rays see it: records of four cells, all in one texture. `render/bvh/` writes them.

// Twin of `SceneUniform` in `bvh/ray_scene.rs`.
struct RayScene {
    // What relative space is measured from, in the BVH's space.
    eye: vec3<f32>,
    root: u32,
    first_light: u32,
    light_count: u32,
    first_emitter: u32,
    emitter_count: u32,
    // The sum of each listed triangle's area times its material's `emitted_power`.
    emitter_power: f32,
    layers: u32,
    shown_partition: u32,
    emitter_candidates: u32,
}

@group(0) @binding(20) var<uniform> ray_scene: RayScene;
@group(0) @binding(21) var arena: texture_2d<u32>;

// Twin of the one in `bvh/arena.rs`.
const ROW_CELLS: u32 = 4096u;

// A reference is a record, with its kind in the two highest bits. Twins of the constants in `bvh/tree.rs`.
const NODE_KIND: u32 = 0u;
const TRIANGLE_KIND: u32 = 1u;
const INSTANCE_KIND: u32 = 2u;
const NO_REFERENCE: u32 = 0xffffffffu;

// Twins of the constants in `bvh/instances.rs`. The low byte has the layers.
const INSTANCE_CASTS_SHADOW: u32 = 0x100u;
const INSTANCE_SINGLE_SIDED: u32 = 0x200u;
const INSTANCE_NEEDS_MATERIAL: u32 = 0x400u;
const INSTANCE_IS_UNLISTED: u32 = 0x800u;

// Twins of `Traits` in `bvh/material_record.rs`, which explains them. The low byte has the textures' wrap modes.
const IS_HIDDEN: u32 = 0x100u;
const IS_RASTERISED: u32 = 0x200u;
const IS_MASKED: u32 = 0x400u;
const IS_BLENDED: u32 = 0x800u;
const IS_TRANSMISSIVE: u32 = 0x1000u;
const IS_VOLUME: u32 = 0x2000u;
const IS_CLEAR: u32 = 0x4000u;
const IS_DOUBLE_SIDED: u32 = 0x8000u;
const IS_UNLIT: u32 = 0x10000u;
const IS_EMITTER: u32 = 0x20000u;
const HAS_UNKNOWN_OPACITY: u32 = 0x40000u;

const NO_BIN: u32 = 0xffffffffu;

// Past any scene.
const FAR: f32 = 1e30;

struct Hit {
    // The weights of the triangle's second and third corners.
    barycentrics: vec2<f32>,
    instance: u32,
    triangle: u32,
}

fn load_cell(address: u32) -> vec4<u32> {
    return textureLoad(arena, vec2(address % ROW_CELLS, address / ROW_CELLS), 0);
}

fn load_words(first: u32, cell: u32) -> vec4<u32> {
    return load_cell(first * 4u + cell);
}

fn load_floats(first: u32, cell: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(load_words(first, cell));
}

fn has(flags: u32, any_of: u32) -> bool {
    return (flags & any_of) != 0u;
}

fn is_in_partition(own: u32) -> bool {
    return own == 0u || own == ray_scene.shown_partition;
}

// `header` is an instance's root, flags, partition and list of materials.
fn is_shown(header: vec4<u32>) -> bool {
    return has(header.y, ray_scene.layers) && is_in_partition(header.z);
}

fn material_of(hit: Hit) -> u32 {
    let section = load_words(hit.triangle, 3u).w;
    return load_words(load_words(hit.instance, 3u).w, section / 4u)[section % 4u];
}

// Its traits, its bin, and its two tiles of the atlas.
fn material_header(first: u32) -> vec4<u32> {
    return load_words(first, 10u);
}
