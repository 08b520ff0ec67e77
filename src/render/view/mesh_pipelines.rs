use std::task::Poll;

use rustc_hash::FxHashMap;

use super::mesh_drawer::MeshDrawer;
use crate::render::{
    gpu::Gpu,
    pipelines::{Built, Pipeline, Pipelines},
    shading::{InstanceFetch, MeshPass, SurfaceKey, mesh_pipeline},
};

/// The pipelines of one mesh pass, for the surfaces that are in its scene.
#[derive(Default)]
pub struct MeshPipelines {
    pass: Option<(MeshPass, InstanceFetch)>,
    variants: FxHashMap<SurfaceKey, Pipeline>,
    /// The scene's surfaces when it was last prepared.
    surfaces: Vec<SurfaceKey>,
    /// The first frame of a pass waits for its pipelines, since it would otherwise be empty.
    is_first_frame: bool,
}

impl MeshPipelines {
    /// Starts a frame, and lets go of the pipelines of any other pass and of surfaces that have left the scene.
    pub fn prepare(&mut self, pass: MeshPass, meshes: &MeshDrawer<'_>) {
        self.is_first_frame = self.pass.replace((pass, meshes.fetch)) != Some((pass, meshes.fetch));
        let surfaces = meshes.scene.batches.surfaces();
        if self.is_first_frame {
            self.variants.clear();
        }
        if self.surfaces != surfaces {
            surfaces.clone_into(&mut self.surfaces);
            self.variants.retain(|variant, _| {
                let is_its_source =
                    |&surface| SurfaceKey { is_mirrored: variant.is_mirrored, ..surface }.in_pass(pass) == *variant;
                surfaces.iter().any(is_its_source)
            });
        }
    }

    /// Builds the pipelines of all surfaces that the pass draws, in view or not, so that turning the camera builds none.
    pub fn prewarm(&mut self, gpu: &mut Gpu, meshes: &MeshDrawer<'_>) {
        let pass = self.pass();
        let is_drawn = |surface: &&SurfaceKey| {
            matches!(pass, MeshPass::Forward(_)) || !(surface.is_see_through() || surface.is_stroke)
        };
        for surface in meshes.scene.batches.surfaces().iter().filter(is_drawn) {
            _ = self.get(&mut gpu.pipelines, meshes, surface.in_pass(pass));
        }
    }

    pub(super) fn pass(&self) -> MeshPass {
        self.pass.expect("a pass prepares its pipelines before it draws").0
    }

    /// Pending while the pipeline is being built, and `None` if it failed.
    pub(super) fn get(
        &mut self,
        registry: &mut Pipelines,
        meshes: &MeshDrawer<'_>,
        surface: SurfaceKey,
    ) -> Poll<Option<&Built>> {
        let pass = self.pass();
        let pipeline = self
            .variants
            .entry(surface)
            .or_insert_with(|| registry.acquire(mesh_pipeline(&meshes.resources.layouts, surface, pass, meshes.fetch)));
        if self.is_first_frame { Poll::Ready(registry.wait(pipeline)) } else { registry.poll(pipeline) }
    }
}
