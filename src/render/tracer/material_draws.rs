//! Evaluates the materials that have textures or a user's shader, at a wave's hits.
//!
//! A kernel cannot bind every material's textures, or call a shader that takes derivatives. So the hits are sorted into a bin
//! for each material, and each bin is an indirect draw with that material's own bind group and code.

use std::task::Poll;

use glam::UVec2;
use wgpu::util::DrawIndexedIndirectArgs;

use super::paths::{Paths, SCHEDULE, Slice};
use crate::render::{
    gpu::{
        BindGroupCache, Binding, Dispatch, Gpu, GpuBuffer, TextureDesc, Workgroups, begin_pass, color_attachment,
        default_view,
    },
    pipelines::Kernel,
    shading::{HIT_FORMAT, MeshPass},
    view::{MeshPipelines, PassContext},
};

/// Twins of the constants in `shaders/rays/bins.wgsl`.
const CHUNK_HITS: u32 = 64;
const SORTED_ROW: u32 = 1024;
/// It has room for the chunks of the largest slice, and for a part of one in each bin. Twin of `CHUNK_TARGET_SIZE` in
/// `shaders/rays/material_draw.wgsl`.
const TARGET_SIZE: u32 = 2048;
/// Of `Bin` and `StoredSurface` in `shaders/rays/bins.wgsl`.
const BIN_BYTES: usize = 8;
const SURFACE_BYTES: usize = 64;

pub struct MaterialDraws {
    bins: GpuBuffer,
    draws: GpuBuffer,
    /// They only count up. On Direct3D, a shader cannot tell an indirect draw's first vertex, but it can its first index.
    indices: GpuBuffer,
    surfaces: GpuBuffer,
    /// These two are `None` while the scene has no bins.
    sorted_hits: Option<wgpu::TextureView>,
    target: Option<wgpu::TextureView>,
    place_bins: Dispatch,
    sort_hits: Dispatch,
    pipelines: MeshPipelines,
    bindings: BindGroupCache,
}

impl MaterialDraws {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            bins: GpuBuffer::new(gpu, "material bins"),
            draws: GpuBuffer::with_usage(
                gpu,
                "material draws",
                wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT,
            ),
            indices: GpuBuffer::with_usage(gpu, "chunk indices", wgpu::BufferUsages::INDEX),
            surfaces: GpuBuffer::new(gpu, "stored surfaces"),
            sorted_hits: None,
            target: None,
            place_bins: Dispatch::default(),
            sort_hits: Dispatch::default(),
            pipelines: MeshPipelines::default(),
            bindings: BindGroupCache::default(),
        }
    }

    pub fn bins(&self) -> (u32, Binding<'_>) {
        (26, self.bins.bound())
    }

    pub fn surfaces(&self) -> (u32, Binding<'_>) {
        (28, self.surfaces.bound())
    }

    /// Makes room for a slice.
    pub fn begin(&mut self, PassContext { gpu, ray_scene, meshes, .. }: &mut PassContext<'_>, slice: &Slice) {
        let bins = ray_scene.map_or(0, |rays| rays.bin_count());
        if bins == 0 {
            (self.sorted_hits, self.target) = (None, None);
            return;
        }
        let ranks = slice.path_count() + bins * CHUNK_HITS;
        self.bins.reserve(gpu, bins as usize * BIN_BYTES);
        self.draws.reserve(gpu, bins as usize * size_of::<DrawIndexedIndirectArgs>());
        self.surfaces.reserve(gpu, ranks as usize * SURFACE_BYTES);
        let size = UVec2::new(SORTED_ROW, ranks.div_ceil(SORTED_ROW));
        let desc = TextureDesc::stored("sorted hits", size, wgpu::TextureFormat::Rgba32Uint);
        self.sorted_hits.take_if(|held| held.texture().height() < size.y);
        self.sorted_hits.get_or_insert_with(|| default_view(&gpu.texture(desc)));
        let desc = TextureDesc::drawn("material draws", UVec2::splat(TARGET_SIZE), HIT_FORMAT);
        if self.target.is_none() {
            self.target = Some(default_view(&gpu.texture(desc)));
            // A hit has four pixels, and a chunk six indices.
            self.indices.upload(gpu, &Vec::from_iter(0..TARGET_SIZE * TARGET_SIZE / 4 / CHUNK_HITS * 6));
        }
        self.pipelines.prepare(MeshPass::Hits, meshes);
        // A sample that lacked a material would stay in the picture.
        self.pipelines.is_first_frame = true;
    }

    /// Stores the surface at each queued hit that has a bin.
    pub fn record(&mut self, context: &mut PassContext<'_>, paths: &Paths) {
        let PassContext { gpu, ray_scene, resources, meshes, shared, .. } = context;
        let (Some(target), Some(sorted_hits), Some(rays)) = (&self.target, &self.sorted_hits, ray_scene) else {
            return;
        };
        let records = (21, Binding::Texture(rays.records()));
        let (bins, sorted, surfaces) =
            ((26, self.bins.bound()), (27, Binding::Texture(sorted_hits)), (28, self.surfaces.bound()));
        self.place_bins.run(gpu, Kernel(&SCHEDULE, "place_bins"), &[paths.slice(), bins, (30, self.draws.bound())], 1);
        let bindings = [records, paths.slice(), paths.states(), paths.queues(), bins, sorted, surfaces];
        let queued = Workgroups::Indirect(&paths.workgroups);
        self.sort_hits.run_variant(gpu, Kernel(&SCHEDULE, "sort_hits").into(), &bindings, queued);

        let bindings = [(0, shared.view()), paths.scene(), records, sorted, surfaces];
        let mut pass = begin_pass(&mut gpu.encoder, "material draws", &[color_attachment(target, false)], None);
        pass.set_bind_group(0, self.bindings.get(&gpu.device, resources.layouts.hits(), &bindings), &[]);
        pass.set_index_buffer(self.indices.raw().slice(..), wgpu::IndexFormat::Uint32);
        for (bin, key) in rays.bins() {
            let material = &resources.materials.held[key];
            let surface = material.variant.surface.in_pass(MeshPass::Hits);
            if let Poll::Ready(Some(pipeline)) = self.pipelines.get(&mut gpu.pipelines, meshes, surface) {
                pass.set_pipeline(pipeline.render());
                pass.set_bind_group(2, material.bindings.as_ref(), &[material.offset()]);
                pass.draw_indexed_indirect(self.draws.raw(), (bin * size_of::<DrawIndexedIndirectArgs>()) as u64);
            }
        }
    }
}
