use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use crossbeam_channel::Sender;

use super::Gpu;

/// Direct3D wants a picture to start at a multiple of this.
const PLACEMENT: u64 = 512;

/// Rows in one of the buffers.
struct Piece {
    stream: usize,
    buffer: usize,
    bytes: Range<u64>,
    row_bytes: usize,
    pitch: usize,
}

/// Textures and buffers on their way to memory, as numbered streams of rows. Any thread can take it in.
pub struct Readback {
    /// One, unless the whole is past the limit of a buffer, or more than was expected.
    buffers: Vec<wgpu::Buffer>,
    pieces: Vec<Piece>,
    /// How many bytes are still to come.
    expected: u64,
    arrived: Arc<AtomicUsize>,
    pool: Sender<wgpu::Buffer>,
}

impl Readback {
    /// For about this many bytes.
    pub fn new(gpu: &Gpu, expected: u64) -> Self {
        let pool = gpu.readback_pool.returns();
        Self { buffers: Vec::new(), pieces: Vec::new(), expected, arrived: Arc::default(), pool }
    }

    /// The room that this many rows of a texture take.
    pub fn bytes_of(format: wgpu::TextureFormat, width: u32, rows: u32) -> u64 {
        let row_bytes = width * format.block_copy_size(None).unwrap_or(4);
        (u64::from(row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)) * u64::from(rows))
            .next_multiple_of(PLACEMENT)
    }

    /// Appends the first rows of a texture to a stream.
    pub fn copy_texture(&mut self, gpu: &mut Gpu, stream: usize, texture: &wgpu::Texture, rows: u32) {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band_rows = (gpu.caps.buffer_bytes / u64::from(pitch)).min(rows.into()) as u32;
        for y in (0..rows).step_by(band_rows as usize) {
            let height = band_rows.min(rows - y);
            let (buffer, offset) = self.append(gpu, stream, row_bytes as usize, pitch as usize, height);
            let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(pitch), rows_per_image: None };
            gpu.encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::Extent3d { height, ..texture.size() },
            );
        }
    }

    /// Appends the start of a buffer to a stream.
    pub fn copy_buffer(&mut self, gpu: &mut Gpu, stream: usize, source: &wgpu::Buffer, bytes: usize) {
        let (buffer, offset) = self.append(gpu, stream, bytes, bytes, 1);
        gpu.encoder.copy_buffer_to_buffer(source, 0, buffer, offset, bytes as u64);
    }

    fn append(
        &mut self,
        gpu: &mut Gpu,
        stream: usize,
        row_bytes: usize,
        pitch: usize,
        rows: u32,
    ) -> (&wgpu::Buffer, u64) {
        let length = pitch as u64 * u64::from(rows);
        let mut start = self.pieces.last().map_or(0, |last| last.bytes.end.next_multiple_of(PLACEMENT));
        if self.buffers.last().is_none_or(|last| start + length > last.size()) {
            let size = self.expected.min(gpu.caps.buffer_bytes).max(length);
            let pooled = gpu.readback_pool.take(size);
            self.buffers.push(pooled.unwrap_or_else(|| gpu.buffer("read-back", size, wgpu::BufferUsages::MAP_READ)));
            start = 0;
        }
        self.expected = self.expected.saturating_sub(length);
        let buffer = self.buffers.len() - 1;
        self.pieces.push(Piece { stream, buffer, bytes: start..start + length, row_bytes, pitch });
        (&self.buffers[buffer], start)
    }

    /// Has it arrive once the frame has run.
    pub fn finish(self, gpu: &Gpu) -> Self {
        for buffer in &self.buffers {
            let arrived = self.arrived.clone();
            gpu.encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |_| {
                _ = arrived.fetch_add(1, Ordering::Release)
            });
        }
        self
    }

    pub fn has_arrived(&self) -> bool {
        self.arrived.load(Ordering::Acquire) == self.buffers.len()
    }

    /// A stream's rows, tightly packed.
    pub fn stream<T: bytemuck::Pod>(&self, stream: usize) -> Result<Vec<T>, wgpu::MapRangeError> {
        self.convert(stream, |values, row| values.extend_from_slice(row))
    }

    /// The same with other values, which `extend` appends for a run of rows.
    pub fn convert<Stored: bytemuck::Pod, T>(
        &self,
        stream: usize,
        extend: impl Fn(&mut Vec<T>, &[Stored]),
    ) -> Result<Vec<T>, wgpu::MapRangeError> {
        let pieces = || self.pieces.iter().filter(|piece| piece.stream == stream);
        let packed_bytes =
            |piece: &Piece| (piece.bytes.end - piece.bytes.start) as usize / piece.pitch * piece.row_bytes;
        let mut values = Vec::with_capacity(pieces().map(packed_bytes).sum::<usize>() / size_of::<Stored>());
        for Piece { buffer, bytes, row_bytes, pitch, .. } in pieces() {
            let mapped = self.buffers[*buffer].get_mapped_range(bytes.clone())?;
            let (run, stride) = if pitch == row_bytes { (mapped.len(), mapped.len()) } else { (*row_bytes, *pitch) };
            mapped.chunks(stride).for_each(|row| extend(&mut values, bytemuck::cast_slice(&row[..run])));
        }
        Ok(values)
    }

    /// Offers its buffers to later reads. Call it only if it has been read without an error.
    pub fn recycle(self) {
        // Nobody listens once the device has been replaced.
        self.buffers.into_iter().for_each(|buffer| _ = self.pool.send(buffer));
    }
}
