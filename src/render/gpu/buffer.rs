use bytemuck::Pod;

use super::{Binding, Gpu};

/// Enough for one element of any array, which a binding needs even when it is empty.
const MIN_BYTES: u64 = 256;

/// A storage buffer that grows by half or more when it is too small.
pub struct GpuBuffer {
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl GpuBuffer {
    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        Self::with_usage(gpu, label, wgpu::BufferUsages::STORAGE)
    }

    pub fn with_usage(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, MIN_BYTES, usage | wgpu::BufferUsages::COPY_SRC) }
    }

    pub fn raw(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn bound(&self) -> Binding<'_> {
        Binding::Buffer(&self.buffer)
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size()
    }

    /// Makes room. If it has to grow, the contents are lost, and the old buffer is returned.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: usize) -> Option<wgpu::Buffer> {
        let bytes = bytes as u64;
        (bytes > self.bytes()).then(|| {
            let size = (self.bytes() * 3 / 2).min(gpu.caps.binding_bytes).max(bytes).next_multiple_of(MIN_BYTES);
            let grown = gpu.buffer(self.label, size, self.buffer.usage());
            std::mem::replace(&mut self.buffer, grown)
        })
    }

    /// Makes room, and keeps the contents.
    pub fn grow(&mut self, gpu: &mut Gpu, bytes: usize) {
        if let Some(old) = self.reserve(gpu, bytes) {
            gpu.encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, old.size());
        }
    }

    /// Replaces the contents.
    pub fn upload<T: Pod>(&mut self, gpu: &mut Gpu, values: &[T]) {
        self.reserve(gpu, size_of_val(values));
        gpu.write(&self.buffer, 0, values);
    }
}
