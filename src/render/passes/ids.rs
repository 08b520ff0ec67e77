//! Instance ids and depth for each pixel: for picking, as the mask of an outline, and for edges and labels.

use glam::UVec2;

use crate::{
    command::{Region, View},
    render::{
        gpu::{Gpu, TextureDesc, begin_pass, color_attachment, depth_attachment},
        pipelines::{DepthState, PipelineDesc, RenderState},
        shading::{DATA_FORMAT, ID_FORMAT, MeshPass, depth_test},
        view::{
            Access, Camera, MeshPipelines, MeshRecorder, Pass, PassContext, PointComposite, Resource, ViewSettings,
            point_program,
        },
    },
};

/// The ids of all that is in the region that is read.
pub struct Ids(IdDraw);

impl Pass for Ids {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[Resource::PointImage], writes: &[Resource::Ids] })
    }

    fn new(_: &Gpu) -> Self {
        Self(IdDraw::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let region = context.settings.id_region.unwrap_or(whole(context.view, true));
        self.0.record(context, region, None, Resource::Ids);
    }
}

/// The ids of the outlined instances alone, whatever is in front of them.
pub struct SelectionIds(IdDraw);

impl Pass for SelectionIds {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::SelectionIds] })
    }

    fn new(_: &Gpu) -> Self {
        Self(IdDraw::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        self.0.record(context, whole(context.view, true), Some(context.selection), Resource::SelectionIds);
    }
}

/// Ids with normals, of the opaque things or of all.
pub struct Surfaces<const SEE_THROUGH: bool>(IdDraw);

impl<const SEE_THROUGH: bool> Pass for Surfaces<SEE_THROUGH> {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let writes = if SEE_THROUGH { &[Resource::NearestSurfaces] } else { &[Resource::OpaqueSurfaces] };
        (settings.has_see_through || !SEE_THROUGH).then_some(Access { reads: &[Resource::PointImage], writes })
    }

    fn new(_: &Gpu) -> Self {
        Self(IdDraw::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let output = if SEE_THROUGH { Resource::NearestSurfaces } else { Resource::OpaqueSurfaces };
        self.0.record(context, whole(context.view, SEE_THROUGH), None, output);
    }
}

fn whole(view: &View, has_see_through: bool) -> Region {
    Region { origin: UVec2::ZERO, size: view.size, has_see_through }
}

#[derive(Default)]
struct IdDraw {
    pipelines: MeshPipelines,
    points: PointComposite,
}

impl IdDraw {
    /// Draws all instances in a region, or only these slots.
    fn record(&mut self, context: &mut PassContext<'_>, region: Region, only: Option<&[u32]>, output: Resource) {
        context.gpu.mark("ids");
        let has_normals = matches!(output, Resource::OpaqueSurfaces | Resource::NearestSurfaces);
        let smooths_edges = has_normals && context.view.edges.is_some() && context.view.msaa;
        let view = View { supersampling: 1 + u32::from(smooths_edges), accumulation: None, ..context.view.clone() };
        let mut camera = Camera::new(&view, &context.gpu.caps, context.meshes.scene.batches.stroke_width);
        let size = region.size * camera.supersampling;
        camera.crop(region.origin, size);
        let mut uniform = camera.uniform(&view, 0.0);
        uniform.camera = context.camera.seen_from(camera.origin(), camera.eye());
        context.set_camera(uniform);

        let PassContext { gpu, frame, meshes, shared, .. } = context;
        let slots = meshes.cpu_culler.list_for_ids(gpu, meshes.scene, &camera.cull, only, region.has_see_through);
        if output == Resource::Ids {
            slots.clone_into(&mut frame.id_slots);
        }
        meshes.bind_pages(gpu);
        self.pipelines.prepare(MeshPass::Ids { has_normals }, meshes);

        let format = if has_normals { DATA_FORMAT } else { ID_FORMAT };
        let ids = frame.create_target(gpu, TextureDesc::drawn("ids", size, format).readable());
        let depth = frame.create_target(gpu, TextureDesc::drawn("ids", size, meshes.depth_format));
        let (color, depth) = (color_attachment(&ids.view, true), depth_attachment(&depth.view, true, false));
        let mut pass = begin_pass(&mut gpu.encoder, "ids", &[color], depth);
        let points = frame.binding(Resource::PointImage);
        self.points.record(&mut pass, &gpu.device, &mut gpu.pipelines, shared, points, || {
            let depth = Some(DepthState { format: meshes.depth_format, ..depth_test(true) });
            PipelineDesc::render(
                point_program("point_id"),
                RenderState { depth, ..RenderState::with_targets([format]) },
            )
        });
        let mut recorder =
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, &shared.depth_view);
        recorder.draw_direct(&meshes.cpu_culler.solid);
        recorder.draw_caps(|surface| region.has_see_through || !surface.is_see_through());
        frame.set_texture(output, &ids.view);
    }
}
