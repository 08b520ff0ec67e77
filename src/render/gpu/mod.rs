//! The device, and the frame that is being recorded for it. Only [`Submitter`] touches the queue.

mod array;
mod bind;
mod buffer;
mod pool;
mod queries;
mod readback;
mod staging;

pub(super) use array::GpuArray;
pub(super) use bind::{BindGroupCache, Binding, bind_group};
pub(super) use buffer::GpuBuffer;
use bytemuck::Pod;
use glam::UVec2;
pub(super) use pool::{Allocation, BufferPool};
use queries::Queries;
pub(super) use readback::Readback;
use staging::Staging;

use super::{
    device::Caps,
    pipelines::{Kernel, Pipelines},
};
use crate::command::GpuStats;

/// Workgroups in one row of a dispatch; a device need only allow 65,535. Twin of the one in `shaders/common/math.wgsl`.
const DISPATCH_ROW: u32 = 32_768;

/// Invocations in a one-dimensional kernel's workgroup.
pub(super) const WORKGROUP: u32 = 64;

/// All that recording needs. Uploads are copies in the same stream as the passes, so a buffer can be rewritten
/// between two passes of one frame.
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub caps: Caps,
    pub encoder: wgpu::CommandEncoder,
    pub pipelines: Pipelines,
    pub queries: Queries,
    staging: Staging,
}

impl Gpu {
    pub fn new(device: wgpu::Device, caps: Caps) -> Self {
        Self {
            encoder: frame_encoder(&device),
            pipelines: Pipelines::new(&device, &caps),
            queries: Queries::new(&device, &caps),
            staging: Staging::new(&device),
            device,
            caps,
        }
    }

    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        self.staging.write_buffer(&mut self.encoder, buffer, offset, bytemuck::cast_slice(values));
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
        self.staging.write_texture(&mut self.encoder, texture, level, texels, row, most)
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

    pub fn texture(&self, shape: TextureDesc<'_>) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(shape.label),
            size: wgpu::Extent3d { width: shape.size.x, height: shape.size.y, depth_or_array_layers: shape.layers },
            mip_level_count: shape.levels,
            sample_count: shape.samples,
            dimension: wgpu::TextureDimension::D2,
            format: shape.format,
            usage: shape.usage,
            view_formats: &[],
        })
    }

    /// Runs at least `groups` workgroups of a one-dimensional kernel.
    pub fn dispatch(&mut self, kernel: Kernel, cache: &mut BindGroupCache, bound: &[(u32, Binding<'_>)], groups: u32) {
        self.dispatch_grid(kernel, cache, bound, UVec2::new(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW)));
    }

    pub fn dispatch_grid(
        &mut self,
        kernel: Kernel,
        cache: &mut BindGroupCache,
        bound: &[(u32, Binding<'_>)],
        grid: UVec2,
    ) {
        let (pipeline, layout) = self.pipelines.kernel(kernel);
        let label = Some(kernel.entry_point());
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, cache.get(&self.device, layout, bound), &[]);
        pass.dispatch_workgroups(grid.x, grid.y, 1);
    }

    /// Starts a stretch of the frame that is timed under this name, if the frame is being measured.
    pub fn mark(&mut self, name: &'static str) {
        self.queries.mark(&mut self.encoder, name);
    }

    pub fn begin_frame(&mut self, frame: u64) {
        self.pipelines.begin_frame();
        self.queries.begin(&mut self.encoder, frame);
    }

    pub fn finish_frame(&mut self) -> wgpu::CommandBuffer {
        self.queries.end(&mut self.encoder);
        self.staging.finish(&self.encoder);
        std::mem::replace(&mut self.encoder, frame_encoder(&self.device)).finish()
    }

    pub fn latest_stats(&mut self) -> Option<GpuStats> {
        self.queries.latest()
    }
}

fn frame_encoder(device: &wgpu::Device) -> wgpu::CommandEncoder {
    device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") })
}

/// A two-dimensional texture to make.
#[derive(Clone, Copy)]
pub(super) struct TextureDesc<'a> {
    pub label: &'a str,
    pub size: UVec2,
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
    pub levels: u32,
    pub layers: u32,
    pub samples: u32,
}

impl<'a> TextureDesc<'a> {
    /// One that is uploaded, then sampled.
    pub fn sampled(label: &'a str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self { label, size, format, usage, levels: 1, layers: 1, samples: 1 }
    }

    /// One that is drawn to, then sampled.
    pub fn drawn(label: &'a str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self { usage, ..Self::sampled(label, size, format) }
    }
}

pub(super) fn default_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

pub(super) fn level_view(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() })
}

pub(super) fn size_of_view(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub(super) fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    let level_size = |level| texture.size().mip_level_size(level, texture.dimension());
    (0..texture.mip_level_count()).map(|level| texture.format().theoretical_memory_footprint(level_size(level))).sum()
}
