//! The glyphs that a view has drawn: their distance fields in a texture, and their outlines in a buffer.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::{
    asset::{GLYPH_TEXELS, Glyph},
    render::gpu::{Gpu, GpuBuffer, TextureDesc, default_view},
};

const CELL: u32 = GLYPH_TEXELS as u32;
/// Cells along each side at first.
const FIRST_SIDE: u32 = 10;

/// Where a glyph is.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Of its field, in texels, with Y in the upper half.
    pub corner: u32,
    pub segments: [u32; 2],
}

pub(super) struct GlyphAtlas {
    pub fields: wgpu::TextureView,
    pub segments: GpuBuffer,
    /// By the glyph's address, which holding it keeps from being used again.
    entries: FxHashMap<usize, (Arc<Glyph>, Entry)>,
    segment_count: u32,
    side: u32,
}

impl GlyphAtlas {
    pub fn new(gpu: &Gpu) -> Self {
        Self::with_side(gpu, FIRST_SIDE)
    }

    fn with_side(gpu: &Gpu, side: u32) -> Self {
        let desc = TextureDesc::sampled("glyphs", UVec2::splat(side * CELL), wgpu::TextureFormat::R8Unorm);
        let (fields, segments) = (default_view(&gpu.texture(desc)), GpuBuffer::new(gpu, "glyph outlines"));
        Self { fields, segments, entries: FxHashMap::default(), segment_count: 0, side }
    }

    /// Empties it, and doubles its side if the device allows. Returns whether it did.
    pub fn restart(&mut self, gpu: &Gpu, grows: bool) -> bool {
        let side = if grows { (self.side * 2).min(gpu.caps.texture_size.min(8192) / CELL) } else { self.side };
        std::mem::replace(self, Self::with_side(gpu, side)).side < side
    }

    /// Uploads a glyph that is new. `None` if there is no room for it.
    pub fn entry(&mut self, gpu: &mut Gpu, glyph: &Arc<Glyph>) -> Option<Entry> {
        if let Some((_, entry)) = self.entries.get(&Arc::as_ptr(glyph).addr()) {
            return Some(*entry);
        }
        let (cell, first) = (self.entries.len() as u32, self.segment_count);
        let end = first + glyph.segments.len() as u32;
        if cell == self.side * self.side || u64::from(end) * 16 > gpu.caps.binding_bytes {
            return None;
        }
        let corner = UVec2::new(cell % self.side, cell / self.side) * CELL;
        gpu.write_region(self.fields.texture(), 0, corner, UVec2::splat(CELL), glyph.field());
        let in_square = |ends: &[Vec2; 2]| ends.map(|end| (end - glyph.corner) / glyph.side);
        self.segments.grow(gpu, end as usize * 16);
        gpu.write(
            self.segments.raw(),
            u64::from(first) * 16,
            &glyph.segments.iter().map(in_square).collect::<Vec<_>>(),
        );

        let entry = Entry { corner: corner.x | corner.y << 16, segments: [first, end] };
        self.entries.insert(Arc::as_ptr(glyph).addr(), (glyph.clone(), entry));
        self.segment_count = end;
        Some(entry)
    }
}
