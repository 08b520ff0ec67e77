//! The records that rays read, all in one texture.
//!
//! A texture holds four times what a storage binding may, takes none of the eight that a kernel has, and is read half
//! again as fast by a software adapter.

use std::ops::Range;

use bytemuck::Pod;
use glam::UVec2;

use crate::{
    command::SceneError,
    render::gpu::{Gpu, IndexSet, RangeAllocator, TextureDesc, default_view, texture_bytes},
};

/// Four texels, or *cells*, of four words.
type Record = [u32; 16];

pub const RECORD_CELLS: u32 = 4;
/// Twin of the one in `shaders/rays/scene.wgsl`.
const ROW_CELLS: u32 = 4096;
const ROW_RECORDS: u32 = ROW_CELLS / RECORD_CELLS;
/// Changes are uploaded in blocks of this many records.
const BLOCK_RECORDS: u32 = 16;

pub struct Arena {
    /// Its length is a whole number of blocks.
    records: Vec<Record>,
    free: RangeAllocator,
    changed_blocks: IndexSet,
    texture: wgpu::TextureView,
    /// Advances when a record is given other contents than it had.
    pub revision: u64,
}

pub fn records_for<T>(count: usize) -> usize {
    (count * size_of::<T>()).div_ceil(size_of::<Record>())
}

fn new_texture(gpu: &Gpu, rows: u32) -> wgpu::TextureView {
    default_view(&gpu.texture(TextureDesc::sampled(
        "BVH",
        UVec2::new(ROW_CELLS, rows),
        wgpu::TextureFormat::Rgba32Uint,
    )))
}

impl Arena {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: Vec::new(),
            // Record 0 stands for none, and reads as zeros.
            free: RangeAllocator::new(1..gpu.caps.texture_size * ROW_RECORDS),
            changed_blocks: IndexSet::default(),
            texture: new_texture(gpu, 1),
            revision: 0,
        }
    }

    pub fn texture(&self) -> &wgpu::TextureView {
        &self.texture
    }

    pub fn gpu_bytes(&self) -> u64 {
        texture_bytes(self.texture.texture())
    }

    /// It takes at least one record.
    pub fn allocate(&mut self, count: usize) -> Result<Range<u32>, SceneError> {
        let range = u32::try_from(count.max(1)).ok().and_then(|count| self.free.allocate(count));
        let range = range.ok_or_else(|| SceneError::BufferLimit {
            what: "the things that rays meet",
            bytes: ((self.records.len() + count) * size_of::<Record>()) as u64,
            limit: u64::from(self.free.end()) * size_of::<Record>() as u64,
        })?;
        self.records.resize(self.records.len().max(range.end.next_multiple_of(BLOCK_RECORDS) as usize), [0; 16]);
        Ok(range)
    }

    pub fn free(&mut self, range: Range<u32>) {
        self.free.free(range);
    }

    pub fn get<T: Pod>(&self, first: u32) -> T {
        bytemuck::pod_read_unaligned(&bytemuck::cast_slice(&self.records[first as usize..])[..size_of::<T>()])
    }

    pub fn set<T: Pod>(&mut self, first: u32, value: T) {
        self.write(first, &[value]);
    }

    pub fn write<T: Pod>(&mut self, first: u32, values: &[T]) {
        let new: &[u8] = bytemuck::cast_slice(values);
        let old = &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.records[first as usize..])[..new.len()];
        if old != new {
            old.copy_from_slice(new);
            self.revision += 1;
            let blocks = first / BLOCK_RECORDS..(first + records_for::<T>(values.len()) as u32).div_ceil(BLOCK_RECORDS);
            blocks.for_each(|block| self.changed_blocks.insert(block as usize));
        }
    }

    /// Replaces a table that is always written whole. It is left empty if there is no room.
    pub fn replace<T: Pod>(&mut self, table: &mut Option<Range<u32>>, values: &[T]) -> Result<(), SceneError> {
        let count = records_for::<T>(values.len());
        table.take_if(|held| held.len() != count).into_iter().for_each(|held| self.free(held));
        if count > 0 {
            let range = table.take().map_or_else(|| self.allocate(count), Ok)?;
            self.write(table.insert(range).start, values);
        }
        Ok(())
    }

    pub fn flush(&mut self, gpu: &mut Gpu) {
        const ROW_BLOCKS: u32 = ROW_RECORDS / BLOCK_RECORDS;
        let (rows, held) = ((self.records.len() as u32).div_ceil(ROW_RECORDS), self.texture.texture().height());
        if rows > held {
            self.texture = new_texture(gpu, (held * 3 / 2).clamp(rows, gpu.caps.texture_size));
            (0..self.records.len() / BLOCK_RECORDS as usize).for_each(|block| self.changed_blocks.insert(block));
        }
        let mut blocks = self.changed_blocks.drain().peekable();
        while let Some(first) = blocks.next() {
            let mut end = first + 1;
            while end % ROW_BLOCKS != 0 && blocks.next_if_eq(&end).is_some() {
                end += 1;
            }
            let (start, count) = (first * BLOCK_RECORDS, (end - first) * BLOCK_RECORDS);
            let corner = UVec2::new(start % ROW_RECORDS * RECORD_CELLS, start / ROW_RECORDS);
            let texels = bytemuck::cast_slice(&self.records[start as usize..][..count as usize]);
            gpu.write_region(self.texture.texture(), 0, corner, UVec2::new(count * RECORD_CELLS, 1), texels);
        }
    }
}

/// Hands out runs of records of one length in constant time, however the arena is fragmented.
#[derive(Default)]
pub struct Pool<const RECORDS: usize> {
    free: Vec<u32>,
}

impl<const RECORDS: usize> Pool<RECORDS> {
    /// Makes sure that this many can be taken.
    pub fn reserve(&mut self, arena: &mut Arena, count: usize) -> Result<(), SceneError> {
        if self.free.len() < count {
            let range = arena.allocate((count - self.free.len()).max(64) * RECORDS)?;
            self.free.extend(range.step_by(RECORDS).rev());
        }
        Ok(())
    }

    pub fn take(&mut self) -> u32 {
        self.free.pop().expect("it was reserved")
    }

    pub fn give_back(&mut self, first: u32) {
        self.free.push(first);
    }
}
