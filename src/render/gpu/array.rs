use std::ops::{Deref, Range};

use bytemuck::Pod;

use super::{Binding, Dispatch, Gpu, GpuBuffer, WORKGROUP};
use crate::render::pipelines::{Kernel, Shader, shader};

static SHADER: Shader = shader!("common/math", "compute/scatter");
pub static SCATTER: Kernel = Kernel(&SHADER, "scatter");

/// Recording a copy costs about as much as packing 30 elements, and a dispatch about as much as this many copies.
const MAX_COPIES: usize = 24;

/// An array on the CPU with its copy on the GPU. A flush costs what changed, whatever the array's length.
pub struct GpuArray<T> {
    values: Vec<T>,
    /// One bit for each value.
    dirty: Vec<u64>,
    /// The words of `dirty` that are not zero.
    dirty_words: Vec<u32>,
    buffer: GpuBuffer,
    scatter: Option<Scatter>,
}

struct Scatter {
    words: Vec<u32>,
    buffer: GpuBuffer,
    dispatch: Dispatch,
}

impl<T: Pod> GpuArray<T> {
    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        Self::in_buffer(GpuBuffer::new(gpu, label))
    }

    /// One of a fixed length, whose buffer can also be bound as uniforms.
    pub fn uniforms(gpu: &Gpu, label: &'static str, len: usize) -> Self {
        let mut array = Self::in_buffer(GpuBuffer::with_usage(
            gpu,
            label,
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM,
        ));
        array.buffer.reserve(gpu, len * size_of::<T>());
        array.grow(len);
        array
    }

    fn in_buffer(buffer: GpuBuffer) -> Self {
        Self { values: Vec::new(), dirty: Vec::new(), dirty_words: Vec::new(), buffer, scatter: None }
    }

    pub fn raw(&self) -> &wgpu::Buffer {
        self.buffer.raw()
    }

    pub fn bound(&self) -> Binding<'_> {
        self.buffer.bound()
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.buffer.bytes() + self.scatter.as_ref().map_or(0, |scatter| scatter.buffer.bytes())
    }

    /// Makes room on the CPU for this length.
    pub fn reserve(&mut self, len: usize) {
        self.values.reserve(len.saturating_sub(self.values.len()));
    }

    /// Lengthens it to at least `len`, with zeros, as a new buffer has.
    pub fn grow(&mut self, len: usize) {
        if len > self.values.len() {
            self.values.resize(len, T::zeroed());
            self.dirty.resize(len.div_ceil(64), 0);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T) {
        self.values[index] = value;
        self.mark(index / 64, 1 << (index % 64));
    }

    /// Edits these values, which is fastest where neighbours follow each other. `edit` is given each one's place in the list.
    /// Returns whether each was unchanged since the last flush.
    #[inline(always)]
    pub fn edit_each(&mut self, indices: &[u32], mut edit: impl FnMut(usize, &mut T)) -> bool {
        let own = &mut self.values[..];
        indices.iter().enumerate().for_each(|(place, &index)| edit(place, &mut own[index as usize]));
        let mut were_unchanged = true;
        for run in indices.chunk_by(|a, b| a / 64 == b / 64) {
            let (word, bits) = (run[0] as usize / 64, run.iter().fold(0u64, |bits, index| bits | 1 << (index % 64)));
            were_unchanged &= self.dirty[word] & bits == 0 && bits.count_ones() as usize == run.len();
            self.mark(word, bits);
        }
        were_unchanged
    }

    #[inline]
    pub fn range_mut(&mut self, range: Range<usize>) -> &mut [T] {
        let mut index = range.start;
        while index < range.end {
            let count = (64 - index % 64).min(range.end - index);
            self.mark(index / 64, (u64::MAX >> (64 - count)) << (index % 64));
            index += count;
        }
        &mut self.values[range]
    }

    #[inline(always)]
    fn mark(&mut self, word: usize, bits: u64) {
        let dirty = &mut self.dirty[word];
        if *dirty == 0 {
            self.dirty_words.push(word as u32);
        }
        *dirty |= bits;
    }

    /// Makes its buffer as long as it is, which a flush would do too.
    pub fn grow_buffer(&mut self, gpu: &mut Gpu) {
        self.buffer.grow(gpu, size_of_val(self.values.as_slice()));
    }

    /// Uploads the changes: a few runs by copies, a dense stretch in one copy, and the rest by a scattering kernel.
    /// Returns whether there were any.
    pub fn flush(&mut self, gpu: &mut Gpu) -> bool {
        self.grow_buffer(gpu);
        self.dirty_words.sort_unstable();
        let (Some(&first), Some(&last)) = (self.dirty_words.first(), self.dirty_words.last()) else { return false };
        let span = first as usize * 64..self.values.len().min(last as usize * 64 + 64);
        let changed: usize = self.dirty_words.iter().map(|&word| self.dirty[word as usize].count_ones() as usize).sum();
        if self.runs().nth(MAX_COPIES).is_none() {
            self.runs().for_each(|run| self.copy(gpu, run));
        } else if changed * 2 > span.len() || !gpu.caps.has_compute {
            self.copy(gpu, span);
        } else {
            self.scatter(gpu, changed);
        }
        self.dirty_words.drain(..).for_each(|word| self.dirty[word as usize] = 0);
        true
    }

    /// The indices that the next flush would upload.
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        self.runs().flatten()
    }

    /// The changed stretches, in the order of `dirty_words`.
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let pieces = self.dirty_words.iter().flat_map(|&word| {
            let mut bits = self.dirty[word as usize];
            std::iter::from_fn(move || {
                let start = (bits != 0).then(|| bits.trailing_zeros())?;
                let end = start + (bits >> start).trailing_ones();
                bits &= u64::MAX.unbounded_shl(end);
                Some(word as usize * 64 + start as usize..word as usize * 64 + end as usize)
            })
        });
        let mut pieces = pieces.peekable();
        std::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(next) = pieces.next_if(|next| next.start == run.end) {
                run.end = next.end;
            }
            Some(run)
        })
    }

    fn copy(&self, gpu: &mut Gpu, range: Range<usize>) {
        gpu.write(self.buffer.raw(), (range.start * size_of::<T>()) as u64, &self.values[range]);
    }

    fn scatter(&mut self, gpu: &mut Gpu, changed: usize) {
        let mut scatter = self.scatter.take().unwrap_or_else(|| Scatter {
            words: Vec::new(),
            buffer: GpuBuffer::new(gpu, "scattered changes"),
            dispatch: Dispatch::default(),
        });
        let words_each = (size_of::<T>() / 4) as u32;
        scatter.words.clear();
        scatter.words.extend([words_each, changed as u32]);
        for index in self.runs().flatten() {
            scatter.words.push(index as u32);
            scatter.words.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(&self.values[index])));
        }
        scatter.buffer.upload(gpu, &scatter.words);
        let bound = [(0, scatter.buffer.bound()), (1, self.buffer.bound())];
        scatter.dispatch.run(gpu, SCATTER, &bound, (changed as u32 * words_each).div_ceil(WORKGROUP));
        self.scatter = Some(scatter);
    }
}

impl<T> Deref for GpuArray<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.values
    }
}
