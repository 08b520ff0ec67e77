use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::Gpu;

/// A picture on its way from a texture to memory. Any thread can take it in.
pub struct Readback {
    /// Bands of rows, since the whole picture may be past the limit of one buffer.
    bands: Vec<wgpu::Buffer>,
    arrived: Arc<AtomicUsize>,
    row_bytes: u32,
    pitch: u32,
}

impl Readback {
    pub fn record(gpu: &mut Gpu, texture: &wgpu::Texture) -> Self {
        let (row_bytes, height) =
            (texture.width() * texture.format().block_copy_size(None).unwrap_or(4), texture.height());
        let (pitch, arrived) =
            (row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT), Arc::<AtomicUsize>::default());
        let band_rows = (gpu.caps.buffer_bytes / u64::from(pitch)).min(height.into()) as u32;
        let bands = (0..height).step_by(band_rows as usize).map(|y| {
            let rows = band_rows.min(height - y);
            let buffer = gpu.buffer("read-back", u64::from(pitch) * u64::from(rows), wgpu::BufferUsages::MAP_READ);
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
            gpu.encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { height: rows, ..texture.size() },
            );
            let arrived = arrived.clone();
            gpu.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
                _ = arrived.fetch_add(1, Ordering::Release)
            });
            buffer
        });
        Self { bands: bands.collect(), arrived, row_bytes, pitch }
    }

    pub fn has_arrived(&self) -> bool {
        self.arrived.load(Ordering::Acquire) == self.bands.len()
    }

    /// Its rows, tightly packed.
    pub fn texels<T: bytemuck::Pod>(&self) -> Result<Vec<T>, wgpu::MapRangeError> {
        let mut texels =
            Vec::with_capacity(self.bands.iter().map(|band| band.size() as usize).sum::<usize>() / size_of::<T>());
        for band in &self.bands {
            for row in band.get_mapped_range(..)?.chunks(self.pitch as usize) {
                texels.extend_from_slice(bytemuck::cast_slice(&row[..self.row_bytes as usize]));
            }
        }
        Ok(texels)
    }
}
