use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::CullView;
use crate::{
    asset::{MAX_LODS, Sphere},
    render::{
        geometry::Origin,
        gpu::{Binding, Dispatch, Gpu, GpuBuffer, WORKGROUP},
        pipelines::{Kernel, Shader, shader},
        scene::{Batches, Draw, DrawCommand, PAGE_SLOTS, Page, Scene},
    },
};

static SHADER: Shader = shader!("common/math", "common/origin", "common/instance", "compute/cull");

/// The kernels that every pass culls with: one tests instances, and one writes the indirect draws' counts.
pub static CULL_KERNELS: [Kernel; 2] = [Kernel(&SHADER, "cull_instances"), Kernel(&SHADER, "fill_draws")];

/// Twins of `HISTORY_WORDS` and `FIRST_OF_LIST` in `shaders/compute/cull.wgsl`.
const HISTORY_BYTES: usize = PAGE_SLOTS / 8;
const FIRST_OF_LIST: u32 = 1 << 31;
/// A page with up to this many buckets has all its draws recorded, whatever is in view.
const FEW_BUCKETS: usize = 256;
/// Recording a draw call takes longer than culling this many instances on the CPU.
const INSTANCES_A_CALL: usize = 8;

/// Twin of `Cull` in `shaders/compute/cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CullUniform {
    clip_from_relative: Mat4,
    planes: [Vec4; 6],
    eye: Vec3,
    lod_scale: f32,
    viewport: Vec2,
    perspective: f32,
    required_bits: u32,
    chunk_count: u32,
    block_count: u32,
    is_early: u32,
    is_tallied: u32,
    layers: u32,
    margin: f32,
    first_chunk: u32,
    draw_count: u32,
    origin: Origin,
}

/// Twin of `Bucket` in `shaders/compute/cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuBucket {
    sphere: Sphere,
    lod_sizes: [Vec4; 2],
    first: u32,
    capacity: u32,
    coarsest: u32,
    padding: u32,
}

/// Which of the instances in view a dispatch lists.
pub enum Phase<'a> {
    All,
    /// Those that were not occluded last frame.
    Early(&'a mut OcclusionHistory),
    /// Those that the early phase left out, unless this pyramid of its depth hides them.
    Late(&'a mut OcclusionHistory, &'a wgpu::TextureView),
}

/// One page's visibility bits, list lengths and chunks in view, with the dispatches that bind them.
struct CullState {
    buffer: GpuBuffer,
    cull: Dispatch,
    cull_late: Dispatch,
    fill_draws: Dispatch,
}

impl CullState {
    fn new(gpu: &Gpu) -> Self {
        let [cull, cull_late, fill_draws] = Default::default();
        Self { buffer: GpuBuffer::new(gpu, "cull state"), cull, cull_late, fill_draws }
    }
}

/// Which instances one view found unoccluded in its last frame, for each page.
#[derive(Default)]
pub struct OcclusionHistory(Vec<CullState>);

/// Culls one page's solid instances by compute, into indirect draws that are kept between frames.
pub struct GpuCuller {
    /// Every list of visible slots. Each has room for all of its bucket, since all may choose one level of detail.
    pub visible: GpuBuffer,
    /// One for each of the page's draws. Then the same again, but with each block's empty ones left out, and then how many
    /// each block has left.
    indirect: GpuBuffer,
    /// How many instances are in the cells that the last view reached. With none, the draws are stale.
    pub considered: u64,
    /// Where each block of draws starts, and where the last ends. A block shares all its state, and is one workgroup.
    blocks: Vec<u32>,
    /// If most draws are surely empty: whether each bucket has an instance in view. Otherwise it is empty.
    buckets_in_view: Vec<bool>,
    buckets: Vec<GpuBucket>,
    chunks: Vec<u32>,
    uniform: wgpu::Buffer,
    /// For passes without occlusion culling.
    state: CullState,
    bucket_buffer: GpuBuffer,
    list_buffer: GpuBuffer,
    /// The page's versions that the draws were last laid out for.
    versions: [u64; 3],
    /// What the draws hold the result for, with the page's version, and [`Self::considered`].
    culled: Option<(CullView, u64, u64)>,
}

impl GpuCuller {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            visible: GpuBuffer::with_usage(gpu, "visible slots", BufferUsages::STORAGE | BufferUsages::VERTEX),
            indirect: GpuBuffer::with_usage(gpu, "indirect draws", BufferUsages::STORAGE | BufferUsages::INDIRECT),
            considered: 0,
            blocks: Vec::new(),
            buckets_in_view: Vec::new(),
            buckets: Vec::new(),
            chunks: Vec::new(),
            uniform: gpu.uniform::<CullUniform>("cull"),
            state: CullState::new(gpu),
            bucket_buffer: GpuBuffer::new(gpu, "buckets"),
            list_buffer: GpuBuffer::new(gpu, "lists of draws"),
            versions: [0; 3],
            culled: None,
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        [&self.visible, &self.indirect, &self.state.buffer, &self.bucket_buffer, &self.list_buffer]
            .map(GpuBuffer::bytes)
            .iter()
            .sum()
    }

    /// Lays the draws out anew if the page has changed them, or has outgrown a list.
    fn update(&mut self, gpu: &mut Gpu, page: &Page, batches: &Batches) {
        let [draws, growth, bounds] =
            std::mem::replace(&mut self.versions, [page.draws_version, page.growth_version, page.bounds_version]);
        if draws != page.draws_version || (growth != page.growth_version && !self.has_room_for(&page.bucket_counts)) {
            self.lay_out(gpu, batches, &page.bucket_counts, page.draws(batches));
        } else if bounds != page.bounds_version {
            for ((index, bucket), _) in
                (0..).zip(&mut self.buckets).zip(&page.bucket_counts).filter(|(_, count)| **count > 0)
            {
                bucket.sphere = batches[index >> 1].sphere;
            }
            self.bucket_buffer.upload(gpu, &self.buckets);
        }
    }

    fn has_room_for(&self, bucket_counts: &[u32]) -> bool {
        bucket_counts.len() == self.buckets.len()
            && bucket_counts.iter().zip(&self.buckets).all(|(&count, bucket)| count <= bucket.capacity)
    }

    /// Where a list starts in [`Self::visible`].
    pub fn list_start(&self, list: u32) -> u32 {
        let bucket = &self.buckets[list as usize / MAX_LODS];
        bucket.first + bucket.capacity * (list % MAX_LODS as u32)
    }

    /// Gives each list its capacity, and writes all of each draw but its count.
    fn lay_out(&mut self, gpu: &mut Gpu, batches: &Batches, bucket_counts: &[u32], draws: &[Draw]) {
        let mut end = 0;
        self.buckets.clear();
        self.buckets.extend((0..).zip(bucket_counts).map(|(bucket, &count)| {
            if count == 0 {
                return GpuBucket::zeroed();
            }
            let (batch, first, capacity) = (&batches[bucket >> 1], end, count.next_power_of_two());
            end += capacity * u32::from(batch.lod_count);
            GpuBucket {
                sphere: batch.sphere,
                lod_sizes: batch.lod_sizes,
                first,
                capacity,
                coarsest: u32::from(batch.lod_count) - 1,
                padding: 0,
            }
        }));
        self.visible.reserve(gpu, end as usize * 4);
        self.bucket_buffer.upload(gpu, &self.buckets);

        let mut is_listed = vec![false; self.buckets.len() * MAX_LODS];
        let (arguments, mut lists): (Vec<_>, Vec<_>) = draws
            .iter()
            .map(|&Draw { command, list }| {
                let arguments = DrawIndexedIndirectArgs {
                    index_count: command.index_count,
                    first_index: command.first_index,
                    first_instance: if gpu.caps.has_first_instance { self.list_start(list) } else { 0 },
                    ..Default::default()
                };
                (
                    arguments,
                    if std::mem::replace(&mut is_listed[list as usize], true) { list } else { list | FIRST_OF_LIST },
                )
            })
            .unzip();
        let state = |&Draw { command, .. }: &Draw| DrawCommand { first_index: 0, index_count: 0, lod: 0, ..command };
        let blocks = draws.chunk_by(|a, b| state(a) == state(b)).flat_map(|run| run.chunks(WORKGROUP as usize));
        self.blocks = vec![0];
        blocks.for_each(|block| self.blocks.push(self.blocks[self.blocks.len() - 1] + block.len() as u32));
        lists.extend(&self.blocks);
        self.indirect.reserve(gpu, 2 * size_of_val(arguments.as_slice()) + 4 * self.blocks.len());
        self.indirect.upload(gpu, &arguments);
        self.list_buffer.upload(gpu, &lists);
    }

    /// Whether most of a page's draws are surely empty, so that finding which costs less than recording them all.
    fn is_sparse(&self, gpu: &Gpu, page: &Page, materials: usize) -> bool {
        let calls = if gpu.caps.has_first_instance { materials.min(page.used_buckets) } else { page.used_buckets };
        page.used_buckets > FEW_BUCKETS && (self.considered as usize) < calls * INSTANCES_A_CALL + page.used_buckets / 2
    }

    /// Records the culling of a scene's page, or leaves it to the CPU: [`Self::considered`] is then 0. The late phase reuses
    /// the early one's cells. `materials` is how many the renderer holds.
    pub fn cull(
        &mut self,
        gpu: &mut Gpu,
        (scene, page_index): (&Scene, usize),
        materials: usize,
        view: &CullView,
        phase: &mut Phase<'_>,
    ) {
        let (page, is_tallied) = (&scene.pages[page_index], gpu.queries.is_on() && view.is_tallied);
        let (key, is_whole) = (CullView { is_tallied: false, ..*view }, matches!(phase, Phase::All));
        let kept = self.culled.take().filter(|&(own, version, _)| is_whole && own == key && version == page.version);
        if let Some((.., considered)) = kept.filter(|_| !is_tallied) {
            (self.culled, self.considered) = (kept, considered);
            return;
        }
        if !matches!(phase, Phase::Late(..)) {
            self.chunks.clear();
            self.buckets_in_view.clear();
            self.considered = 0;
            page.layers[0].visit(&view.world_frustum(), &mut |chunks, count, _| {
                self.chunks.extend_from_slice(chunks);
                self.considered += count as u64;
            });
            match self.is_sparse(gpu, page, materials) {
                true if is_whole => self.considered = 0,
                true => self.find_buckets(page, view),
                false => {}
            }
        }
        if self.considered > 0 {
            self.update(gpu, page, &scene.batches);
            self.dispatch(gpu, (scene, page_index), &CullView { is_tallied, ..*view }, phase);
            self.culled = is_whole.then_some((key, page.version, self.considered));
        }
    }

    fn find_buckets(&mut self, page: &Page, view: &CullView) {
        self.buckets_in_view.resize(page.bucket_counts.len(), false);
        for slot in page.layers[0].members_of(&self.chunks).filter(|&slot| view.sees(page, slot as usize)) {
            self.buckets_in_view[page.info(slot as usize).bucket()] = true;
        }
    }

    /// Whether a list may have an instance.
    #[inline]
    pub fn may_fill(&self, list: u32) -> bool {
        self.buckets_in_view.get(list as usize / MAX_LODS).is_none_or(|&is_in_view| is_in_view)
    }

    /// Records a range of the page's draws, which share their state. With `has_draw_count`, the GPU skips the empty ones.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, draws: Range<u32>, has_draw_count: bool) {
        /// With fewer draws to a block, a call for each block costs more than the empty ones would.
        const FEWEST_IN_BLOCK: usize = 4;
        let (buffer, offset_of) =
            (self.indirect.raw(), |draw: u32| u64::from(draw) * size_of::<DrawIndexedIndirectArgs>() as u64);
        let blocks = (has_draw_count && draws.len() >= FEWEST_IN_BLOCK)
            .then(|| Some(self.blocks.binary_search(&draws.start).ok()?..self.blocks.binary_search(&draws.end).ok()?));
        let Some(blocks) = blocks.flatten().filter(|blocks| blocks.len() * FEWEST_IN_BLOCK <= draws.len()) else {
            return pass.multi_draw_indexed_indirect(buffer, offset_of(draws.start), draws.len() as u32);
        };
        let all = self.blocks[self.blocks.len() - 1];
        for block in blocks {
            let (first, count_at) = (self.blocks[block], offset_of(2 * all) + 4 * block as u64);
            pass.multi_draw_indexed_indirect_count(
                buffer,
                offset_of(all + first),
                buffer,
                count_at,
                self.blocks[block + 1] - first,
            );
        }
    }

    fn dispatch(
        &mut self,
        gpu: &mut Gpu,
        (scene, page_index): (&Scene, usize),
        view: &CullView,
        phase: &mut Phase<'_>,
    ) {
        let page = &scene.pages[page_index];
        let (chunk_count, block_count) = (self.chunks.len() as u32, self.blocks.len() as u32 - 1);
        let count_bytes = self.buckets.len() * MAX_LODS * 4;
        let chunks_at = HISTORY_BYTES + count_bytes;
        let uniform = CullUniform {
            clip_from_relative: view.clip_from_relative,
            planes: view.frustum.planes,
            eye: view.frustum.eye.into(),
            lod_scale: view.lod_scale,
            viewport: view.size.as_vec2(),
            perspective: view.has_perspective.into(),
            required_bits: view.required_bits(),
            chunk_count,
            block_count,
            is_early: matches!(phase, Phase::Early(_)).into(),
            is_tallied: view.is_tallied.into(),
            layers: view.layers.into(),
            margin: view.margin,
            first_chunk: (chunks_at / 4) as u32,
            draw_count: self.blocks[block_count as usize],
            origin: view.origin.unwrap_or_default(),
        };
        gpu.write(&self.uniform, 0, &[uniform]);

        let pyramid = if let Phase::Late(_, pyramid) = phase { Some(*pyramid) } else { None };
        let state = match phase {
            Phase::All => &mut self.state,
            Phase::Early(OcclusionHistory(pages)) | Phase::Late(OcclusionHistory(pages), _) => {
                pages.resize_with(scene.pages.len(), || CullState::new(gpu));
                &mut pages[page_index]
            }
        };
        if pyramid.is_none() {
            state.buffer.grow(gpu, chunks_at + size_of_val(self.chunks.as_slice()));
            gpu.write(state.buffer.raw(), chunks_at as u64, &self.chunks);
        }
        gpu.encoder.clear_buffer(state.buffer.raw(), HISTORY_BYTES as u64, Some(count_bytes as u64));

        let (uniform, counts) = ((0, Binding::Buffer(&self.uniform)), (1, state.buffer.bound()));
        let mut bindings = [
            uniform,
            counts,
            (2, page.transforms.bound()),
            (3, page.extras.bound()),
            (4, scene.poses.cells.bound()),
            (5, page.layers[0].members.bound()),
            (6, page.origins.bound()),
            (7, self.bucket_buffer.bound()),
            (8, self.visible.bound()),
            uniform,
        ];
        let [cull, fill_draws] = CULL_KERNELS;
        if let Some(pyramid) = pyramid {
            bindings[9] = (9, Binding::Texture(pyramid));
            state.cull_late.run(gpu, Kernel(&SHADER, "cull_late"), &bindings, chunk_count);
        } else {
            state.cull.run(gpu, cull, &bindings[..9], chunk_count);
        }
        let tally = gpu.queries.tally.clone();
        let bindings = [
            uniform,
            counts,
            (10, self.list_buffer.bound()),
            (11, self.indirect.bound()),
            (12, Binding::Buffer(&tally)),
        ];
        state.fill_draws.run(gpu, fill_draws, &bindings, block_count);
    }
}
