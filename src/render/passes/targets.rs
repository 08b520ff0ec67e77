use glam::UVec2;

use crate::render::{
    cull::DepthPyramid,
    gpu::{Gpu, TextureDesc, default_view},
    pipelines::{DEPTH_FORMAT, HDR_FORMAT},
};

/// The textures that a view is drawn into before it is tone-mapped.
pub(super) struct Targets {
    pub hdr: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    pub pyramid: Option<DepthPyramid>,
    made_for: (UVec2, bool, bool),
}

impl Targets {
    /// Keeps the old ones if they still fit.
    pub fn fit<'a>(targets: &'a mut Option<Self>, gpu: &Gpu, size: UVec2, msaa: bool, occludes: bool) -> &'a mut Self {
        let made_for = (size, msaa, occludes);
        targets.take_if(|targets| targets.made_for != made_for);
        targets.get_or_insert_with(|| {
            let attachment = |label, format, is_read| {
                let shape = TextureDesc::drawn(label, size, format);
                let usage = if is_read { shape.usage } else { wgpu::TextureUsages::RENDER_ATTACHMENT };
                default_view(&gpu.texture(TextureDesc { samples: if msaa { 4 } else { 1 }, usage, ..shape }))
            };
            Self {
                hdr: default_view(&gpu.texture(TextureDesc::drawn("HDR", size, HDR_FORMAT))),
                multisampled: msaa.then(|| attachment("HDR samples", HDR_FORMAT, false)),
                depth: attachment("depth", DEPTH_FORMAT, occludes),
                pyramid: occludes.then(|| DepthPyramid::new(gpu, size)),
                made_for,
            }
        })
    }

    /// `is_read` says that the picture so far is wanted in `hdr`, though more will be drawn.
    pub fn begin_pass<'encoder>(
        &self,
        encoder: &'encoder mut wgpu::CommandEncoder,
        is_first: bool,
        is_last: bool,
        is_read: bool,
    ) -> wgpu::RenderPass<'encoder> {
        let resolves = (is_last || is_read) && self.multisampled.is_some();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("forward"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.hdr),
                depth_slice: None,
                resolve_target: resolves.then_some(&self.hdr),
                ops: super::operations(wgpu::Color::TRANSPARENT, is_first, !(resolves && is_last)),
            })],
            depth_stencil_attachment: super::depth_attachment(&self.depth, is_first, !is_last),
            ..Default::default()
        })
    }
}
