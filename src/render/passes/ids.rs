//! Which instance each pixel shows: for picking, for reading ids and depth, and for outlines.

use glam::{UVec2, Vec4};

use super::{
    Camera,
    camera::ViewUniform,
    color_attachment, cover_by, depth_attachment,
    meshes::{MeshRecorder, Stage},
};
use crate::{
    asset::color,
    command::{Outline, Region, View},
    render::{
        cull::CpuCuller,
        gpu::{BindGroupCache, Binding, Gpu, TextureDesc, bind_group, default_view, size_of_view},
        pipelines::{DEPTH_FORMAT, ID_FORMAT, MeshPass, Screen},
        resources::Resources,
        scene::Scene,
    },
};

pub struct IdPass {
    culler: CpuCuller,
    view_uniform: wgpu::Buffer,
    view_bindings: wgpu::BindGroup,
    /// The ids, and their depth buffer.
    targets: Option<[wgpu::TextureView; 2]>,
    /// The slot of each id in those, from 1 on.
    pub slots: Vec<u32>,
    outline_uniform: wgpu::Buffer,
    outline_bindings: BindGroupCache,
}

impl IdPass {
    pub fn new(gpu: &Gpu) -> Self {
        let view_uniform = gpu.uniform::<ViewUniform>("id view");
        Self {
            culler: CpuCuller::default(),
            view_bindings: bind_group(
                &gpu.device,
                &gpu.pipelines.layouts.depth_view,
                &[(0, Binding::Buffer(&view_uniform))],
            ),
            view_uniform,
            targets: None,
            slots: Vec::new(),
            outline_uniform: gpu.uniform::<Vec4>("outline"),
            outline_bindings: BindGroupCache::default(),
        }
    }

    /// Draws a region of a view: all in it, or only these slots.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        (scene, resources): (&mut Scene, &Resources),
        view: &View,
        region: Region,
        only: Option<&[u32]>,
    ) -> wgpu::TextureView {
        gpu.mark("ids");
        let plain = View { supersampling: 1, accumulation: None, ..view.clone() };
        let mut camera = Camera::new(&plain, &gpu.caps, scene.batches.stroke_width);
        camera.crop(region.origin, region.size);
        gpu.write(&self.view_uniform, 0, &[camera.uniform(&plain, 0.0)]);
        self.culler.list_for_ids(gpu, scene, &camera.cull, only, region.has_see_through).clone_into(&mut self.slots);

        self.targets.take_if(|[ids, _]| size_of_view(ids) != region.size);
        let [ids, depth] = self.targets.get_or_insert_with(|| {
            let [ids, depth] = [ID_FORMAT, DEPTH_FORMAT].map(|format| TextureDesc::drawn("ids", region.size, format));
            [TextureDesc { usage: ids.usage | wgpu::TextureUsages::COPY_SRC, ..ids }, depth]
                .map(|shape| default_view(&gpu.texture(shape)))
        });
        let mut stage = Stage { scene, resources, culler: &mut self.culler, draws: 0 };
        stage.bind_pages(gpu);
        let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("ids"),
            color_attachments: &[color_attachment(ids, true)],
            depth_stencil_attachment: depth_attachment(depth, true, false),
            ..Default::default()
        });
        stage.draw_direct(
            &mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Ids, &self.view_bindings),
            &stage.culler.solid,
        );
        ids.clone()
    }

    /// Draws a view's outline around these slots, over its finished picture.
    pub fn outline(
        &mut self,
        gpu: &mut Gpu,
        subject: (&mut Scene, &Resources),
        view: &View,
        (outline, slots): (&Outline, &[u32]),
        target: &wgpu::TextureView,
    ) {
        let ids = self.draw(
            gpu,
            subject,
            view,
            Region { origin: UVec2::ZERO, size: view.size, has_see_through: true },
            Some(slots),
        );
        let format = target.texture().format();
        let color = if format.is_srgb() { outline.color } else { outline.color.map(color::srgb_from_linear) };
        gpu.write(&self.outline_uniform, 0, &[color.extend(outline.width.clamp(0.0, 8.0))]);
        let bound = [(0, Binding::Buffer(&self.outline_uniform)), (1, Binding::Texture(&ids))];
        // It leaves most pixels alone, so the target must be kept.
        cover_by(0.0, gpu, Screen::Outline(format), &mut self.outline_bindings, &bound, target);
    }
}
