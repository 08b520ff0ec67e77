use std::ops::Range;

use crossbeam_channel::{Receiver, Sender};
use glam::UVec2;
use wgpu::WriteOnly;

/// All chunks have one size, so any serves any upload; a larger upload goes in pieces.
const CHUNK_BYTES: usize = 1 << 20;

/// A chunk that no frame has needed for this long is freed.
const IDLE_FRAMES: u64 = 64;

struct Open {
    buffer: wgpu::Buffer,
    memory: wgpu::BufferViewMut,
    used: usize,
}

/// Uploads through mapped buffers that come back when the device has read them.
///
/// `Queue::write_buffer` would allocate for each call, and would put this frame's data ahead of an earlier frame
/// that has been recorded but not yet submitted.
pub(super) struct Staging {
    device: wgpu::Device,
    open: Option<Open>,
    filled: Vec<wgpu::Buffer>,
    /// With the frame in which each came back. The newest is used first, so that unneeded chunks age out.
    free: Vec<(wgpu::Buffer, u64)>,
    returning: (Sender<wgpu::Buffer>, Receiver<wgpu::Buffer>),
    frame: u64,
    uploaded: u64,
}

impl Staging {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            open: None,
            filled: Vec::new(),
            free: Vec::new(),
            returning: crossbeam_channel::unbounded(),
            frame: 0,
            uploaded: 0,
        }
    }

    pub fn uploaded(&self) -> u64 {
        self.uploaded
    }

    pub fn filled_bytes(&self) -> usize {
        self.filled.len() * CHUNK_BYTES + self.open.as_ref().map_or(0, |open| open.used)
    }

    /// Uploads these elements, of `N` bytes, which `fill` writes straight into staging memory, a range at a time.
    pub fn write_buffer<const N: usize>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        to: &wgpu::Buffer,
        offset: u64,
        Range { start: mut first, end: count }: Range<usize>,
        mut fill: impl FnMut(Range<usize>, WriteOnly<'_, [[u8; N]]>),
    ) {
        self.uploaded += ((count - first) * N) as u64;
        while first < count {
            let Some(open) = self.room_for(N, wgpu::COPY_BUFFER_ALIGNMENT as usize) else { return };
            let end = count.min(first + (CHUNK_BYTES - open.used) / N);
            let bytes = (end - first) * N;
            fill(first..end, open.memory.slice(open.used..open.used + bytes).into_chunks().0);
            encoder.copy_buffer_to_buffer(
                &open.buffer,
                open.used as u64,
                to,
                offset + (first * N) as u64,
                bytes as u64,
            );
            open.used += bytes;
            first = end;
        }
    }

    /// Fills a rectangle of a mip level from tightly packed rows. A compressed texture's rows are rows of blocks.
    pub fn write_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mut to: wgpu::TexelCopyTextureInfo<'_>,
        size: UVec2,
        mut texels: &[u8],
    ) {
        // Direct3D wants a picture to start at a multiple of this.
        const PLACEMENT: usize = 512;
        let block = to.texture.format().block_dimensions().1;
        let row_bytes = texels.len() / (size.y / block) as usize;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        self.uploaded += texels.len() as u64;
        while !texels.is_empty() {
            let Some(open) = self.room_for(pitch, PLACEMENT) else { return };
            let rows = (texels.len() / row_bytes).min((CHUNK_BYTES - open.used) / pitch);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: open.used as u64,
                bytes_per_row: Some(pitch as u32),
                rows_per_image: None,
            };
            let (piece, rest) = texels.split_at(rows * row_bytes);
            // Rows that need no padding go in one copy.
            let (run, stride) = if pitch == row_bytes { (piece.len(), piece.len()) } else { (row_bytes, pitch) };
            for bytes in piece.chunks(run) {
                open.memory.slice(open.used..open.used + run).copy_from_slice(bytes);
                open.used += stride;
            }
            let extent = wgpu::Extent3d { width: size.x, height: rows as u32 * block, depth_or_array_layers: 1 };
            encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer: &open.buffer, layout }, to, extent);
            (to.origin.y, texels) = (to.origin.y + extent.height, rest);
        }
    }

    /// Unmaps the chunks that an encoder copies from, and has each come back once that has run.
    pub fn hand_over(&mut self, encoder: &wgpu::CommandEncoder) {
        self.close();
        for buffer in self.filled.drain(..) {
            let (returned, sender) = (buffer.clone(), self.returning.0.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                if mapped.is_ok() {
                    // Nobody listens once the renderer is gone.
                    _ = sender.send(returned);
                }
            });
        }
    }

    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder) {
        self.hand_over(encoder);
        self.frame += 1;
        self.uploaded = 0;
        let idle = self.free.partition_point(|(_, since)| self.frame - since > IDLE_FRAMES);
        self.free.drain(..idle);
    }

    fn close(&mut self) {
        if let Some(Open { buffer, memory, .. }) = self.open.take() {
            drop(memory);
            buffer.unmap();
            self.filled.push(buffer);
        }
    }

    /// `None` if the device is lost or full. The frame is then thrown away.
    fn room_for(&mut self, bytes: usize, alignment: usize) -> Option<&mut Open> {
        if let Some(open) = &mut self.open {
            open.used = open.used.next_multiple_of(alignment);
            if open.used + bytes > CHUNK_BYTES {
                self.close();
            }
        }
        if self.open.is_none() {
            self.free.extend(self.returning.1.try_iter().map(|buffer| (buffer, self.frame)));
            let buffer = self.free.pop().map(|(buffer, _)| buffer).unwrap_or_else(|| {
                self.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("staging"),
                    size: CHUNK_BYTES as u64,
                    usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                    mapped_at_creation: true,
                })
            });
            let memory = buffer.get_mapped_range_mut(..).ok()?;
            self.open = Some(Open { buffer, memory, used: 0 });
        }
        self.open.as_mut()
    }
}
