//! One mipmapped texture with a copy of many, for a shader that cannot know which it will sample: a decal's, or
//! that of whatever a ray meets.

use std::collections::BTreeMap;

use glam::UVec2;

use super::texture::Textures;
use crate::render::{
    gpu::{
        Binding, FullscreenDraw, Gpu, HDR_FORMAT, RESAMPLE, TextureDesc, begin_pass, color_attachment, default_view,
        fullscreen_program, level_view, set_tile, texture_bytes,
        tile_packing::{self, MIN_TILE_SIZE},
    },
    pipelines::{PipelineDesc, RenderState},
};

/// It takes 171 MiB. Tiles that do not fit are halved.
const MAX_ATLAS_SIZE: u32 = 4096;
/// Packing takes time that grows with the square of this.
const MAX_TILES: usize = 4096;

#[derive(Clone, Copy, Default)]
struct Tile {
    users: u32,
    corner: UVec2,
    /// 0 while it has no place.
    size: u32,
    /// The revision of its texture that it shows.
    revision: Option<u64>,
}

impl Tile {
    /// The corner in 14 bits each way, then the size's logarithm. `shaders/common/atlas.wgsl` reads it.
    fn packed(&self) -> u32 {
        self.size.checked_ilog2().map_or(0, |log| self.corner.x | self.corner.y << 14 | log << 28)
    }
}

pub struct TextureAtlas {
    /// By the key of their texture, which whoever adds it keeps alive.
    tiles: BTreeMap<u32, Tile>,
    largest_tile: u32,
    texture: Option<wgpu::TextureView>,
    needs_packing: bool,
    copy: FullscreenDraw,
}

/// The pipeline that copies a texture into the atlas.
pub fn atlas_copy_pipeline() -> PipelineDesc {
    PipelineDesc::render(fullscreen_program(&RESAMPLE, "minify"), RenderState::with_targets([HDR_FORMAT]))
}

impl TextureAtlas {
    pub fn new(largest_tile: u32) -> Self {
        let copy = FullscreenDraw::default();
        Self { tiles: BTreeMap::new(), largest_tile, texture: None, needs_packing: false, copy }
    }

    /// How many textures it has and how many fit, if those are fewer.
    pub fn overflow(&self, gpu: &Gpu) -> Option<(usize, usize)> {
        Some((self.tiles.len(), most_tiles(gpu))).filter(|(count, most)| count > most)
    }

    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.texture.as_ref()
    }

    /// 0 for no texture, and for one that has no place.
    pub fn packed_tile(&self, key: Option<u32>) -> u32 {
        key.and_then(|key| self.tiles.get(&key)).map_or(0, Tile::packed)
    }

    pub fn bytes(&self) -> u64 {
        self.texture.as_ref().map_or(0, |view| texture_bytes(view.texture()))
    }

    pub fn add(&mut self, key: u32) {
        let tile = self.tiles.entry(key).or_default();
        tile.users += 1;
        self.needs_packing |= tile.users == 1;
    }

    pub fn remove(&mut self, key: u32) {
        let tile = self.tiles.get_mut(&key).expect("it was added");
        tile.users -= 1;
        if tile.users == 0 {
            self.tiles.remove(&key);
            self.texture.take_if(|_| self.tiles.is_empty());
        }
    }

    /// Copies the textures that are new or have changed. Returns whether any of them is still being uploaded.
    pub fn update(&mut self, gpu: &mut Gpu, textures: &Textures, sampler: &wgpu::Sampler) -> bool {
        let is_stale = |&(&key, tile): &(&u32, &Tile)| tile.size > 0 && tile.revision != Some(textures.revision(key));
        let has_grown = |(&key, tile): (&u32, &Tile)| tile.size < self.wanted_size(textures, key);
        if self.needs_packing || self.tiles.iter().filter(is_stale).any(has_grown) {
            self.pack(gpu, textures);
        }
        let Some(atlas) = &self.texture else { return false };
        let levels = if self.tiles.iter().any(|tile| is_stale(&tile)) { atlas.texture().mip_level_count() } else { 0 };
        for level in 0..levels {
            let target = level_view(atlas.texture(), level);
            let mut pass = begin_pass(&mut gpu.encoder, "texture atlas", &[color_attachment(&target, false)], None);
            for (&key, tile) in self.tiles.iter().filter(is_stale).filter(|(_, tile)| tile.size >> level > 0) {
                set_tile(&mut pass, tile.corner >> level, tile.size >> level);
                let bindings = [(0, Binding::Texture(textures.view(Some(key)))), (1, Binding::Sampler(sampler))];
                self.copy.record(&mut pass, &gpu.device, &mut gpu.pipelines, atlas_copy_pipeline(), &bindings);
            }
        }
        self.tiles.iter_mut().for_each(|(&key, tile)| tile.revision = Some(textures.revision(key)));
        self.tiles.keys().any(|&key| textures.is_uploading(key))
    }

    /// Gives each tile its place. Those that move must be copied again.
    fn pack(&mut self, gpu: &Gpu, textures: &Textures) {
        self.needs_packing = false;
        let fitting = self.tiles.keys().take(most_tiles(gpu));
        let mut sizes: Vec<_> = fitting.map(|&key| self.wanted_size(textures, key)).collect();
        while tile_packing::side_for(sizes.iter().copied()) > largest_side(gpu) {
            let half = sizes.iter().max().map_or(0, |size| size / 2);
            sizes.iter_mut().for_each(|size| *size = half.min(*size));
        }
        let Some(&largest_tile) = sizes.iter().max() else { return };
        let (side, levels) = (tile_packing::side_for(sizes.iter().copied()), largest_tile.ilog2() + 1);
        let is_replaced = (self.texture.as_ref().map(wgpu::TextureView::texture))
            .is_none_or(|held| (held.width(), held.mip_level_count()) != (side, levels));
        if is_replaced {
            let desc = TextureDesc { levels, ..TextureDesc::drawn("texture atlas", UVec2::splat(side), HDR_FORMAT) };
            self.texture = Some(default_view(&gpu.texture(desc)));
        }
        for (index, tile) in self.tiles.values_mut().enumerate() {
            let size = sizes.get(index).copied().unwrap_or(0);
            let corner = if size > 0 { tile_packing::corner_of(index, sizes.iter().copied()) } else { UVec2::ZERO };
            let revision = tile.revision.filter(|_| !is_replaced && (corner, size) == (tile.corner, tile.size));
            *tile = Tile { corner, size, revision, ..*tile };
        }
    }

    fn wanted_size(&self, textures: &Textures, key: u32) -> u32 {
        textures.size(key).max_element().next_power_of_two().clamp(MIN_TILE_SIZE, self.largest_tile)
    }
}

fn largest_side(gpu: &Gpu) -> u32 {
    1 << gpu.caps.texture_size.min(MAX_ATLAS_SIZE).ilog2()
}

fn most_tiles(gpu: &Gpu) -> usize {
    MAX_TILES.min((largest_side(gpu) / MIN_TILE_SIZE).pow(2) as usize)
}
