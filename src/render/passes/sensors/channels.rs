//! A sensor's channels, where the forward pass does not write them beside the colour.

use crate::render::{
    gpu::{Gpu, TextureDesc, begin_pass, depth_attachment},
    shading::MeshPass,
    view::{Access, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings},
};

pub struct Channels(MeshPipelines);

impl Pass for Channels {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.sensing.map(|_| Access { reads: &[], writes: &[Resource::Channels] })
    }

    fn new(_: &Gpu) -> Self {
        Self(MeshPipelines::default())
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
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.0, meshes, &shared.depth_view).draw_sensed();
    }
}
