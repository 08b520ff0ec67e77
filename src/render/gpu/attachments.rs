//! Shorthands for starting render passes.

use glam::UVec2;

use super::FrameEncoder;

/// Begins a render pass with any number of colour attachments.
pub fn begin_pass<'encoder>(
    encoder: &'encoder mut FrameEncoder,
    label: &str,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
) -> wgpu::RenderPass<'encoder> {
    encoder.begin_render_pass(wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}

pub fn operations<T>(clear_value: T, clears: bool, stores: bool) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: if clears { wgpu::LoadOp::Clear(clear_value) } else { wgpu::LoadOp::Load },
        store: if stores { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
    }
}

pub fn color_attachment(view: &wgpu::TextureView, clears: bool) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = operations(wgpu::Color::TRANSPARENT, clears, true);
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub fn depth_attachment(
    view: &wgpu::TextureView,
    clears: bool,
    stores: bool,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(operations(0.0, clears, stores)),
        // Each cap leaves the stencil as it found it.
        stencil_ops: view.texture().format().has_stencil_aspect().then(|| operations(0, true, false)),
    })
}

/// Sets the viewport and the scissor to a square tile of an atlas.
pub fn set_tile(pass: &mut wgpu::RenderPass<'_>, corner: UVec2, size: u32) {
    pass.set_viewport(corner.x as f32, corner.y as f32, size as f32, size as f32, 0.0, 1.0);
    pass.set_scissor_rect(corner.x, corner.y, size, size);
}
