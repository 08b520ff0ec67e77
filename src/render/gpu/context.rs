use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec2;

use super::{
    FrameEncoder, Target, TextureDesc, queries::Queries, readback_pool::ReadbackPool, staging::Staging,
    target_pool::TargetPool,
};
use crate::{
    command::GpuStats,
    render::{
        device::{Caps, Commands, Connection, Fault, Submitter},
        pipelines::Pipelines,
    },
};

/// A frame's uploads are submitted whenever this much is staged, and the device may be this many such parts behind.
const PART_BYTES: usize = 2 << 20;
const QUEUED_PARTS: usize = 32;

/// The device, and the frame that is being recorded. Uploads are copies in the same stream as the passes, so a buffer can be rewritten
/// between two passes of one frame.
pub struct Gpu {
    pub device: wgpu::Device,
    pub caps: Caps,
    pub encoder: FrameEncoder,
    pub pipelines: Pipelines,
    pub queries: Queries,
    pub targets: TargetPool,
    /// The number of the frame that is being recorded.
    pub frame: u64,
    /// What went wrong in submitting a part of this frame early.
    pub early_fault: Option<Fault>,
    /// `None` on a lent device.
    early_submitter: Option<Submitter>,
    staging: Staging,
    pub(super) readback_pool: ReadbackPool,
}

impl Gpu {
    pub fn new(connection: &Connection) -> Self {
        let (device, caps) = (connection.device.clone(), connection.caps);
        Self {
            early_fault: None,
            early_submitter: connection.origin.is_some().then(|| Submitter::new(connection)),
            encoder: FrameEncoder::new(&device),
            pipelines: Pipelines::new(connection),
            queries: Queries::new(&device, &caps),
            targets: TargetPool::default(),
            frame: 0,
            staging: Staging::new(&device),
            readback_pool: ReadbackPool::new(),
            device,
            caps,
        }
    }

    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        let bytes: &[[u8; 1]] = bytemuck::cast_slice(values);
        self.write_with(buffer, offset, bytes.len(), |range, mut out| out.copy_from_slice(&bytes[range]));
    }

    /// The same for `count` elements of `N` bytes that are made on the way, with no copy in between.
    pub fn write_with<const N: usize>(
        &mut self,
        buffer: &wgpu::Buffer,
        offset: u64,
        count: usize,
        mut fill: impl FnMut(std::ops::Range<usize>, wgpu::WriteOnly<'_, [[u8; N]]>),
    ) {
        for first in (0..count).step_by(PART_BYTES / N) {
            let elements = first..count.min(first + PART_BYTES / N);
            self.staging.write_buffer(&mut self.encoder, buffer, offset, elements, &mut fill);
            self.submit_large_upload();
        }
    }

    /// Has the device take a large upload in parts, so that the same staging memory serves again and again.
    fn submit_large_upload(&mut self) {
        let Some(submitter) = self.early_submitter.as_mut().filter(|_| self.staging.filled_bytes() >= PART_BYTES)
        else {
            return;
        };
        self.staging.hand_over(&self.encoder);
        let commands = self.encoder.finish();
        if let Err(fault) = submitter.submit(self.frame, commands).and_then(|()| submitter.wait(QUEUED_PARTS)) {
            self.early_fault.get_or_insert(fault);
        }
    }

    /// Fills a whole mip level from tightly packed rows.
    pub fn write_texture(&mut self, texture: &wgpu::Texture, level: u32, texels: &[u8]) {
        self.write_rows(texture, level, texels, 0, u64::MAX);
    }

    /// The same from a row on, up to about this many bytes. Returns the row to go on with, if any is left.
    pub fn write_rows(
        &mut self,
        texture: &wgpu::Texture,
        level: u32,
        texels: &[u8],
        row: u32,
        most: u64,
    ) -> Option<u32> {
        let size = texture.size().mip_level_size(level, texture.dimension()).physical_size(texture.format());
        let block = texture.format().block_dimensions().1;
        let rows = size.height / block;
        let row_bytes = texels.len() / rows as usize;
        let end = row + (most / row_bytes as u64).clamp(1, (rows - row).into()) as u32;
        let (origin, size) = (UVec2::new(0, row * block), UVec2::new(size.width, (end - row) * block));
        self.write_region(texture, level, origin, size, &texels[row as usize * row_bytes..end as usize * row_bytes]);
        (end < rows).then_some(end)
    }

    /// Fills a rectangle of a mip level from tightly packed rows.
    pub fn write_region(&mut self, texture: &wgpu::Texture, level: u32, origin: UVec2, size: UVec2, texels: &[u8]) {
        let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 };
        let to = wgpu::TexelCopyTextureInfo { mip_level: level, origin, ..texture.as_image_copy() };
        self.staging.write_texture(&mut self.encoder, to, size, texels);
        self.submit_large_upload();
    }

    /// Bytes uploaded in this frame so far.
    pub fn uploaded(&self) -> u64 {
        self.staging.uploaded()
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn uniform<T>(&self, label: &str) -> wgpu::Buffer {
        self.buffer(label, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM)
    }

    pub fn texture(&self, desc: TextureDesc) -> wgpu::Texture {
        desc.create(&self.device)
    }

    /// A pooled texture of this description that is not one of `taken`.
    pub fn target(&mut self, desc: TextureDesc, taken: &[Arc<Target>]) -> Arc<Target> {
        self.targets.acquire(&self.device, desc, taken)
    }

    /// A storage buffer of this size that all views share. Its contents last only until another view is drawn.
    pub fn scratch_buffer(&mut self, label: &str, size: u64) -> Arc<wgpu::Buffer> {
        self.targets.buffer(size).unwrap_or_else(|| {
            let buffer = Arc::new(self.buffer(label, size, wgpu::BufferUsages::STORAGE));
            self.targets.add_buffer(&buffer);
            buffer
        })
    }

    /// Starts a GPU timing scope of this name, if the frame is being measured.
    pub fn mark(&mut self, name: &'static str) {
        self.queries.mark(&mut self.encoder, name);
    }

    pub fn begin_frame(&mut self, frame: u64) {
        (self.pipelines.awaited, self.pipelines.deferred) = (0, 0);
        self.frame = frame;
        self.readback_pool.begin_frame(frame);
        self.queries.begin(&mut self.encoder, frame);
    }

    pub fn finish_frame(&mut self) -> Commands {
        self.queries.end(&mut self.encoder);
        self.staging.finish(&self.encoder);
        self.encoder.finish()
    }

    pub fn latest_stats(&mut self) -> Option<GpuStats> {
        self.queries.latest()
    }
}
