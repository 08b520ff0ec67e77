// The hits whose materials need a draw, sorted by material, and the surfaces that those draws store.

// A bin starts at a whole chunk, which is drawn as a square of 2 × 2 pixels for each hit. Twins of the constants in
// `tracer/material_draws.rs`.
const CHUNK_HITS: u32 = 64u;
const CHUNK_SIDE: u32 = 16u;
const CHUNK_COLUMNS: u32 = 128u;

struct Bin {
    count: atomic<u32>,
    first: u32,
}

// All that textures and a user's shader may change, mostly as half floats.
struct StoredSurface {
    color: vec2<u32>,
    // `NO_NORMAL` if the shader has discarded the hit.
    normal: u32,
    clearcoat_normal: u32,
    emissive: vec3<f32>,
    metallic_roughness: u32,
    specular: vec2<u32>,
    sheen: vec2<u32>,
    grain: u32,
    anisotropy_transmission: u32,
    clearcoat: u32,
    film: u32,
}

@group(0) @binding(26) var<storage, read_write> bins: array<Bin>;
@group(0) @binding(28) var<storage, read_write> stored_surfaces: array<StoredSurface>;

// The sorted hits are in a texture. A buffer would read as zeros in the lanes that only help with derivatives, on llvmpipe.
const SORTED_ROW: u32 = 1024u;
// In a sorted hit's triangle.
const HIT_FROM_FRONT: u32 = 0x80000000u;

fn sorted_texel(rank: u32) -> vec2<u32> {
    return vec2(rank % SORTED_ROW, rank / SORTED_ROW);
}

fn pack_surface(surface: Surface) -> StoredSurface {
    let layers = surface.layers;
    let normal = select(surface.geometric_normal, surface.normal, dot(surface.normal, surface.normal) > 0.5);
    return StoredSurface(
        pack_halves(surface.color),
        pack_direction(normal),
        pack_direction(surface.clearcoat_normal),
        surface.emissive,
        pack2x16unorm(vec2(surface.metallic, surface.roughness)),
        pack_halves(vec4(layers.specular_color, layers.specular)),
        pack_halves(vec4(layers.sheen_color, layers.sheen_roughness)),
        pack_direction(surface.grain),
        pack2x16unorm(vec2(length(layers.anisotropy), layers.transmission)),
        pack2x16unorm(vec2(layers.clearcoat, layers.clearcoat_roughness)),
        pack_halves(vec4(layers.iridescence, layers.film_thickness.y, 0.0, 0.0)).x,
    );
}

// Replaces what was stored of a surface that has its material's factors.
fn unpack_surface(plain: Surface, stored: StoredSurface) -> Surface {
    var surface = plain;
    let base = vec4(unpack2x16unorm(stored.metallic_roughness), unpack2x16unorm(stored.anisotropy_transmission));
    let specular = unpack_halves(stored.specular);
    let sheen = unpack_halves(stored.sheen);
    let coats = vec4(unpack2x16unorm(stored.clearcoat), unpack2x16float(stored.film));
    surface.color = unpack_halves(stored.color);
    surface.normal = unpack_direction(stored.normal);
    surface.clearcoat_normal = unpack_direction(stored.clearcoat_normal);
    surface.grain = unpack_direction(stored.grain);
    surface.emissive = stored.emissive;
    surface.metallic = base.x;
    surface.roughness = base.y;
    surface.layers.anisotropy = vec2(base.z, 0.0);
    surface.layers.transmission = base.w;
    surface.layers.specular_color = specular.rgb;
    surface.layers.specular = specular.a;
    surface.layers.sheen_color = sheen.rgb;
    surface.layers.sheen_roughness = sheen.a;
    surface.layers.clearcoat = coats.x;
    surface.layers.clearcoat_roughness = coats.y;
    surface.layers.iridescence = coats.z;
    surface.layers.film_thickness.y = coats.w;
    return surface;
}
