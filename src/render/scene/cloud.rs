//! A point cloud, and the pages of it that are on the GPU. A page is uploaded when a view first draws it.

use std::sync::Arc;

use crate::{
    asset::{PointLeaf, PointStyle, Points},
    command::PAGE_POINTS,
    render::gpu::{Gpu, GpuBuffer},
};

/// A point's position, and then its colour or its field's value. Twin of `points` in `shaders/points/draw.wgsl`.
type GpuPoint = [u32; 4];
const PAGE_BYTES: usize = PAGE_POINTS as usize * size_of::<GpuPoint>();
/// Pages that no view wants any more stay until the buffer would pass this many, or twice what one view has wanted.
const LEAST_CAPACITY: usize = 4096;

pub struct Leaf {
    pub points: Arc<Points>,
    /// How many the cloud had before those.
    pub first_number: u32,
    /// Among their leaves.
    pub index: u32,
    /// Where its first so many pages are in the buffer.
    pub pages: Vec<u32>,
    /// How many of its points the view that is being drawn wants.
    pub wanted: u32,
}

impl Leaf {
    pub fn data(&self) -> &PointLeaf {
        &self.points.parts.leaves[self.index as usize]
    }

    pub fn wanted_pages(&self) -> usize {
        self.wanted.div_ceil(PAGE_POINTS) as usize
    }

    fn pack_page(&self, page: usize, field: Option<&str>, out: &mut Vec<GpuPoint>) {
        let (points, leaf, range) = (&*self.points, self.index as usize, &self.data().points);
        let field = field.map(|name| points.fields().position(|(own, _)| own == name));
        let start = range.start as usize + page * PAGE_POINTS as usize;
        // The last point fills the rest of the last page.
        out.extend((start..start + PAGE_POINTS as usize).map(|point| point.min(range.end as usize - 1)).map(|point| {
            let [x, y, z] = points.position(leaf, point).to_array().map(f32::to_bits);
            let shown = match field {
                Some(field) => field.map_or(f32::NAN, |field| points.value(field, leaf, point)).to_bits(),
                None => {
                    points.parts.colors.get(point).map_or(u32::MAX, |&[r, g, b]| u32::from_le_bytes([r, g, b, 255]))
                }
            };
            [x, y, z, shown]
        }));
    }
}

pub struct Cloud {
    pub style: PointStyle,
    pub(super) chunks: Vec<Arc<Points>>,
    pub(super) count: u32,
    pub leaves: Vec<Leaf>,
    pub buffer: GpuBuffer,
    free_pages: Vec<u32>,
    /// The pages in use, with the free ones among them.
    page_count: usize,
    capacity: usize,
}

impl Cloud {
    /// The most pages that one cloud can have on the GPU.
    pub fn most_pages(gpu: &Gpu) -> usize {
        gpu.caps.binding_bytes.min(256 << 20) as usize / PAGE_BYTES
    }

    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            style: PointStyle::default(),
            chunks: Vec::new(),
            count: 0,
            leaves: Vec::new(),
            buffer: GpuBuffer::new(gpu, "points"),
            free_pages: Vec::new(),
            page_count: 0,
            capacity: LEAST_CAPACITY,
        }
    }

    pub(super) fn append(&mut self, points: &Arc<Points>) {
        let leaf =
            |index| Leaf { points: points.clone(), first_number: self.count, index, pages: Vec::new(), wanted: 0 };
        self.leaves.extend((0..points.parts.leaves.len() as u32).map(leaf));
        self.chunks.push(points.clone());
        self.count += points.len() as u32;
    }

    pub(super) fn set_style(&mut self, style: &PointStyle) {
        if field_of(style) != field_of(&self.style) {
            self.leaves.iter_mut().for_each(|leaf| self.free_pages.append(&mut leaf.pages));
        }
        self.style = style.clone();
    }

    /// Uploads what the leaves want and lack. They must not want more than [`Self::most_pages`].
    pub fn upload_wanted(&mut self, gpu: &mut Gpu) {
        let lacking: usize = self.leaves.iter().map(|leaf| leaf.wanted_pages().saturating_sub(leaf.pages.len())).sum();
        if lacking == 0 {
            return;
        }
        let wanted: usize = self.leaves.iter().map(Leaf::wanted_pages).sum();
        self.capacity = self.capacity.max(2 * wanted).min(Self::most_pages(gpu));
        if self.page_count + lacking.saturating_sub(self.free_pages.len()) > self.capacity {
            for leaf in &mut self.leaves {
                self.free_pages.extend(leaf.pages.drain(leaf.wanted_pages().min(leaf.pages.len())..));
            }
        }
        let end = self.page_count + lacking.saturating_sub(self.free_pages.len());
        self.free_pages.extend(self.page_count as u32..end as u32);
        self.page_count = end;
        self.buffer.grow(gpu, end * PAGE_BYTES);

        // Pages that follow each other in the buffer are one copy.
        self.free_pages.sort_unstable_by_key(|&page| std::cmp::Reverse(page));
        let (mut run, mut first) = (Vec::new(), 0);
        let mut flush = |run: &mut Vec<GpuPoint>, first: u32| {
            gpu.write(self.buffer.raw(), u64::from(first) * PAGE_BYTES as u64, run);
            run.clear();
        };
        for leaf in &mut self.leaves {
            for index in leaf.pages.len()..leaf.wanted_pages() {
                let page = self.free_pages.pop().expect("there is one for each that is lacking");
                if page != first + run.len() as u32 / PAGE_POINTS || run.len() >= 1 << 16 {
                    flush(&mut run, std::mem::replace(&mut first, page));
                }
                leaf.pack_page(index, field_of(&self.style), &mut run);
                leaf.pages.push(page);
            }
        }
        flush(&mut run, first);
    }
}

fn field_of(style: &PointStyle) -> Option<&str> {
    style.field.as_ref().map(|(name, _)| &**name)
}
