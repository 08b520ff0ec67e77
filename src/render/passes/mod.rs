//! Drawing one view: light clusters, shadows, the forward pass, then tone mapping.

mod camera;
mod clusters;
mod forward;
mod meshes;
mod shadows;
mod targets;

pub(super) use camera::Camera;
pub(super) use forward::ViewPasses;

use super::{
    gpu::{BindGroupCache, Bound, Gpu},
    pipelines::Screen,
};

/// Covers a target with a screen shader.
pub(super) fn cover(
    gpu: &mut Gpu,
    screen: Screen,
    cache: &mut BindGroupCache,
    bound: &[(u32, Bound<'_>)],
    target: &wgpu::TextureView,
) {
    let (pipeline, layout) = gpu.pipelines.screen(screen);
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store };
    let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("screen"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, cache.get(&gpu.device, layout, bound), &[]);
    pass.draw(0..3, 0..1);
}

/// The first pass over a target clears it.
fn operations<T>(clear: T, is_first: bool, is_kept: bool) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: if is_first { wgpu::LoadOp::Clear(clear) } else { wgpu::LoadOp::Load },
        store: if is_kept { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
    }
}

fn depth_attachment(
    view: &wgpu::TextureView,
    is_first: bool,
    is_kept: bool,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(operations(0.0, is_first, is_kept)),
        stencil_ops: None,
    })
}
