use super::Gpu;
use crate::command::Image;

/// A picture on its way from an RGBA8 texture to memory.
pub(in crate::render) struct Readback {
    /// Bands of rows, since the whole picture may be past the limit of one buffer.
    bands: Vec<wgpu::Buffer>,
    width: u32,
    height: u32,
    pitch: u32,
}

impl Readback {
    pub fn record(gpu: &mut Gpu, texture: &wgpu::Texture) -> Self {
        let (width, height) = (texture.width(), texture.height());
        let pitch = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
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
            gpu.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
            buffer
        });
        Self { bands: bands.collect(), width, height, pitch }
    }

    /// The device must have finished the frame.
    pub fn into_image(self) -> Result<Image, wgpu::MapRangeError> {
        let row_bytes = self.width as usize * 4;
        let mut rgba = Vec::with_capacity(row_bytes * self.height as usize);
        for band in &self.bands {
            band.get_mapped_range(..)?.chunks(self.pitch as usize).for_each(|row| rgba.extend(&row[..row_bytes]));
        }
        Ok(Image { width: self.width, height: self.height, rgba })
    }
}
