//! The depth-normal prepass: the geometric normal and view depth of each opaque pixel.

use crate::render::{
    cull::{CullView, Phase},
    gpu::{Gpu, TextureDesc, begin_pass, color_attachment, depth_attachment},
    shading::{DATA_FORMAT, MeshPass},
    view::{Access, LightingBindings, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings},
};

#[derive(Default)]
pub struct DepthNormalPrepass {
    pipelines: MeshPipelines,
    lighting: LightingBindings,
}

impl Pass for DepthNormalPrepass {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::DepthNormals] })
    }

    fn new(_: &Gpu) -> Self {
        Self::default()
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        context.gpu.mark("depth and normals");
        context.set_camera(context.view_uniform());
        let lighting = self.lighting.bind(context);
        let PassContext { gpu, settings, camera, frame, meshes, .. } = context;
        self.pipelines.prepare(MeshPass::DepthNormals, meshes);
        // A new shader or soft surface may have turned the pass on. That is content, for which no frame waits.
        self.pipelines.is_first_frame &= settings.shading.gtao;
        self.pipelines.prewarm(gpu, meshes);
        let [normals, depth] = [DATA_FORMAT, meshes.depth_format]
            .map(|format| frame.create_target(gpu, TextureDesc::drawn("depth and normals", camera.cull.size, format)));
        meshes.cull(gpu, &CullView { is_tallied: false, ..camera.cull }, Phase::All);
        let (color, depth) = (color_attachment(&normals.view, true), depth_attachment(&depth.view, true, false));
        let mut pass = begin_pass(&mut gpu.encoder, "depth and normals", &[color], depth);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
        frame.set_texture(Resource::DepthNormals, &normals.view);
    }
}
