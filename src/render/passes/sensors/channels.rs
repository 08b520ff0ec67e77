//! A sensor's channels, where the forward pass does not write them beside the colour.

use crate::render::{
    gpu::{Gpu, TextureDesc, begin_pass, depth_attachment},
    pipelines::{DepthState, PipelineDesc, RenderState},
    shading::{MeshPass, depth_test},
    view::{
        Access, MeshPipelines, MeshRecorder, Pass, PassContext, PointComposite, Resource, ViewSettings, point_program,
    },
};

pub struct Channels(MeshPipelines, PointComposite);

impl Pass for Channels {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.sensing.map(|_| Access { reads: &[Resource::PointImage], writes: &[Resource::Channels] })
    }

    fn new(_: &Gpu) -> Self {
        Self(MeshPipelines::default(), PointComposite::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (Some(sensing), size) = (context.settings.sensing, context.target_size()) else { return };
        context.gpu.mark("channels");
        context.set_cameras(|uniform| uniform);
        let PassContext { gpu, cameras, frame, meshes, shared, .. } = context;
        meshes.list_tiles(gpu, cameras, true);
        meshes.cpu_culler.upload_sensed(gpu);
        self.0.prepare(MeshPass::Channels { channels: sensing.channels, is_lidar: sensing.lidar().is_some() }, meshes);
        let targets = frame.create_channels(gpu, sensing.channels, size);
        let depth = frame.create_target(gpu, TextureDesc::drawn("channels", size, meshes.depth_format));
        let depth = depth_attachment(&depth.view, true, false);
        let mut pass = begin_pass(&mut gpu.encoder, "channels", &targets.attachments(None), depth);
        let points = frame.binding(Resource::PointImage);
        self.1.record(&mut pass, &gpu.device, &mut gpu.pipelines, shared, points, || {
            let targets = [None].into_iter().chain(sensing.channels.targets(wgpu::ColorWrites::ALL)).collect();
            let depth = Some(DepthState { format: meshes.depth_format, ..depth_test(true) });
            PipelineDesc::render(point_program("point_channels"), RenderState { targets, depth, ..Default::default() })
        });
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.0, meshes, &shared.depth_view).draw_sensed();
    }
}
