//! Recording a pass's draws with as few changes of state as their order allows.

use std::{ops::Range, task::Poll};

use super::{
    MeshPipelines, ViewGroups, ViewUniform,
    mesh_drawer::MeshDrawer,
    sections::{CutViewUniform, cap_draws},
};
use crate::asset::{ParticleForm, Topology, Uses};
use crate::render::{
    cull::{CULLED_INDICES, DirectDraw},
    pipelines::Pipelines,
    resources::GpuMaterial,
    scene::DrawCommand,
    shading::{Blending, Detail, Ghost, InstanceFetch, MeshPass, SensedInstance, StreamedInstance, SurfaceKey},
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

/// What a draw command needs bound, besides its surface's pipeline.
#[derive(Clone, Copy, PartialEq)]
struct State {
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
        (a.material == b.material || !a.surface.reads_material(kind))
            && Self::of(a, kind) == Self::of(b, kind)
            && (a.surface == b.surface || a.surface.in_pass(kind) == b.surface.in_pass(kind))
    }
}

/// Binds group 0 for one of the view's cameras, and keeps the draws within its tile.
pub fn bind_tile(pass: &mut wgpu::RenderPass<'_>, group: &wgpu::BindGroup, meshes: &MeshDrawer<'_>, tile: u32) {
    let stride = if meshes.cuts.is_empty() { size_of::<ViewUniform>() } else { size_of::<CutViewUniform>() };
    pass.set_bind_group(0, group, &[tile * stride as u32]);
    if meshes.tile_rows > 1 {
        let size = meshes.target_size.as_vec2();
        pass.set_viewport(0.0, size.y * tile as f32, size.x, size.y, 0.0, 1.0);
    }
}

/// Draws what was culled last into a render pass, and remembers what is bound.
pub struct MeshRecorder<'a, 'encoder> {
    pass: &'a mut wgpu::RenderPass<'encoder>,
    registry: &'a mut Pipelines,
    pipelines: &'a mut MeshPipelines,
    meshes: &'a MeshDrawer<'a>,
    kind: MeshPass,
    view_groups: ViewGroups<'a>,
    bound_view: &'a wgpu::BindGroup,
    tile: u32,
    /// The last command's surface, and its variant for this pass, whose pipeline is set.
    surface: Option<(SurfaceKey, SurfaceKey)>,
    /// How many that pipeline reads.
    vertex_streams: usize,
    /// With the page.
    bound: Option<(usize, State)>,
}

impl<'a, 'encoder> MeshRecorder<'a, 'encoder> {
    pub fn new(
        pass: &'a mut wgpu::RenderPass<'encoder>,
        registry: &'a mut Pipelines,
        pipelines: &'a mut MeshPipelines,
        meshes: &'a MeshDrawer<'a>,
        view_groups: impl Into<ViewGroups<'a>>,
    ) -> Self {
        let (view_groups, kind) = (view_groups.into(), pipelines.pass());
        bind_tile(pass, view_groups.usual, meshes, 0);
        Self {
            pass,
            registry,
            kind,
            pipelines,
            meshes,
            view_groups,
            bound_view: view_groups.usual,
            tile: 0,
            surface: None,
            vertex_streams: 1,
            bound: None,
        }
    }

    /// Draws the opaque and masked sections, whichever processor listed them, and their caps.
    pub fn draw_opaque(&mut self) {
        self.draw_indirect(|surface| !surface.is_see_through());
        self.draw_direct(&self.meshes.cpu_culler.solid);
        self.draw_caps(|surface| !surface.is_see_through());
    }

    /// Draws some of the opaque and masked sections, without caps.
    pub fn draw_solid(&mut self, is_wanted: impl Fn(SurfaceKey) -> bool + Copy) {
        self.draw_indirect(|surface| !surface.is_see_through() && is_wanted(surface));
        self.draw_where(&self.meshes.cpu_culler.solid, is_wanted);
    }

    /// Draws what casts a shadow in one of the tiles that were culled for.
    pub fn draw_casters(&mut self, tile: u32, has_partial_casters: bool) {
        let culler = &*self.meshes.cpu_culler;
        let is_partial = |surface: SurfaceKey| has_partial_casters && surface.casts_partial_shadow();
        let [solid, unordered] = [&culler.solid, &culler.unordered].map(|draws| {
            &draws[draws.partition_point(|draw| draw.tile < tile)..draws.partition_point(|draw| draw.tile <= tile)]
        });
        self.draw_indirect(|surface| !surface.is_see_through() || is_partial(surface));
        self.draw_direct(solid);
        self.draw_where(unordered, is_partial);
    }

    /// Draws some of the order-independent sections, whichever processor listed them.
    pub fn draw_unordered(&mut self, is_wanted: impl Fn(SurfaceKey) -> bool) {
        if self.meshes.has_unordered() {
            self.draw_indirect(|surface| surface.is_see_through() && is_wanted(surface));
            self.draw_where(&self.meshes.cpu_culler.unordered, is_wanted);
        }
    }

    /// Draws these sections from all the lists.
    pub fn draw_all(&mut self, is_wanted: impl Fn(SurfaceKey) -> bool + Copy) {
        let culler = &*self.meshes.cpu_culler;
        self.draw_indirect(is_wanted);
        [&culler.solid, &culler.unordered, &culler.blended]
            .into_iter()
            .for_each(|draws| self.draw_where(draws, is_wanted));
        self.draw_caps(is_wanted);
    }

    /// Draws the cut faces of the solids that have these surfaces.
    pub fn draw_caps(&mut self, is_wanted: impl Fn(SurfaceKey) -> bool) {
        if self.meshes.depth_format.has_stencil_aspect() && self.kind.has_view_depth() {
            self.draw_direct(&cap_draws(self.meshes, is_wanted));
        }
    }

    pub fn draw_where(&mut self, draws: &[DirectDraw], is_wanted: impl Fn(SurfaceKey) -> bool) {
        draws.split(|draw| !is_wanted(draw.command.surface)).for_each(|run| self.draw_direct(run));
    }

    /// Draws a range of the sorted sections, which are listed from back to front.
    pub fn draw_transparent(&mut self, range: Range<usize>) {
        self.draw_direct(&self.meshes.cpu_culler.blended[range]);
    }

    /// Draws all that a sensor's channels show.
    pub fn draw_sensed(&mut self) {
        let culler = &*self.meshes.cpu_culler;
        self.draw_direct(&culler.solid);
        self.draw_direct(&culler.unordered);
        self.draw_where(&culler.blended, SurfaceKey::is_sensed);
        self.draw_caps(SurfaceKey::is_sensed);
    }

    /// Draws the sorted triangles whose alpha may be 1.
    pub fn draw_solid_blends(&mut self) {
        let meshes = self.meshes;
        let may_be_solid = |DirectDraw { command: DrawCommand { surface, material, .. }, .. }: &DirectDraw| {
            let is_plain_triangles = surface.topology == Topology::Triangles
                && !surface.is_stroke
                && !surface.reads_scene_color()
                && surface.particles.is_none();
            is_plain_triangles
                && surface.ghost == Ghost::No
                && meshes.resources.materials.held[*material].variant.may_be_solid
        };
        meshes.cpu_culler.blended.split(|draw| !may_be_solid(draw)).for_each(|run| self.draw_direct(run));
    }

    /// Draws some of the sections that the GPU listed.
    pub fn draw_indirect(&mut self, is_wanted: impl Fn(SurfaceKey) -> bool) {
        let (meshes, kind) = (self.meshes, self.kind);
        let has_first_instance = meshes.caps.has_first_instance;
        for (page, culler) in meshes.gpu_cullers.iter().enumerate().filter(|(_, culler)| culler.considered > 0) {
            let draws = meshes.scene.pages[page].draws(&meshes.scene.batches);
            let (mut end, mut drawn) = (0, 0);
            let is_one_run = |a: &DrawCommand, b: &DrawCommand| {
                has_first_instance && State::is_shared(a, b, kind) && is_wanted(a.surface) == is_wanted(b.surface)
            };
            for run in draws.chunk_by(|a, b| is_one_run(&a.command, &b.command)) {
                end += run.len();
                if !is_wanted(run[0].command.surface) || !run.iter().any(|draw| culler.may_fill(draw.list)) {
                    continue;
                }
                let is_ready = self.set_state(page, &run[0].command);
                if drawn == 0 || !has_first_instance {
                    let start = if has_first_instance { 0 } else { culler.list_start(run[0].list) };
                    self.pass.set_vertex_buffer(0, culler.visible.raw().slice(u64::from(start) * 4..));
                }
                if is_ready {
                    self.at_full_width(run[0].command.surface, |pass| {
                        culler.draw(pass, (end - run.len()) as u32..end as u32, meshes.caps.has_draw_count)
                    });
                }
                drawn += run.len();
            }
            meshes.draws.update(|count| count + drawn as u64);
        }
    }

    /// Draws sections that the CPU listed.
    pub fn draw_direct(&mut self, draws: &[DirectDraw]) {
        let mut bound = None;
        for draw @ DirectDraw { tile, page, command, .. } in draws {
            if std::mem::replace(&mut self.tile, *tile) != *tile {
                bind_tile(self.pass, self.bound_view, self.meshes, *tile);
            }
            if !self.set_state(*page, command) {
                continue;
            }
            if let Some(form) = command.surface.particles {
                self.draw_particles(draw, form);
                bound = None;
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

    /// Each of the draw's instances is an emitter, and is drawn once for each of its particles.
    fn draw_particles(&mut self, draw: &DirectDraw, form: ParticleForm) {
        let MeshDrawer { scene, cpu_culler, fetch, .. } = self.meshes;
        let stride = match fetch {
            InstanceFetch::Sensed => size_of::<SensedInstance>(),
            _ if *fetch == InstanceFetch::Streamed || self.kind.is_ids() => size_of::<StreamedInstance>(),
            _ => size_of::<u32>(),
        } as u64;
        let places = draw.pieces().flat_map(|(buffer, instances)| instances.map(move |instance| (buffer, instance)));
        let indices = draw.command.first_index..draw.command.first_index + draw.command.index_count;
        for ((buffer, place), listed) in places.zip(draw.instances.clone()) {
            // A ribbon has a quad between each two particles.
            let count = scene
                .particle_count(cpu_culler.slots[listed as usize])
                .saturating_sub((form == ParticleForm::Ribbon).into());
            if count > 0 {
                self.pass.set_vertex_buffer(0, cpu_culler.visible[buffer].raw().slice(u64::from(place) * stride..));
                self.at_full_width(draw.command.surface, |pass| pass.draw_indexed(indices.clone(), 0, 0..count));
            }
        }
    }

    /// Lines and points are one pixel of the target wide. A supersampled view repeats them, a pixel apart, until they are as
    /// wide as one of the picture's.
    #[inline]
    fn at_full_width(&mut self, surface: SurfaceKey, draw: impl Fn(&mut wgpu::RenderPass<'encoder>)) {
        let (side, size) = (self.meshes.supersampling, self.meshes.target_size.as_vec2());
        if side == 1
            || surface.topology == Topology::Triangles
            || !matches!(self.kind, MeshPass::Forward(_) | MeshPass::Exact { .. })
        {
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
        let MeshDrawer { resources, incomplete_draws, skips_traced, .. } = self.meshes;
        if *skips_traced && command.surface.is_traced() {
            return false;
        }
        let material = || &resources.materials.held[command.material];
        if self.surface.as_ref().is_none_or(|(last, _)| *last != command.surface) {
            let variant = command.surface.in_pass(self.kind);
            if self.surface.is_none_or(|(_, last)| last != variant) {
                match self.pipelines.get(self.registry, self.meshes, variant) {
                    Poll::Ready(Some(pipeline)) => self.pass.set_pipeline(pipeline.render()),
                    Poll::Ready(None) => return false,
                    Poll::Pending => {
                        incomplete_draws.update(|count| count + 1);
                        return self.set_stand_in(page, command, material());
                    }
                }
                self.bind_for_variant(variant, command.vertex_page);
            }
            self.surface = Some((command.surface, variant));
        }
        self.bind(page, State::of(command, self.kind), material);
        true
    }

    /// Returns whether anything can stand in for a pipeline that is being built.
    #[cold]
    fn set_stand_in(&mut self, page: usize, command: &DrawCommand, material: &'a GpuMaterial) -> bool {
        let found = self.pipelines.stand_in(self.registry, self.meshes, command.surface, material);
        let Some((pipeline, variant, material)) = found else { return false };
        self.pass.set_pipeline(pipeline.render());
        // The material's key stands for two states now, so nothing that is bound can be trusted before or after.
        self.bound = None;
        self.bind_for_variant(variant, command.vertex_page);
        self.bind(page, State { material: Some(command.material), ..State::of(command, self.kind) }, || material);
        (self.surface, self.bound) = (None, None);
        true
    }

    /// Follows a change of pipeline.
    fn bind_for_variant(&mut self, variant: SurfaceKey, vertex_page: u16) {
        let view = self.view_groups.of(variant);
        if std::mem::replace(&mut self.bound_view, view) != view {
            bind_tile(self.pass, view, self.meshes, self.tile);
        }
        self.meshes.shadow_inputs.update(|mut inputs| {
            inputs.shaders |= variant.shader.is_some();
            inputs.partial_casters |= variant.casts_partial_shadow();
            inputs.time |= variant.uses(Uses::TIME);
            inputs.camera |= variant.is_shaped_by_camera();
            inputs.particles |= variant.particles.is_some();
            inputs
        });
        // Bind groups outlive a change of pipeline, but the second vertex stream may not have been set.
        self.vertex_streams = if variant.detail == Detail::Plain { 1 } else { 2 };
        if self.bound.is_some_and(|(_, old)| old.vertex_page == vertex_page) {
            self.bind_vertices(vertex_page);
        }
    }

    fn bind_vertices(&mut self, vertex_page: u16) {
        let buffers = &self.meshes.resources.meshes.vertices.page(vertex_page).buffers;
        for (slot, buffer) in (1..).zip(&buffers[..self.vertex_streams]) {
            self.pass.set_vertex_buffer(slot, buffer.slice(..));
        }
    }

    /// Binds what differs from the last draw's state.
    #[inline]
    fn bind(&mut self, page: usize, new: State, material: impl FnOnce() -> &'a GpuMaterial) {
        let MeshDrawer { scene, resources, incomplete_draws, .. } = self.meshes;
        let (old_page, old) = self.bound.replace((page, new)).unzip();
        if let Some([r, g, b]) = new.tinted_lod.map(|lod| LOD_COLORS[usize::from(lod)]) {
            self.pass.set_blend_constant(wgpu::Color { r, g, b, a: 1.0 });
        }
        if old_page != Some(page) {
            self.pass.set_bind_group(1, scene.pages[page].bindings.current(), &[]);
        }
        if new.material.is_some() && old.map(|old| old.material) != Some(new.material) {
            let material = material();
            incomplete_draws.update(|count| count + u64::from(material.has_placeholder));
            self.pass.set_bind_group(2, material.bindings.as_ref(), &[material.offset()]);
        }
        if old.map(|old| old.deformation_page) != Some(new.deformation_page) {
            self.pass.set_bind_group(3, resources.meshes.deformation_bindings(new.deformation_page), &[]);
        }
        if old.map(|old| old.vertex_page) != Some(new.vertex_page) {
            self.bind_vertices(new.vertex_page);
        }
        if old.map(|old| old.index_page) != Some(new.index_page) {
            let buffer = match &self.meshes.cpu_culler.triangles.buffer {
                Some(culled) if new.index_page == CULLED_INDICES => culled.raw(),
                _ => &resources.meshes.indices.page(new.index_page).buffers[0],
            };
            self.pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
        }
    }
}
