//! What the forward pass draws to, and the render passes that it is split into.

use std::{cell::Cell, sync::Arc};

use glam::{UVec2, Vec3};

use crate::{
    asset::color::srgb_from_linear,
    render::{
        cull::DepthPyramid,
        gpu::{
            BlurChain, FrameEncoder, HDR_FORMAT, Target, TextureDesc, begin_pass, color_attachment, depth_attachment,
            operations,
        },
        pipelines::{DepthState, PipelineDesc, Program, RenderState},
        shading::{MASK_FORMAT, depth_test, multisample},
        view::{ChannelTargets, PassContext, Resource, backdrop},
    },
};

pub(super) struct Targets {
    pub color: wgpu::TextureView,
    multisampled_color: Option<Arc<Target>>,
    pub depth: Arc<Target>,
    /// With any, there is one render pass: nothing is see-through, or culled by occlusion.
    channels: ChannelTargets,
    pub depth_pyramid: Option<Arc<Target>>,
    pub refraction_source: Option<Arc<Target>>,
    /// If anything in the scene skips tone mapping.
    pub exact_mask: Option<Resolved>,
    msaa: bool,
    clear_color: wgpu::Color,
    has_begun: Cell<bool>,
}

/// What follows a render pass.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    MoreDraws,
    /// A copy of the colour, and then more draws.
    Copy,
    Nothing,
}

fn attachment(label: &'static str, size: UVec2, format: wgpu::TextureFormat, msaa: bool) -> TextureDesc {
    let (samples, usage) = (multisample(msaa).count, wgpu::TextureUsages::RENDER_ATTACHMENT);
    TextureDesc { samples, usage, ..TextureDesc::drawn(label, size, format) }
}

/// One more target with the size and samples of the picture, which one render pass fills.
pub(super) struct Resolved {
    pub resolved: Arc<Target>,
    multisampled: Option<Arc<Target>>,
}

impl Resolved {
    pub fn new(context: &mut PassContext<'_>, label: &'static str, format: wgpu::TextureFormat) -> Self {
        let (size, msaa) = (context.target_size(), context.settings.shading.msaa);
        let mut create = |desc| context.frame.create_target(context.gpu, desc);
        let multisampled = msaa.then(|| create(attachment(label, size, format, msaa)));
        Self { resolved: create(TextureDesc::drawn(label, size, format)), multisampled }
    }

    pub fn attachment(&self) -> Option<wgpu::RenderPassColorAttachment<'_>> {
        Some(wgpu::RenderPassColorAttachment {
            view: &self.multisampled.as_ref().unwrap_or(&self.resolved).view,
            depth_slice: None,
            resolve_target: self.multisampled.as_ref().map(|_| &self.resolved.view),
            ops: operations(wgpu::Color::TRANSPARENT, true, self.multisampled.is_none()),
        })
    }
}

impl Targets {
    pub fn new(context: &mut PassContext<'_>, culls_occluded: bool, refracts: bool, early_backdrop: Vec3) -> Self {
        let picture = context.settings.shading.tone_mapping.map(|_| context.frame.texture(Resource::Picture));
        let finished = backdrop(context.view).saturate().map(srgb_from_linear).with_w(backdrop(context.view).w);
        let [r, g, b, a] = if picture.is_some() { finished } else { early_backdrop.extend(0.0) }.as_dvec4().into();
        let (size, msaa) = (context.target_size(), context.settings.shading.msaa);
        let channels = context.frame.create_channels(context.gpu, context.settings.shading.channels, size);
        let mut depth = attachment("depth", size, context.meshes.depth_format, msaa);
        depth.usage.set(wgpu::TextureUsages::TEXTURE_BINDING, culls_occluded);
        let has_exact = context.frame.binding(Resource::PointImage).is_some()
            || context.meshes.scene.batches.surfaces().iter().any(|surface| surface.is_exact);
        let exact_mask = has_exact.then(|| Resolved::new(context, "exact mask", MASK_FORMAT));
        let mut create = |desc| context.frame.create_target(context.gpu, desc);
        Self {
            color: picture.unwrap_or_else(|| create(TextureDesc::drawn("HDR", size, HDR_FORMAT)).view.clone()),
            multisampled_color: msaa.then(|| create(attachment("HDR samples", size, HDR_FORMAT, msaa))),
            depth: create(depth),
            channels,
            depth_pyramid: culls_occluded.then(|| create(DepthPyramid::texture_desc(size))),
            refraction_source: refracts.then(|| create(BlurChain::texture_desc("refraction", size, u32::MAX))),
            msaa,
            exact_mask,
            clear_color: wgpu::Color { r, g, b, a },
            has_begun: false.into(),
        }
    }

    pub fn begin_mask_pass<'encoder>(
        &self,
        encoder: &'encoder mut FrameEncoder,
        mask: &Resolved,
    ) -> wgpu::RenderPass<'encoder> {
        begin_pass(encoder, "exact mask", &[mask.attachment()], depth_attachment(&self.depth.view, false, false))
    }

    /// A pipeline for one of the render passes. With `writes_depth` it tests depth, and says whether it writes that too.
    pub fn pipeline(
        &self,
        program: Program,
        blend: Option<wgpu::BlendState>,
        writes_depth: Option<bool>,
    ) -> PipelineDesc {
        let untested = DepthState { compare: wgpu::CompareFunction::Always, ..depth_test(false) };
        let depth =
            DepthState { format: self.depth.view.texture().format(), ..writes_depth.map_or(untested, depth_test) };
        let state = RenderState {
            depth: Some(depth),
            multisample: multisample(self.msaa),
            ..RenderState::with_targets([wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }])
        };
        PipelineDesc::render(program, state)
    }

    pub fn mask_pipeline(&self, program: Program) -> PipelineDesc {
        let mut desc = self.pipeline(program, None, Some(false));
        desc.state.iter_mut().for_each(|state| state.targets[0] = Some(MASK_FORMAT.into()));
        desc
    }

    fn drawn_color(&self) -> &wgpu::TextureView {
        self.multisampled_color.as_ref().map_or(&self.color, |samples| &samples.view)
    }

    /// For a render pass between two of the forward pass's own.
    pub fn kept_color(&self) -> Option<wgpu::RenderPassColorAttachment<'_>> {
        color_attachment(self.drawn_color(), false)
    }

    pub fn begin_pass<'encoder>(&self, encoder: &'encoder mut FrameEncoder, next: Next) -> wgpu::RenderPass<'encoder> {
        let (is_first, is_last) = (!self.has_begun.replace(true), next == Next::Nothing);
        let color = wgpu::RenderPassColorAttachment {
            view: self.drawn_color(),
            depth_slice: None,
            resolve_target: (self.msaa && next != Next::MoreDraws).then_some(&self.color),
            ops: operations(self.clear_color, is_first, !(self.msaa && is_last)),
        };
        let depth = depth_attachment(&self.depth.view, is_first, !is_last || self.exact_mask.is_some());
        begin_pass(encoder, "forward", &self.channels.attachments(Some(color)), depth)
    }
}
