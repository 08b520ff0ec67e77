use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::CullView;
use crate::{
    asset::{MAX_LODS, Sphere},
    render::{
        gpu::{BindGroupCache, Binding, Gpu, GpuBuffer, WORKGROUP},
        pipelines::Kernel,
        scene::{Batches, Draw, PAGE_SLOTS, Page},
    },
};

/// Twins of `HISTORY_WORDS` and `FIRST_OF_LIST` in `shaders/compute/cull.wgsl`.
const HISTORY_BYTES: usize = PAGE_SLOTS / 8;
const FIRST_OF_LIST: u32 = 1 << 31;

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
    draw_count: u32,
    is_early: u32,
    is_tallied: u32,
    layers: u32,
    margin: f32,
    padding: [u32; 2],
}

/// Twin of `Side` in `shaders/compute/cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuSide {
    sphere: Sphere,
    lod_sizes: [Vec4; 2],
    first: u32,
    room: u32,
    padding: [u32; 2],
}

/// Which of the instances in view a dispatch lists.
#[derive(Clone, Copy)]
pub enum Phase<'a> {
    All,
    /// Those that were not occluded last frame.
    Early,
    /// Those that the early phase left out, unless this pyramid of its depth hides them.
    Late(&'a wgpu::TextureView),
}

/// Culls one page's solid instances by compute, into indirect draws that are kept between frames.
pub struct GpuCuller {
    /// Every list of visible slots. Each has room for all of its side, since all may choose one level of detail.
    pub visible: GpuBuffer,
    /// One for each of the layer's draws.
    pub indirect: GpuBuffer,
    /// How many instances are in the cells that the last view reached. With none, the draws are stale.
    pub considered: u64,
    sides: Vec<GpuSide>,
    chunks: Vec<u32>,
    uniform: wgpu::Buffer,
    state: GpuBuffer,
    side_buffer: GpuBuffer,
    chunk_buffer: GpuBuffer,
    list_buffer: GpuBuffer,
    /// For the three kernels.
    bindings: [BindGroupCache; 3],
}

impl GpuCuller {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            visible: GpuBuffer::with_usage(gpu, "visible slots", BufferUsages::STORAGE | BufferUsages::VERTEX),
            indirect: GpuBuffer::with_usage(gpu, "indirect draws", BufferUsages::STORAGE | BufferUsages::INDIRECT),
            considered: 0,
            sides: Vec::new(),
            chunks: Vec::new(),
            uniform: gpu.uniform::<CullUniform>("cull"),
            state: GpuBuffer::new(gpu, "cull state"),
            side_buffer: GpuBuffer::new(gpu, "sides"),
            chunk_buffer: GpuBuffer::new(gpu, "chunks in view"),
            list_buffer: GpuBuffer::new(gpu, "lists of draws"),
            bindings: Default::default(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        [&self.visible, &self.indirect, &self.state, &self.side_buffer, &self.chunk_buffer, &self.list_buffer]
            .map(GpuBuffer::bytes)
            .iter()
            .sum()
    }

    pub fn has_room_for(&self, side_counts: &[u32]) -> bool {
        side_counts.len() == self.sides.len()
            && side_counts.iter().zip(&self.sides).all(|(&count, side)| count <= side.room)
    }

    /// Where a list starts in [`Self::visible`].
    pub fn list_start(&self, list: u32) -> u32 {
        let side = &self.sides[list as usize / MAX_LODS];
        side.first + side.room * (list % MAX_LODS as u32)
    }

    /// Gives each list its room, and writes all of each draw but its count.
    pub fn lay_out(&mut self, gpu: &mut Gpu, batches: &Batches, side_counts: &[u32], draws: &[Draw]) {
        let mut end = 0;
        self.sides.clear();
        self.sides.extend((0..).zip(side_counts).map(|(side, &count)| {
            if count == 0 {
                return GpuSide::zeroed();
            }
            let (batch, first, room) = (&batches[side >> 1], end, count.next_power_of_two());
            end += room * u32::from(batch.lod_count);
            GpuSide { sphere: batch.sphere, lod_sizes: batch.lod_sizes, first, room, padding: [0; 2] }
        }));
        self.visible.reserve(gpu, end as usize * 4);
        self.state.grow(gpu, HISTORY_BYTES + self.sides.len() * MAX_LODS * 4);
        self.side_buffer.upload(gpu, &self.sides);

        let mut is_listed = vec![false; self.sides.len() * MAX_LODS];
        let (arguments, lists): (Vec<_>, Vec<_>) = draws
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
        self.indirect.upload(gpu, &arguments);
        self.list_buffer.upload(gpu, &lists);
    }

    /// Records the page's culling, if it is culled on the GPU. The late phase reuses the early one's cells.
    pub fn cull(gpu: &mut Gpu, page: &mut Page, poses: Binding<'_>, view: &CullView, phase: Phase<'_>) {
        let (Some(culler), [layer, _]) = (&mut page.gpu_culler, &page.layers) else { return };
        if !matches!(phase, Phase::Late(_)) {
            culler.chunks.clear();
            culler.considered = 0;
            layer.cells.visit(&view.frustum, &mut |chunks, count, _| {
                culler.chunks.extend_from_slice(chunks);
                culler.considered += count as u64;
            });
            culler.chunk_buffer.upload(gpu, &culler.chunks);
        }
        if culler.chunks.is_empty() {
            return;
        }
        let (chunk_count, draw_count) = (culler.chunks.len() as u32, layer.draws.len() as u32);
        let uniform = CullUniform {
            clip_from_relative: view.clip_from_relative,
            planes: view.frustum.planes,
            eye: view.frustum.eye.into(),
            lod_scale: view.lod_scale,
            viewport: view.size.as_vec2(),
            perspective: view.has_perspective.into(),
            required_bits: view.required_bits(),
            chunk_count,
            draw_count,
            is_early: matches!(phase, Phase::Early).into(),
            is_tallied: (gpu.queries.is_on() && view.is_tallied).into(),
            layers: view.layers.into(),
            margin: view.margin,
            padding: [0; 2],
        };
        gpu.write(&culler.uniform, 0, &[uniform]);
        gpu.encoder.clear_buffer(
            culler.state.raw(),
            HISTORY_BYTES as u64,
            Some((culler.sides.len() * MAX_LODS * 4) as u64),
        );

        let (uniform, state) = ((0, Binding::Buffer(&culler.uniform)), (1, culler.state.bound()));
        let mut bound = [
            uniform,
            state,
            (2, page.transforms.bound()),
            (3, page.infos.bound()),
            (4, poses),
            (5, layer.cells.members.bound()),
            (6, culler.chunk_buffer.bound()),
            (7, culler.side_buffer.bound()),
            (8, culler.visible.bound()),
            uniform,
        ];
        let [early, late, fill] = &mut culler.bindings;
        if let Phase::Late(pyramid) = phase {
            bound[9] = (9, Binding::Texture(pyramid));
            gpu.dispatch(Kernel::CullLate, late, &bound, chunk_count);
        } else {
            gpu.dispatch(Kernel::Cull, early, &bound[..9], chunk_count);
        }
        let tally = gpu.queries.tally.clone();
        let bound = [
            uniform,
            state,
            (10, culler.list_buffer.bound()),
            (11, culler.indirect.bound()),
            (12, Binding::Buffer(&tally)),
        ];
        gpu.dispatch(Kernel::FillDraws, fill, &bound, draw_count.div_ceil(WORKGROUP));
    }
}
