//! Ambient occlusion from what is on screen: a pass for normals and depth, the horizons in it, then a blur.

use glam::UVec2;

use super::{
    Camera, color_attachment, cover, depth_attachment,
    meshes::{MeshRecorder, Stage},
};
use crate::render::{
    cull::{CullView, Phase},
    gpu::{BindGroupCache, Binding, Gpu, TextureDesc, default_view, size_of_view},
    pipelines::{DEPTH_FORMAT, MeshPass, OPENNESS_FORMAT, RECORD_FORMAT, Screen},
};

pub(super) struct AmbientOcclusion {
    shapes: wgpu::TextureView,
    depth: wgpu::TextureView,
    noisy: wgpu::TextureView,
    smooth: wgpu::TextureView,
    bindings: [BindGroupCache; 2],
}

impl AmbientOcclusion {
    /// Keeps the old one if it still fits.
    pub fn fit<'a>(kept: &'a mut Option<Self>, gpu: &Gpu, size: UVec2) -> &'a mut Self {
        kept.take_if(|kept| size_of_view(&kept.shapes) != size);
        kept.get_or_insert_with(|| {
            let formats = [RECORD_FORMAT, DEPTH_FORMAT, OPENNESS_FORMAT, OPENNESS_FORMAT];
            let [shapes, depth, noisy, smooth] =
                formats.map(|format| default_view(&gpu.texture(TextureDesc::drawn("ambient occlusion", size, format))));
            Self { shapes, depth, noisy, smooth, bindings: Default::default() }
        })
    }

    /// Returns each pixel's open share and depth.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        stage: &mut Stage<'_>,
        camera: &Camera,
        lit: &wgpu::BindGroup,
        view_uniform: &wgpu::Buffer,
    ) -> &wgpu::TextureView {
        gpu.mark("ambient occlusion");
        stage.cull(gpu, &CullView { is_tallied: false, ..camera.cull }, Phase::All);
        let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shapes"),
            color_attachments: &[color_attachment(&self.shapes, true)],
            depth_stencil_attachment: depth_attachment(&self.depth, true, false),
            ..Default::default()
        });
        stage.draw_solid(
            &mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Shapes, lit),
            gpu.caps.has_first_instance,
        );
        drop(pass);

        let (view, [find, smooth]) = ((0, Binding::Buffer(view_uniform)), &mut self.bindings);
        cover(gpu, Screen::FindOpen, find, &[view, (1, Binding::Texture(&self.shapes))], &self.noisy);
        cover(gpu, Screen::SmoothOpen, smooth, &[view, (1, Binding::Texture(&self.noisy))], &self.smooth);
        &self.smooth
    }
}
