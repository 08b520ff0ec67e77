use std::ops::Range;

use bytemuck::Pod;
use slab::Slab;

use super::{Binding, Gpu, RangeAllocator, bind_group};
use crate::{command::SceneError, render::device::try_allocate};

/// The first page holds this many elements, and each later one as many as all before it. A small scene then takes
/// little memory, a large one few pages, and nothing is ever copied.
const FIRST_PAGE: u64 = 1 << 14;

/// A range of elements in one page.
#[derive(Clone)]
pub struct Allocation {
    pub page: u16,
    pub range: Range<u32>,
}

pub struct PoolPage {
    /// One for each stream.
    pub buffers: Vec<wgpu::Buffer>,
    /// If the pool is read as a storage buffer.
    pub bindings: Option<wgpu::BindGroup>,
    free: RangeAllocator,
}

/// Large buffers that many meshes share. An element has one part in each of a page's streams.
pub struct BufferPool {
    what: &'static str,
    strides: &'static [u64],
    usage: wgpu::BufferUsages,
    /// If the pool is read as a storage buffer.
    layout: Option<wgpu::BindGroupLayout>,
    pages: Slab<PoolPage>,
}

impl BufferPool {
    pub fn new(what: &'static str, strides: &'static [u64], usage: wgpu::BufferUsages) -> Self {
        Self { what, strides, usage, layout: None, pages: Slab::new() }
    }

    /// A pool of one stream that shaders read through a bind group of this layout.
    pub fn storage(what: &'static str, stride: &'static [u64; 1], layout: &wgpu::BindGroupLayout) -> Self {
        Self { layout: Some(layout.clone()), ..Self::new(what, stride, wgpu::BufferUsages::STORAGE) }
    }

    pub fn page(&self, page: u16) -> &PoolPage {
        &self.pages[page.into()]
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().flat_map(|(_, page)| &page.buffers).map(wgpu::Buffer::size).sum()
    }

    pub fn allocate(&mut self, gpu: &Gpu, count: usize) -> Result<Allocation, SceneError> {
        let (stride, limit) = self.stride_and_limit(gpu);
        let bytes = count as u64 * stride;
        if bytes > limit {
            return Err(SceneError::BufferLimit { what: self.what, bytes, limit });
        }
        let mut pages = self.pages.iter_mut();
        if let Some((page, range)) = pages.find_map(|(key, page)| Some((key, page.free.allocate(count as u32)?))) {
            return Ok(Allocation { page: page as u16, range });
        }
        let mut page = self.new_page(gpu, count as u64)?;
        let range = page.free.allocate(count as u32).expect("the page was made to fit");
        Ok(Allocation { page: self.pages.insert(page) as u16, range })
    }

    /// The buffer that holds one stream of an allocation, and the offset in it.
    pub fn locate(&self, allocation: &Allocation, stream: usize) -> (&wgpu::Buffer, u64) {
        (&self.page(allocation.page).buffers[stream], u64::from(allocation.range.start) * self.strides[stream])
    }

    /// Fills an allocation's first stream.
    pub fn write<T: Pod>(&self, gpu: &mut Gpu, allocation: &Allocation, values: &[T]) {
        let (buffer, offset) = self.locate(allocation, 0);
        gpu.write(buffer, offset, values);
    }

    /// The range can be reused at once: what overwrites it is recorded after all that read it.
    pub fn free(&mut self, allocation: Allocation) {
        let free = &mut self.pages[allocation.page.into()].free;
        free.free(allocation.range);
        if free.is_empty() {
            self.pages.remove(allocation.page.into());
        }
    }

    fn stride_and_limit(&self, gpu: &Gpu) -> (u64, u64) {
        let is_bound = self.usage.contains(wgpu::BufferUsages::STORAGE);
        (
            self.strides.iter().copied().max().unwrap_or(1),
            if is_bound { gpu.caps.binding_bytes } else { gpu.caps.buffer_bytes },
        )
    }

    fn new_page(&self, gpu: &Gpu, count: u64) -> Result<PoolPage, SceneError> {
        // Past this, doubling wastes more than a few more pages cost.
        const MAX_PAGE_BYTES: u64 = 64 << 20;
        let (stride, limit) = self.stride_and_limit(gpu);
        let held = self.bytes() / self.strides.iter().sum::<u64>();
        let room = held.max(FIRST_PAGE).min(limit.min(MAX_PAGE_BYTES) / stride).max(count);
        let buffers: Vec<_> = try_allocate(&gpu.device, "a mesh", || {
            self.strides.iter().map(|stride| gpu.buffer(self.what, room * stride, self.usage)).collect()
        })?;
        let bindings =
            self.layout.as_ref().map(|layout| bind_group(&gpu.device, layout, &[(0, Binding::Buffer(&buffers[0]))]));
        Ok(PoolPage { buffers, bindings, free: RangeAllocator::new(0..room as u32) })
    }
}
