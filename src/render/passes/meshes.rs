//! Culling for a pass, and recording its draws with as few changes of state as their order allows.

use wgpu::util::DrawIndexedIndirectArgs;

use crate::render::{
    cull::{CpuCuller, CullView, DirectDraw, GpuCuller, Phase},
    gpu::Gpu,
    pipelines::{Detail, MeshPass, Pipelines, SurfaceKey},
    resources::Resources,
    scene::{DrawCommand, Scene},
};

/// What every mesh pass of a view works with.
pub(super) struct Stage<'a> {
    pub scene: &'a mut Scene,
    pub resources: &'a Resources,
    pub culler: &'a mut CpuCuller,
    /// Recorded so far.
    pub draws: u64,
}

impl Stage<'_> {
    pub fn cull(&mut self, gpu: &mut Gpu, view: &CullView, phase: Phase<'_>) {
        let _span = tracing::info_span!("cull").entered();
        if !matches!(phase, Phase::Late(_)) {
            self.culler.cull(gpu, self.scene, view);
        }
        let poses = self.scene.poses.cells.bound();
        for page in &mut self.scene.pages {
            GpuCuller::cull(gpu, page, poses, view, phase);
        }
        self.bind_pages(gpu);
    }

    pub fn bind_pages(&mut self, gpu: &Gpu) {
        let poses = self.scene.poses.cells.bound();
        for page in &mut self.scene.pages {
            let bound = [(0, page.transforms.bound()), (1, page.infos.bound()), (2, poses)];
            page.bindings.get(&gpu.device, &gpu.pipelines.layouts.page, &bound);
        }
    }

    /// Draws the solid things that the GPU listed.
    pub fn draw_indirect(&mut self, recorder: &mut MeshRecorder<'_, '_>, has_first_instance: bool) {
        const STRIDE: usize = size_of::<DrawIndexedIndirectArgs>();
        for (index, page) in self.scene.pages.iter().enumerate() {
            let Some(culler) = page.gpu_culler.as_ref().filter(|culler| culler.considered > 0) else { continue };
            let kind = recorder.kind;
            let mut first = 0;
            for run in page.layers[0]
                .draws
                .chunk_by(|a, b| has_first_instance && State::of(&a.command, kind) == State::of(&b.command, kind))
            {
                let is_ready = recorder.set_state(self.scene, self.resources, index, &run[0].command);
                if first == 0 || !has_first_instance {
                    let start = if has_first_instance { 0 } else { culler.list_start(run[0].list) };
                    recorder.pass.set_vertex_buffer(0, culler.visible.raw().slice(u64::from(start) * 4..));
                }
                if is_ready {
                    recorder.pass.multi_draw_indexed_indirect(
                        culler.indirect.raw(),
                        (first * STRIDE) as u64,
                        run.len() as u32,
                    );
                }
                first += run.len();
            }
            self.draws += first as u64;
        }
    }

    pub fn draw_solid(&mut self, recorder: &mut MeshRecorder<'_, '_>, has_first_instance: bool) {
        self.draw_indirect(recorder, has_first_instance);
        self.draws += self.draw_direct(recorder, &self.culler.solid);
    }

    /// Draws a range of the see-through things, which are listed from back to front.
    pub fn draw_see_through(&mut self, recorder: &mut MeshRecorder<'_, '_>, range: std::ops::Range<usize>) {
        self.draws += self.draw_direct(recorder, &self.culler.blended[range]);
    }

    /// Returns how many there were.
    pub fn draw_direct(&self, recorder: &mut MeshRecorder<'_, '_>, draws: &[DirectDraw]) -> u64 {
        let mut bound = None;
        for draw @ DirectDraw { page, command, .. } in draws {
            if !recorder.set_state(self.scene, self.resources, *page, command) {
                continue;
            }
            for (buffer, instances) in draw.pieces() {
                if bound.replace(buffer) != Some(buffer) {
                    recorder.pass.set_vertex_buffer(0, self.culler.visible[buffer].raw().slice(..));
                }
                recorder.pass.draw_indexed(
                    command.first_index..command.first_index + command.index_count,
                    0,
                    instances,
                );
            }
        }
        draws.len() as u64
    }
}

/// What a command needs bound in a pass.
#[derive(Clone, Copy, PartialEq)]
struct State {
    surface: SurfaceKey,
    material: Option<u32>,
    vertex_page: u16,
    index_page: u16,
    deformation_page: Option<u16>,
    tinted_lod: Option<u8>,
}

impl State {
    #[inline]
    fn of(
        &DrawCommand { surface, vertex_page, index_page, deformation_page, material, lod, .. }: &DrawCommand,
        kind: MeshPass,
    ) -> Self {
        Self {
            surface: surface.in_pass(kind),
            material: surface.reads_material(kind).then_some(material),
            vertex_page,
            index_page,
            deformation_page,
            tinted_lod: kind.tints_lods().then_some(lod),
        }
    }
}

/// A render pass that remembers what is bound.
pub(super) struct MeshRecorder<'a, 'encoder> {
    pass: &'a mut wgpu::RenderPass<'encoder>,
    pipelines: &'a mut Pipelines,
    kind: MeshPass,
    bound: Option<(usize, State)>,
}

impl<'a, 'encoder> MeshRecorder<'a, 'encoder> {
    pub fn new(
        pass: &'a mut wgpu::RenderPass<'encoder>,
        pipelines: &'a mut Pipelines,
        kind: MeshPass,
        view: &wgpu::BindGroup,
    ) -> Self {
        pass.set_bind_group(0, view, &[]);
        Self { pass, pipelines, kind, bound: None }
    }

    /// Returns whether the command can be drawn yet.
    fn set_state(&mut self, scene: &Scene, resources: &Resources, page: usize, command: &DrawCommand) -> bool {
        let new = State::of(command, self.kind);
        let (old_page, old) = self.bound.unzip();
        // Bind groups outlive a change of pipeline, but the second vertex stream may not have been set.
        let is_new_surface = old.map(|old| old.surface) != Some(new.surface);
        if is_new_surface {
            let Some(pipeline) = self.pipelines.mesh(new.surface, self.kind) else {
                resources.shortcuts.update(|count| count + 1);
                return false;
            };
            self.pass.set_pipeline(pipeline);
        }
        self.bound = Some((page, new));
        if let Some([r, g, b]) = new.tinted_lod.map(|lod| super::debug::LOD_COLORS[usize::from(lod)]) {
            self.pass.set_blend_constant(wgpu::Color { r, g, b, a: 1.0 });
        }
        if old_page != Some(page) {
            self.pass.set_bind_group(1, scene.pages[page].bindings.current(), &[]);
        }
        if let Some(material) = new.material.filter(|_| old.map(|old| old.material) != Some(new.material)) {
            let material = &resources.materials.held[material];
            resources.shortcuts.update(|count| count + u64::from(material.is_coarse));
            self.pass.set_bind_group(2, material.bindings.as_ref(), &[]);
        }
        if old.map(|old| old.deformation_page) != Some(new.deformation_page) {
            self.pass.set_bind_group(3, resources.meshes.deformation_bindings(new.deformation_page), &[]);
        }
        if is_new_surface || old.map(|old| old.vertex_page) != Some(new.vertex_page) {
            let streams = if new.surface.detail == Detail::Plain { 1 } else { 2 };
            for (slot, buffer) in (1..).zip(&resources.meshes.vertices.page(new.vertex_page).buffers[..streams]) {
                self.pass.set_vertex_buffer(slot, buffer.slice(..));
            }
        }
        if old.map(|old| old.index_page) != Some(new.index_page) {
            self.pass.set_index_buffer(
                resources.meshes.indices.page(new.index_page).buffers[0].slice(..),
                wgpu::IndexFormat::Uint32,
            );
        }
        true
    }
}
