//! A texture's levels in a format that the device reads, on their way to it.

use std::sync::{Arc, OnceLock};

use super::background::in_background;
use crate::{
    asset::{ColorSpace, Texels, Texture, decoders::Blocks},
    render::gpu::Gpu,
};

pub(super) enum Progress {
    Whole,
    UnderWay,
    Damaged,
}

struct Source {
    texture: Arc<Texture>,
    /// The first of its levels that is within the device's limit.
    first: usize,
    blocks: Blocks,
    /// Of a compressed one, set by whichever thread comes to it first. `None` if it is damaged.
    transcoded: OnceLock<Option<Vec<Vec<u8>>>>,
}

impl Source {
    /// From the first on. Without `waits`, the outer `None` says that they are still being transcoded.
    fn levels(&self, waits: bool) -> Option<Option<&[Vec<u8>]>> {
        let transcode =
            || (self.first..self.texture.level_count()).map(|level| self.texture.level(level, self.blocks)).collect();
        match self.texture.texels() {
            Texels::Rgba(levels) => Some(Some(&levels[self.first..])),
            Texels::Basis(..) => {
                (if waits { Some(self.transcoded.get_or_init(transcode)) } else { self.transcoded.get() })
                    .map(Option::as_deref)
            }
        }
    }
}

pub(super) struct Upload {
    source: Arc<Source>,
    pub format: wgpu::TextureFormat,
    /// Where it goes on.
    level: u32,
    row: u32,
}

impl Upload {
    /// A compressed texture starts to be transcoded on another thread.
    pub fn start(gpu: &Gpu, texture: &Arc<Texture>, first: usize) -> Self {
        let (format, blocks) = choose_format(gpu, texture, first);
        let source = Arc::new(Source { texture: texture.clone(), first, blocks, transcoded: OnceLock::new() });
        if texture.rgba().is_none() {
            let wanted = Arc::downgrade(&source);
            in_background(move || _ = wanted.upgrade().map(|source| source.levels(true).is_some()));
        }
        let format = if texture.color_space() == ColorSpace::Srgb { format.add_srgb_suffix() } else { format };
        Self { source, format, level: 0, row: 0 }
    }

    /// Writes one small level ahead of its turn, and returns which.
    pub fn write_placeholder(&self, gpu: &mut Gpu, to: &wgpu::Texture) -> Option<u32> {
        const LONGEST_SIDE: u32 = 64;
        let Source { texture, first, blocks, .. } = &*self.source;
        let level =
            (*first..texture.level_count()).find(|&level| texture.level_size(level).max_element() <= LONGEST_SIDE)?;
        gpu.write_texture(to, (level - first) as u32, &texture.level(level, *blocks)?);
        Some((level - first) as u32)
    }

    /// Goes on until the frame has uploaded this much. With no end, it finishes.
    pub fn advance(&mut self, gpu: &mut Gpu, to: &wgpu::Texture, end: Option<u64>) -> Progress {
        let Some(levels) = self.source.levels(end.is_none()) else { return Progress::UnderWay };
        let Some(levels) = levels else { return Progress::Damaged };
        while let Some(texels) = levels.get(self.level as usize) {
            let room = end.unwrap_or(u64::MAX).saturating_sub(gpu.uploaded());
            if room == 0 {
                return Progress::UnderWay;
            }
            (self.level, self.row) = match gpu.write_rows(to, self.level, texels, self.row, room) {
                Some(row) => (self.level, row),
                None => (self.level + 1, 0),
            };
        }
        Progress::Whole
    }
}

fn choose_format(gpu: &Gpu, texture: &Texture, first: usize) -> (wgpu::TextureFormat, Blocks) {
    use wgpu::TextureFormat as Format;
    let astc = Format::Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm };
    let compressed =
        [(Format::Bc7RgbaUnorm, Blocks::Bc7), (astc, Blocks::Astc), (Format::Etc2Rgba8Unorm, Blocks::Etc2)];
    let has_whole_blocks = texture.rgba().is_none() && texture.level_size(first) % 4 == glam::UVec2::ZERO;
    let is_usable = |(format, _): &(Format, _)| gpu.device.features().contains(format.required_features());
    let usable = compressed.into_iter().find(is_usable).filter(|_| has_whole_blocks && gpu.caps.uploads_blocks);
    usable.unwrap_or((Format::Rgba8Unorm, Blocks::Rgba))
}
