//! One mipmapped texture with a copy of every decal's textures, so that any surface can sample any decal.

use std::collections::BTreeMap;

use glam::UVec2;

use super::texture::Textures;
use crate::{
    command::SceneError,
    render::{
        gpu::{
            Binding, FullscreenDraw, Gpu, HDR_FORMAT, RESAMPLE, TextureDesc, begin_pass, color_attachment,
            default_view, fullscreen_program, level_view, set_tile, texture_bytes,
            tile_packing::{self, MIN_TILE_SIZE},
        },
        pipelines::{PipelineDesc, RenderState},
    },
};

/// It takes 171 MiB. Tiles that do not fit are halved.
const MAX_ATLAS_SIZE: u32 = 4096;
const MAX_TILE_SIZE: u32 = 2048;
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
    /// The corner in 14 bits each way, then the size's logarithm. `sample_tile` in `shaders/material/decals.wgsl` reads it.
    fn packed(&self) -> u32 {
        self.size.checked_ilog2().map_or(0, |log| self.corner.x | self.corner.y << 14 | log << 28)
    }
}

#[derive(Default)]
pub struct DecalAtlas {
    /// By the key of their texture, of which each holds one user.
    tiles: BTreeMap<u32, Tile>,
    texture: Option<wgpu::TextureView>,
    needs_packing: bool,
    copy: FullscreenDraw,
}

/// The pipeline that copies a texture into the atlas.
pub fn decal_copy_pipeline() -> PipelineDesc {
    PipelineDesc::render(fullscreen_program(&RESAMPLE, "minify"), RenderState::with_targets([HDR_FORMAT]))
}

impl DecalAtlas {
    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.texture.as_ref()
    }

    /// 0 for no texture, and for one that has no place.
    pub fn packed_tile(&self, key: Option<u32>) -> u32 {
        key.and_then(|key| self.tiles.get(&key)).map_or(0, Tile::packed)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.texture.as_ref().map_or(0, |view| texture_bytes(view.texture()))
    }

    /// Takes over one user of a texture.
    pub(super) fn add(&mut self, textures: &mut Textures, key: u32) {
        let tile = self.tiles.entry(key).or_default();
        tile.users += 1;
        self.needs_packing |= tile.users == 1;
        if tile.users > 1 {
            textures.release(key);
        }
    }

    pub(super) fn remove(&mut self, textures: &mut Textures, key: u32) {
        let tile = self.tiles.get_mut(&key).expect("it was added with its decal");
        tile.users -= 1;
        if tile.users == 0 {
            self.tiles.remove(&key);
            textures.release(key);
            self.texture.take_if(|_| self.tiles.is_empty());
        }
    }

    /// Copies the textures that are new or have changed. Returns whether any of them is still being uploaded.
    pub fn update(
        &mut self,
        gpu: &mut Gpu,
        textures: &Textures,
        sampler: &wgpu::Sampler,
        errors: &mut Vec<SceneError>,
    ) -> bool {
        let is_stale = |&(&key, tile): &(&u32, &Tile)| tile.size > 0 && tile.revision != Some(textures.revision(key));
        let has_grown = |(&key, tile): (&u32, &Tile)| tile.size < wanted_size(textures, key);
        if std::mem::take(&mut self.needs_packing) || self.tiles.iter().filter(is_stale).any(has_grown) {
            self.pack(gpu, textures, errors);
        }
        let Some(atlas) = &self.texture else { return false };
        let levels = if self.tiles.iter().any(|tile| is_stale(&tile)) { atlas.texture().mip_level_count() } else { 0 };
        for level in 0..levels {
            let target = level_view(atlas.texture(), level);
            let mut pass = begin_pass(&mut gpu.encoder, "decal atlas", &[color_attachment(&target, false)], None);
            for (&key, tile) in self.tiles.iter().filter(is_stale).filter(|(_, tile)| tile.size >> level > 0) {
                set_tile(&mut pass, tile.corner >> level, tile.size >> level);
                let bindings = [(0, Binding::Texture(textures.view(Some(key)))), (1, Binding::Sampler(sampler))];
                self.copy.record(&mut pass, &gpu.device, &mut gpu.pipelines, decal_copy_pipeline(), &bindings);
            }
        }
        self.tiles.iter_mut().for_each(|(&key, tile)| tile.revision = Some(textures.revision(key)));
        self.tiles.keys().any(|&key| textures.is_uploading(key))
    }

    /// Gives each tile its place. Those that move must be copied again.
    fn pack(&mut self, gpu: &Gpu, textures: &Textures, errors: &mut Vec<SceneError>) {
        let largest = 1 << gpu.caps.texture_size.min(MAX_ATLAS_SIZE).ilog2();
        let limit = MAX_TILES.min((largest / MIN_TILE_SIZE).pow(2) as usize);
        if self.tiles.len() > limit {
            errors.push(SceneError::TooManyDecalTextures { textures: self.tiles.len(), limit });
        }
        let mut sizes: Vec<_> = self.tiles.keys().take(limit).map(|&key| wanted_size(textures, key)).collect();
        while tile_packing::side_for(sizes.iter().copied()) > largest {
            let half = sizes.iter().max().map_or(0, |size| size / 2);
            sizes.iter_mut().for_each(|size| *size = half.min(*size));
        }
        let Some(&largest_tile) = sizes.iter().max() else { return };
        let (side, levels) = (tile_packing::side_for(sizes.iter().copied()), largest_tile.ilog2() + 1);
        let is_replaced = (self.texture.as_ref().map(wgpu::TextureView::texture))
            .is_none_or(|held| (held.width(), held.mip_level_count()) != (side, levels));
        if is_replaced {
            let desc = TextureDesc { levels, ..TextureDesc::drawn("decal atlas", UVec2::splat(side), HDR_FORMAT) };
            self.texture = Some(default_view(&gpu.texture(desc)));
        }
        for (index, tile) in self.tiles.values_mut().enumerate() {
            let size = sizes.get(index).copied().unwrap_or(0);
            let corner = if size > 0 { tile_packing::corner_of(index, sizes.iter().copied()) } else { UVec2::ZERO };
            let revision = tile.revision.filter(|_| !is_replaced && (corner, size) == (tile.corner, tile.size));
            *tile = Tile { corner, size, revision, ..*tile };
        }
    }
}

fn wanted_size(textures: &Textures, key: u32) -> u32 {
    textures.size(key).max_element().next_power_of_two().clamp(MIN_TILE_SIZE, MAX_TILE_SIZE)
}
