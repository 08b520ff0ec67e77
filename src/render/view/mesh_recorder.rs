//! Recording a pass's draws with as few changes of state as their order allows.

use std::{ops::Range, task::Poll};

use wgpu::util::DrawIndexedIndirectArgs;

use super::{MeshPipelines, mesh_drawer::MeshDrawer};
use crate::asset::Topology;
use crate::render::{
    cull::DirectDraw,
    pipelines::Pipelines,
    scene::DrawCommand,
    shading::{Blending, Detail, MeshPass, SurfaceKey},
};

/// Linear RGB, for each level of detail.
const LOD_COLORS: [[f64; 3]; 8] = [
    [1.0, 1.0, 1.0],
    [0.05, 0.2, 1.0],
    [0.0, 0.8, 0.8],
    [0.05, 0.8, 0.05],
    [1.0, 0.9, 0.0],
    [1.0, 0.3, 0.0],
    [1.0, 0.02, 0.02],
    [1.0, 0.02, 1.0],
];

/// The state that a draw command needs bound.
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

    #[inline]
    fn is_shared(a: &DrawCommand, b: &DrawCommand, kind: MeshPass) -> bool {
        // Most neighbours differ in their material, which is quick to see.
        (a.material == b.material || !a.surface.reads_material(kind)) && Self::of(a, kind) == Self::of(b, kind)
    }
}

/// Draws what was culled last into a render pass, and remembers what is bound.
pub struct MeshRecorder<'a, 'encoder> {
    pass: &'a mut wgpu::RenderPass<'encoder>,
    registry: &'a mut Pipelines,
    pipelines: &'a mut MeshPipelines,
    meshes: &'a MeshDrawer<'a>,
    kind: MeshPass,
    /// With the page.
    bound: Option<(usize, State)>,
}

impl<'a, 'encoder> MeshRecorder<'a, 'encoder> {
    pub fn new(
        pass: &'a mut wgpu::RenderPass<'encoder>,
        registry: &'a mut Pipelines,
        pipelines: &'a mut MeshPipelines,
        meshes: &'a MeshDrawer<'a>,
        view_bindings: &wgpu::BindGroup,
    ) -> Self {
        pass.set_bind_group(0, view_bindings, &[]);
        Self { pass, registry, kind: pipelines.pass(), pipelines, meshes, bound: None }
    }

    /// Draws the opaque and masked sections, whichever processor listed them.
    pub fn draw_opaque(&mut self) {
        self.draw_indirect();
        self.draw_direct(&self.meshes.cpu_culler.solid);
    }

    /// Draws a range of the blended and transmissive sections, which are listed from back to front.
    pub fn draw_transparent(&mut self, range: Range<usize>) {
        self.draw_direct(&self.meshes.cpu_culler.blended[range]);
    }

    /// Draws the blended triangles whose alpha may be 1.
    pub fn draw_solid_blends(&mut self) {
        let meshes = self.meshes;
        let may_be_solid = |DirectDraw { command: DrawCommand { surface, material, .. }, .. }: &DirectDraw| {
            let is_plain_triangles =
                surface.topology == Topology::Triangles && !surface.is_stroke && !surface.layers.transmits();
            is_plain_triangles && meshes.resources.materials.held[*material].variant.may_be_solid
        };
        meshes.cpu_culler.blended.split(|draw| !may_be_solid(draw)).for_each(|run| self.draw_direct(run));
    }

    /// Draws the sections that the GPU listed.
    pub fn draw_indirect(&mut self) {
        const STRIDE: usize = size_of::<DrawIndexedIndirectArgs>();
        let (meshes, kind) = (self.meshes, self.kind);
        let has_first_instance = meshes.caps.has_first_instance;
        for (page, culler) in meshes.gpu_cullers.iter().enumerate().filter(|(_, culler)| culler.considered > 0) {
            let draws = &meshes.scene.pages[page].layers[0].draws;
            let mut first = 0;
            for run in draws.chunk_by(|a, b| has_first_instance && State::is_shared(&a.command, &b.command, kind)) {
                let is_ready = self.set_state(page, &run[0].command);
                if first == 0 || !has_first_instance {
                    let start = if has_first_instance { 0 } else { culler.list_start(run[0].list) };
                    self.pass.set_vertex_buffer(0, culler.visible.raw().slice(u64::from(start) * 4..));
                }
                if is_ready {
                    self.at_full_width(run[0].command.surface, |pass| {
                        pass.multi_draw_indexed_indirect(
                            culler.indirect.raw(),
                            (first * STRIDE) as u64,
                            run.len() as u32,
                        )
                    });
                }
                first += run.len();
            }
            meshes.draws.update(|count| count + first as u64);
        }
    }

    /// Draws sections that the CPU listed.
    pub fn draw_direct(&mut self, draws: &[DirectDraw]) {
        let mut bound = None;
        for draw @ DirectDraw { page, command, .. } in draws {
            if !self.set_state(*page, command) {
                continue;
            }
            for (buffer, instances) in draw.pieces() {
                if bound.replace(buffer) != Some(buffer) {
                    self.pass.set_vertex_buffer(0, self.meshes.cpu_culler.visible[buffer].raw().slice(..));
                }
                let indices = command.first_index..command.first_index + command.index_count;
                self.at_full_width(command.surface, |pass| pass.draw_indexed(indices.clone(), 0, instances.clone()));
            }
        }
        self.meshes.draws.update(|count| count + draws.len() as u64);
    }

    /// Lines and points are one pixel of the target wide. A supersampled view repeats them, a pixel apart, until they are as
    /// wide as one of the picture's.
    #[inline]
    fn at_full_width(&mut self, surface: SurfaceKey, draw: impl Fn(&mut wgpu::RenderPass<'encoder>)) {
        let (side, size) = (self.meshes.supersampling, self.meshes.target_size.as_vec2());
        if side == 1 || surface.topology == Topology::Triangles || !matches!(self.kind, MeshPass::Forward(_)) {
            return draw(self.pass);
        }
        // Copies of a line overlap along its length, which would show if it is blended.
        let is_diagonal_enough = surface.topology == Topology::Lines && surface.blending == Blending::Blended;
        for (x, y) in (0..side * side).map(|i| (i % side, i / side)).filter(|(x, y)| x == y || !is_diagonal_enough) {
            let [x, y] = [x, y].map(|step| step as f32 - ((side - 1) / 2) as f32);
            self.pass.set_viewport(x, y, size.x, size.y, 0.0, 1.0);
            draw(self.pass);
        }
        self.pass.set_viewport(0.0, 0.0, size.x, size.y, 0.0, 1.0);
    }

    /// Returns whether the command has a pipeline to be drawn with.
    fn set_state(&mut self, page: usize, command: &DrawCommand) -> bool {
        let MeshDrawer { scene, resources, incomplete_draws, .. } = self.meshes;
        let new = State::of(command, self.kind);
        let (old_page, old) = self.bound.unzip();
        // Bind groups outlive a change of pipeline, but the second vertex stream may not have been set.
        let is_new_surface = old.map(|old| old.surface) != Some(new.surface);
        if is_new_surface {
            let pipeline = self.pipelines.get(self.registry, self.meshes, new.surface);
            incomplete_draws.update(|count| count + u64::from(pipeline.is_pending()));
            let Poll::Ready(Some(pipeline)) = pipeline else { return false };
            self.pass.set_pipeline(pipeline.render());
        }
        self.bound = Some((page, new));
        if let Some([r, g, b]) = new.tinted_lod.map(|lod| LOD_COLORS[usize::from(lod)]) {
            self.pass.set_blend_constant(wgpu::Color { r, g, b, a: 1.0 });
        }
        if old_page != Some(page) {
            self.pass.set_bind_group(1, scene.pages[page].bindings.current(), &[]);
        }
        if let Some(material) = new.material.filter(|_| old.map(|old| old.material) != Some(new.material)) {
            let material = &resources.materials.held[material];
            incomplete_draws.update(|count| count + u64::from(material.has_placeholder));
            self.pass.set_bind_group(2, material.bindings.as_ref(), &[material.offset()]);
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
