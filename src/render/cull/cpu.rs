use std::ops::Range;

use glam::Affine3A;

use super::{
    CullView, DirectDraw,
    direct_draw::BUFFER_INSTANCES,
    triangles::{TriangleCuller, covers_no_center},
};
use crate::{
    asset::{MAX_LODS, Uses},
    render::{
        gpu::{Gpu, GpuBuffer},
        scene::{Batches, CellTree, Draw, DrawCommand, InstanceInfo, PAGE_SLOTS, Page, Scene},
        shading::{DepthKey, SensedInstance, StreamedInstance, SurfaceKey},
    },
};

/// When a see-through surface is drawn. Within a stage they go from back to front.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// A user's shader reads the scene, but hides what is behind it by depth. A surface as large as a lake sorts
    /// badly by its centre, and would cover the blended things above it.
    AfterOpaque,
    Usual,
    /// It has no depth test.
    OnTop,
}

impl Stage {
    fn of(surface: SurfaceKey) -> Self {
        match surface.depth {
            DepthKey { tests: false, .. } => Self::OnTop,
            DepthKey { writes: true, .. } if surface.uses(Uses::PIXEL_AT) => Self::AfterOpaque,
            _ => Self::Usual,
        }
    }
}

/// One blended section of one instance.
struct Blended {
    stage: Stage,
    depth: f32,
    page: usize,
    slot: u32,
    command: DrawCommand,
}

/// Culls whatever the GPU does not. Its lists keep their memory from pass to pass.
#[derive(Default)]
pub struct CpuCuller {
    /// In the order of drawing.
    pub solid: Vec<DirectDraw>,
    /// The blended ones that are left in any order.
    pub unordered: Vec<DirectDraw>,
    /// From back to front.
    pub blended: Vec<DirectDraw>,
    /// The visible instances' slots; on a device that streams them, the instances themselves.
    pub visible: Vec<GpuBuffer>,
    pub considered: u64,
    pub drawn: u64,
    /// Each with its page in the upper bits.
    pub slots: Vec<u32>,
    streamed: Vec<StreamedInstance>,
    /// For a sensor: one for each of `slots`, and where each tile's end.
    pub sensed: Vec<SensedInstance>,
    pub(super) tile_ends: Vec<usize>,
    /// Of each that passed: its list, its distance and its slot.
    pub(super) sort_keys: Vec<u128>,
    pub triangles: TriangleCuller,
    /// The lists and slots that passed in the layer at hand.
    pub(super) passed: Vec<(u32, u32)>,
    /// Each list's range of `slots`; all empty between layers.
    lists: Vec<Range<u32>>,
    filled_lists: Vec<u32>,
    /// Of those lists, if they are few.
    few_draws: Vec<Draw>,
    unsorted: Vec<Blended>,
}

impl CpuCuller {
    /// The first layer's unsorted draws are left to the GPU in the pages that `is_on_gpu` accepts.
    pub fn cull(&mut self, gpu: &mut Gpu, scene: &Scene, view: &CullView, is_on_gpu: impl Fn(usize) -> bool) {
        self.clear();
        self.list(scene, view, 0, is_on_gpu);
        self.stream(gpu, scene, view, false);
        self.upload(gpu);
    }

    /// Lists what each of these views draws as a tile of one pass, whichever processor culls otherwise.
    pub fn cull_each<'a>(&mut self, gpu: &mut Gpu, scene: &Scene, views: impl Iterator<Item = &'a CullView>) {
        self.clear();
        for (tile, view) in (0..).zip(views) {
            self.list(scene, view, tile, |_| false);
            self.stream(gpu, scene, view, false);
        }
        self.upload(gpu);
    }

    fn list(&mut self, scene: &Scene, view: &CullView, tile: u32, is_on_gpu: impl Fn(usize) -> bool) {
        let sorts_first_layer = view.sorts_all && scene.batches.has_order_independent();
        for (page_index, page) in scene.pages.iter().enumerate() {
            let lists_all = !is_on_gpu(page_index);
            for (cells, is_blended) in page.layers.iter().zip([false, true]) {
                self.passed.clear();
                if is_blended || lists_all {
                    self.test_cells(page, cells, &scene.batches, view);
                }
                self.test_partition(page, &scene.batches, view, |info| info.is_blended() == is_blended);
                self.drawn += self.passed.len() as u64;
                if view.drops_unseen {
                    self.passed.retain(|&(list, slot)| {
                        let rigid_box = scene.batches[list / MAX_LODS as u32 / 2].rigid_box;
                        !rigid_box
                            .is_some_and(|own| covers_no_center(own, &view.transform_of(page, slot as usize), view))
                    });
                }
                self.gather_solid(scene, (page_index, usize::from(is_blended)), view, tile);
                if !is_blended && sorts_first_layer {
                    if !lists_all {
                        // The GPU's culler counts these.
                        let considered = self.considered;
                        self.test_cells(page, cells, &scene.batches, view);
                        self.considered = considered;
                    }
                    self.gather_blended(page_index, page, &scene.batches, view);
                }
            }
            if !view.is_shadow {
                self.gather_blended(page_index, page, &scene.batches, view);
            } else if view.has_partial_casters {
                let is_wanted = |surface: SurfaceKey| surface.casts_partial_shadow() && surface.is_always_sorted();
                self.gather_unsorted(page_index, tile, &scene.batches, is_wanted);
            }
        }
        self.sort_blended(tile);
    }

    /// Lists what a pass of ids draws, whichever processor culls otherwise: all in view, or only these slots. An
    /// instance's id is one more than its index in the slots returned.
    pub fn list_for_ids(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        view: &CullView,
        only: Option<&[u32]>,
        has_see_through: bool,
    ) -> &[u32] {
        self.clear();
        for (index, page) in scene.pages.iter().enumerate() {
            self.passed.clear();
            match only {
                Some(slots) => {
                    let own = slots.iter().filter(|&&slot| slot as usize / PAGE_SLOTS == index);
                    own.map(|slot| slot % PAGE_SLOTS as u32)
                        .filter(|&slot| view.shows_partition_of(page, slot as usize))
                        .for_each(|slot| pass(&mut self.passed, page, &scene.batches, view, slot, false));
                }
                None => self.test_page(page, &scene.batches, view),
            }
            self.gather_unsorted(index, 0, &scene.batches, |surface| has_see_through || !surface.is_see_through());
        }
        if self.solid.iter().any(|draw| !draw.command.surface.depth.tests) {
            self.solid.sort_by_key(|draw| !draw.command.surface.depth.tests);
        }
        self.stream(gpu, scene, view, true);
        self.upload(gpu);
        &self.slots
    }

    pub(super) fn clear(&mut self) {
        [&mut self.solid, &mut self.unordered, &mut self.blended].into_iter().for_each(Vec::clear);
        self.slots.clear();
        self.streamed.clear();
        (self.considered, self.drawn) = (0, 0);
    }

    /// Copies the instances that have been listed since the last call, if the pass streams them.
    fn stream(&mut self, gpu: &Gpu, scene: &Scene, view: &CullView, has_ids: bool) {
        if gpu.caps.streams_instances || has_ids {
            let listed = self.slots.iter().zip(1..).skip(self.streamed.len());
            self.streamed.extend(listed.map(|(&slot, id)| {
                let (page, index) = (&scene.pages[slot as usize / PAGE_SLOTS], slot as usize % PAGE_SLOTS);
                let mut info = page.info(index).streamed(index);
                // `shaders/passes/ids.wgsl` reads the id in place of the tint's red and green.
                info[0] = if has_ids { id } else { info[0] };
                StreamedInstance { transform: view.transform_of(page, index), info }
            }));
        }
    }

    fn upload(&mut self, gpu: &mut Gpu) {
        if self.streamed.is_empty() {
            upload_visible(&mut self.visible, gpu, &self.slots);
        } else {
            upload_visible(&mut self.visible, gpu, &self.streamed);
        }
    }

    pub(super) fn test_page(&mut self, page: &Page, batches: &Batches, view: &CullView) {
        page.layers.iter().for_each(|cells| self.test_cells(page, cells, batches, view));
        self.test_partition(page, batches, view, |_| true);
    }

    fn test_partition(
        &mut self,
        page: &Page,
        batches: &Batches,
        view: &CullView,
        is_wanted: impl Fn(&InstanceInfo) -> bool,
    ) {
        for &slot in
            page.partitions.members(view.partition).iter().filter(|&&slot| is_wanted(&page.info(slot as usize)))
        {
            self.considered += 1;
            pass(&mut self.passed, page, batches, view, slot, false);
        }
    }

    fn test_cells(&mut self, page: &Page, cells: &CellTree, batches: &Batches, view: &CullView) {
        cells.visit(&view.world_frustum(), &mut |chunks, count, is_inside| {
            self.considered += count as u64;
            cells.members_of(chunks).for_each(|slot| pass(&mut self.passed, page, batches, view, slot, is_inside));
        });
    }

    /// Sorts what passed into its lists by counting, which keeps each list's order from near to far.
    fn gather_solid(&mut self, scene: &Scene, (page_index, layer): (usize, usize), view: &CullView, tile: u32) {
        let page = &scene.pages[page_index];
        if self.passed.is_empty() {
            return;
        }
        self.lists.resize(self.lists.len().max(page.bucket_counts.len() * MAX_LODS), 0..0);
        for &(list, _) in &self.passed {
            let range = &mut self.lists[list as usize];
            if range.end == 0 {
                self.filled_lists.push(list);
            }
            range.end += 1;
        }
        let mut end = self.slots.len() as u32;
        for &list in &self.filled_lists {
            end += std::mem::replace(&mut self.lists[list as usize], end..end).end;
        }
        self.slots.resize(end as usize, 0);
        for &(list, slot) in &self.passed {
            let range = &mut self.lists[list as usize];
            self.slots[range.end as usize] = (page_index * PAGE_SLOTS) as u32 + slot;
            range.end += 1;
        }
        // Sorting a draw costs about as much as skipping this many.
        const SKIPS_A_SORT: usize = 16;
        let draws = if self.filled_lists.len() * SKIPS_A_SORT < page.used_buckets || layer == 1 {
            self.few_draws.clear();
            self.few_draws.extend(self.filled_lists.iter().flat_map(|&list| Draw::of_list(list, &scene.batches)));
            self.few_draws.sort_unstable();
            &self.few_draws
        } else {
            page.draws(&scene.batches)
        };
        for &Draw { command, list } in draws.iter().filter(|draw| !self.lists[draw.list as usize].is_empty()) {
            let draw = DirectDraw { tile, page: page_index, command, instances: self.lists[list as usize].clone() };
            if !command.surface.is_see_through() {
                self.solid.push(draw);
            } else if !view.sorts_all {
                self.unordered.push(draw);
            }
        }
        self.filled_lists.drain(..).for_each(|list| self.lists[list as usize] = 0..0);
    }

    /// Lists these sections of what passed as solid, in no order of depth.
    fn gather_unsorted(&mut self, page: usize, tile: u32, batches: &Batches, is_wanted: impl Fn(SurfaceKey) -> bool) {
        self.passed.sort_unstable();
        for run in self.passed.chunk_by(|a, b| a.0 == b.0) {
            let (bucket, lod, first) =
                (run[0].0 / MAX_LODS as u32, run[0].0 as usize % MAX_LODS, self.slots.len() as u32);
            self.slots.extend(run.iter().map(|(_, slot)| (page * PAGE_SLOTS) as u32 + slot));
            let instances = first..self.slots.len() as u32;
            let commands =
                batches[bucket >> 1].commands(lod, bucket & 1 == 1).filter(|command| is_wanted(command.surface));
            self.solid.extend(commands.map(|command| DirectDraw { tile, page, command, instances: instances.clone() }));
        }
    }

    pub(super) fn gather_blended(&mut self, page_index: usize, page: &Page, batches: &Batches, view: &CullView) {
        for &(list, slot) in &self.passed {
            let info = &page.info(slot as usize);
            let (batch, transform) = (&batches[info.batch()], Affine3A::from(view.transform_of(page, slot as usize)));
            let sections = batch.commands(list as usize % MAX_LODS, info.is_mirrored()).zip(&batch.section_centers);
            for (command, &center) in sections.filter(|(command, _)| view.sorts(command.surface)) {
                // A pose can take a section anywhere, and only the whole mesh's bounds follow it.
                let center = if info.pose().is_some() {
                    view.sphere_of(page, slot as usize).center()
                } else {
                    transform.transform_point3a(center.into())
                };
                self.unsorted.push(Blended {
                    stage: Stage::of(command.surface),
                    depth: (center - view.frustum.eye).dot(view.forward),
                    page: page_index,
                    slot,
                    command,
                });
            }
        }
    }

    /// Neighbours in depth that share a command become one draw: instances are drawn in order.
    pub(super) fn sort_blended(&mut self, tile: u32) {
        let tie_break = |one: &Blended| (one.page, one.slot, one.command.first_index);
        self.unsorted.sort_unstable_by(|a, b| {
            a.stage.cmp(&b.stage).then(b.depth.total_cmp(&a.depth)).then_with(|| tie_break(a).cmp(&tie_break(b)))
        });
        for Blended { page, slot, command, .. } in self.unsorted.drain(..) {
            let at = self.slots.len() as u32;
            self.slots.push((page * PAGE_SLOTS) as u32 + slot);
            match self.blended.last_mut().filter(|last| (last.tile, last.page, last.command) == (tile, page, command)) {
                Some(last) => last.instances.end += 1,
                None => self.blended.push(DirectDraw { tile, page, command, instances: at..at + 1 }),
            }
        }
    }
}

pub(super) fn upload_visible<T: bytemuck::Pod>(buffers: &mut Vec<GpuBuffer>, gpu: &mut Gpu, values: &[T]) {
    for (index, values) in values.chunks(BUFFER_INSTANCES).enumerate() {
        if index == buffers.len() {
            buffers.push(GpuBuffer::with_usage(gpu, "visible instances", wgpu::BufferUsages::VERTEX));
        }
        buffers[index].upload(gpu, values);
    }
}

/// Adds an instance, with its list, if the view draws it.
#[inline(always)]
fn pass(passed: &mut Vec<(u32, u32)>, page: &Page, batches: &Batches, view: &CullView, slot: u32, is_inside: bool) {
    let info = &page.info(slot as usize);
    let batch = &batches[info.batch()];
    let (finest, coarsest) = info.lod_range(batch.lod_count);
    // Most need no bounds.
    let lod = if is_inside && finest == coarsest && info.is_drawn_at_any_distance() {
        view.shows(info).then_some(finest)
    } else {
        let sphere = view.sphere_of(page, slot as usize);
        let is_drawn = (is_inside || view.frustum.intersects(sphere)) && view.admits(info, sphere);
        is_drawn.then(|| view.lod(info, batch, sphere))
    };
    if let Some(lod) = lod {
        passed.push(((info.bucket() * MAX_LODS + lod) as u32, slot));
    }
}
