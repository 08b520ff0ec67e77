//! Instance ids and depth for each pixel: for picking, for reading ids, and as the mask of an outline.

use glam::UVec2;

use crate::{
    command::{Region, View},
    render::{
        gpu::{Gpu, TextureDesc, begin_pass, color_attachment, depth_attachment},
        shading::{ID_FORMAT, MeshPass},
        view::{Access, Camera, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings},
    },
};

/// The ids of all that is in the region that is read.
pub struct Ids(MeshPipelines);

impl Pass for Ids {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::Ids] })
    }

    fn new(_: &Gpu) -> Self {
        Self(MeshPipelines::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let region = context.settings.id_region.unwrap_or(whole(context.view));
        draw_ids(context, &mut self.0, region, None, Resource::Ids);
    }
}

/// The ids of the outlined instances alone, whatever is in front of them.
pub struct SelectionIds(MeshPipelines);

impl Pass for SelectionIds {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::SelectionIds] })
    }

    fn new(_: &Gpu) -> Self {
        Self(MeshPipelines::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        draw_ids(context, &mut self.0, whole(context.view), Some(context.selection), Resource::SelectionIds);
    }
}

fn whole(view: &View) -> Region {
    Region { origin: UVec2::ZERO, size: view.size, has_see_through: true }
}

/// Draws all instances in a region, or only these slots.
fn draw_ids(
    context: &mut PassContext<'_>,
    pipelines: &mut MeshPipelines,
    region: Region,
    only: Option<&[u32]>,
    output: Resource,
) {
    context.gpu.mark("ids");
    let view = View { supersampling: 1, accumulation: None, ..context.view.clone() };
    let mut camera = Camera::new(&view, &context.gpu.caps, context.meshes.scene.batches.stroke_width);
    camera.crop(region.origin, region.size);
    let mut uniform = camera.uniform(&view, 0.0);
    uniform.camera = context.camera.seen_from(camera.origin(), camera.eye());
    context.set_camera(uniform);

    let PassContext { gpu, frame, meshes, shared, .. } = context;
    let slots = meshes.cpu_culler.list_for_ids(gpu, meshes.scene, &camera.cull, only, region.has_see_through);
    if output == Resource::Ids {
        slots.clone_into(&mut frame.id_slots);
    }
    meshes.bind_pages(gpu);
    pipelines.prepare(MeshPass::Ids { has_normals: false }, meshes);
    let ids = frame.create_target(gpu, TextureDesc::drawn("ids", region.size, ID_FORMAT).readable());
    let depth = frame.create_target(gpu, TextureDesc::drawn("ids", region.size, meshes.depth_format));
    let mut pass = begin_pass(
        &mut gpu.encoder,
        "ids",
        &[color_attachment(&ids.view, true)],
        depth_attachment(&depth.view, true, false),
    );
    let mut recorder = MeshRecorder::new(&mut pass, &mut gpu.pipelines, pipelines, meshes, &shared.depth_view);
    recorder.draw_direct(&meshes.cpu_culler.solid);
    recorder.draw_caps(|surface| region.has_see_through || !surface.is_see_through());
    frame.set_texture(output, &ids.view);
}
