//! Drawing one view: light clusters, shadows, occlusion, the forward pass, then bloom and tone mapping.

mod ambient_occlusion;
mod blur;
mod camera;
mod clusters;
pub(super) mod debug;
mod finish;
mod forward;
mod ids;
mod lit;
mod meshes;
mod occluders;
mod overlay;
mod shadow_atlas;
mod shadow_views;
mod shadows;
mod targets;

pub(super) use camera::Camera;
pub(super) use forward::ViewPasses;
pub(super) use ids::IdPass;
pub(super) use overlay::OverlayPass;

use super::{
    gpu::{BindGroupCache, Binding, Gpu},
    pipelines::Screen,
};

/// Covers a target with a screen shader.
pub(super) fn cover(
    gpu: &mut Gpu,
    screen: Screen,
    cache: &mut BindGroupCache,
    bound: &[(u32, Binding<'_>)],
    target: &wgpu::TextureView,
) {
    cover_by(1.0, gpu, screen, cache, bound, target);
}

/// A screen shader that mixes has this share of the result.
fn cover_by(
    share: f32,
    gpu: &mut Gpu,
    screen: Screen,
    cache: &mut BindGroupCache,
    bound: &[(u32, Binding<'_>)],
    target: &wgpu::TextureView,
) {
    let (pipeline, layout) = gpu.pipelines.screen(screen);
    let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("screen"),
        color_attachments: &[color_attachment(target, share == 1.0)],
        ..Default::default()
    });
    let share = f64::from(share);
    pass.set_pipeline(pipeline);
    pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
    pass.set_bind_group(0, cache.get(&gpu.device, layout, bound), &[]);
    pass.draw(0..3, 0..1);
}

fn color_attachment(view: &wgpu::TextureView, is_first: bool) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = operations(wgpu::Color::TRANSPARENT, is_first, true);
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// Keeps a pass to a square of an atlas.
fn confine(pass: &mut wgpu::RenderPass<'_>, corner: glam::UVec2, size: u32) {
    pass.set_viewport(corner.x as f32, corner.y as f32, size as f32, size as f32, 0.0, 1.0);
    pass.set_scissor_rect(corner.x, corner.y, size, size);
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
