use std::task::Poll;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh_drawer::MeshDrawer;
use crate::render::{
    gpu::Gpu,
    pipelines::{Built, Pipeline, PipelineDesc, Pipelines},
    resources::GpuMaterial,
    shading::{InstanceFetch, MeshPass, Shading, SurfaceKey, mesh_pipeline},
};

/// The pipelines of one mesh pass, for the surfaces that are in its scene.
#[derive(Default)]
pub struct MeshPipelines {
    pass: Option<(MeshPass, InstanceFetch)>,
    /// The groups that the view cuts, and its depth format.
    cutting: Option<(u8, wgpu::TextureFormat)>,
    variants: FxHashMap<SurfaceKey, Pipeline>,
    /// The pipelines that this frame has looked for to stand in for those that are being built.
    stand_ins: FxHashMap<SurfaceKey, Option<Pipeline>>,
    /// The scene's surfaces when it was last prepared.
    surfaces: Vec<SurfaceKey>,
    /// The first frame of a pass waits for its pipelines, since it would otherwise be empty.
    pub is_first_frame: bool,
}

impl MeshPipelines {
    /// Starts a frame, and lets go of the pipelines of any other pass and of surfaces that have left the scene.
    pub fn prepare(&mut self, pass: MeshPass, meshes: &MeshDrawer<'_>) {
        let old = self.pass.replace((pass, meshes.fetch));
        self.is_first_frame = old.is_none_or(|(old, fetch)| {
            with_less_content(old)[3] != with_less_content(pass)[3] || fetch != meshes.fetch
        });
        self.stand_ins.clear();
        let is_cut_anew = self.cutting.replace((meshes.cut_groups(), meshes.depth_format)) != self.cutting;
        self.is_first_frame |= is_cut_anew;
        if old != self.pass || is_cut_anew {
            self.variants.clear();
        }
        let surfaces = meshes.scene.batches.surfaces();
        if self.surfaces != surfaces {
            surfaces.clone_into(&mut self.surfaces);
            let both_ways = surfaces
                .iter()
                .flat_map(|&surface| [false, true].map(|is_mirrored| SurfaceKey { is_mirrored, ..surface }));
            let wanted: FxHashSet<_> = both_ways.map(|surface| surface.in_pass(pass)).collect();
            self.variants.retain(|variant, _| wanted.contains(variant));
        }
    }

    /// Builds the pipelines of all solid surfaces, in view or not, so that turning the camera builds none.
    pub fn prewarm(&mut self, gpu: &mut Gpu, meshes: &MeshDrawer<'_>) {
        self.prewarm_where(gpu, meshes, |surface| !(surface.is_see_through() || surface.is_stroke));
    }

    pub fn prewarm_where(&mut self, gpu: &mut Gpu, meshes: &MeshDrawer<'_>, is_drawn: impl Fn(SurfaceKey) -> bool) {
        let pass = self.pass();
        let (registry, drawn) =
            (&mut gpu.pipelines, meshes.scene.batches.surfaces().iter().filter(|&&surface| is_drawn(surface)));
        let variants = drawn.map(|surface| surface.in_pass(pass));
        if self.is_first_frame {
            for variant in variants.clone() {
                self.variants
                    .entry(variant)
                    .or_insert_with(|| registry.acquire(describe(registry, meshes, variant, pass)));
            }
            registry.build_together(self.variants.values());
        }
        variants.for_each(|variant| _ = self.get(registry, meshes, variant));
    }

    pub(super) fn pass(&self) -> MeshPass {
        self.pass.expect("a pass prepares its pipelines before it draws").0
    }

    /// Pending while the pipeline is being built, and `None` if it failed. If the device has refused the surface's shader,
    /// it is the pipeline without that.
    pub fn get(
        &mut self,
        registry: &mut Pipelines,
        meshes: &MeshDrawer<'_>,
        surface: SurfaceKey,
    ) -> Poll<Option<&Built>> {
        let pass = self.pass();
        let pipeline =
            self.variants.entry(surface).or_insert_with(|| registry.acquire(describe(registry, meshes, surface, pass)));
        // A cap that had only one of its two steps would spoil the others.
        let waits = self.is_first_frame || surface.cap.is_some();
        if pipeline.has_user_shader() && (waits || registry.poll(pipeline).is_ready()) {
            registry.wait(pipeline);
        }
        if pipeline.has_refused_shader() {
            *pipeline = registry.acquire(describe(registry, meshes, surface, pass));
        }
        if waits { Poll::Ready(registry.wait(pipeline)) } else { registry.poll(pipeline) }
    }

    /// What can be drawn at once while a surface's pipeline is being built: the same with less content, or its material as it
    /// was before its shader was replaced. `surface` is not a variant of this pass yet, and the one returned is.
    pub(super) fn stand_in<'m>(
        &mut self,
        registry: &mut Pipelines,
        meshes: &MeshDrawer<'_>,
        surface: SurfaceKey,
        material: &'m GpuMaterial,
    ) -> Option<(&Built, SurfaceKey, &'m GpuMaterial)> {
        let pass = self.pass();
        // A variant for vertex colours is right for any mesh. If none is built, the mesh has no colours.
        let previous = material.previous.iter().flat_map(|previous| {
            [true, false].map(|has_colors| (previous.variant.on_geometry_of(surface, has_colors), &**previous))
        });
        let candidates = std::iter::once((surface, material)).chain(previous);
        let mut variants = candidates
            .flat_map(|(surface, material)| with_less_content(pass).map(|pass| (surface.in_pass(pass), material)));
        let (variant, material) = variants.find(|&(variant, _)| {
            self.stand_ins
                .entry(variant)
                .or_insert_with(|| registry.find_built(&describe(registry, meshes, variant, pass)))
                .is_some()
        })?;
        Some((registry.wait(self.stand_ins[&variant].as_ref()?)?, variant, material))
    }
}

fn describe(registry: &Pipelines, meshes: &MeshDrawer<'_>, surface: SurfaceKey, pass: MeshPass) -> PipelineDesc {
    let user = surface.shader.and_then(|shader| registry.user_shaders.usable(shader.id)).cloned();
    let surface = if user.is_some() || surface.shader.is_none() {
        surface
    } else {
        SurfaceKey { shader: None, ..surface }.in_pass(pass)
    };
    let cut_groups = surface.cut_groups & meshes.cut_groups();
    // A cap covers what the back faces behind it do.
    let is_double_sided = surface.is_double_sided || (pass == MeshPass::Coverage && cut_groups != 0);
    let surface = SurfaceKey { cut_groups, is_double_sided, ..surface };
    mesh_pipeline(&meshes.resources.layouts, surface, pass, meshes.fetch, meshes.depth_format, user)
}

/// The pass, then without rectangular lights, without decals, and without both. A scene's first of either is content and not a
/// setting, so no frame waits for it: the pipelines without it stand in.
fn with_less_content(pass: MeshPass) -> [MeshPass; 4] {
    let MeshPass::Forward(own) = pass else { return [pass; 4] };
    [(true, true), (true, false), (false, true), (false, false)].map(|(decals, rects)| {
        MeshPass::Forward(Shading { decals: own.decals && decals, rect_lights: own.rect_lights && rects, ..own })
    })
}
