// Where a UV lies in a texture atlas, in texels, and at least `margin` of them inside its tile. The tile is as
// `Tile::packed` in `resources/texture_atlas.rs` gives it.
fn tile_texel(tile: u32, uv: vec2<f32>, margin: f32) -> vec2<f32> {
    let size = exp2(f32(tile >> 28u));
    return vec2<f32>(vec2(tile, tile >> 14u) & vec2(0x3fffu)) + clamp(uv * size, vec2(margin), vec2(size - margin));
}
