//! What the forward pass draws to, and the render passes that it is split into.

use std::{cell::Cell, sync::Arc};

use glam::{UVec2, Vec3};

use crate::{
    asset::color::srgb_from_linear,
    render::{
        cull::DepthPyramid,
        gpu::{
            BlurChain, DEPTH_FORMAT, FrameEncoder, HDR_FORMAT, Target, TextureDesc, begin_pass, color_attachment,
            depth_attachment, operations,
        },
        pipelines::{DepthState, PipelineDesc, Program, RenderState},
        shading::{depth_test, multisample},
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
    pub msaa: bool,
    size: UVec2,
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

impl Targets {
    pub fn new(context: &mut PassContext<'_>, culls_occluded: bool, refracts: bool, early_backdrop: Vec3) -> Self {
        let picture = context.settings.shading.tone_mapping.map(|_| context.frame.texture(Resource::Picture));
        let finished = backdrop(context.view).saturate().map(srgb_from_linear).with_w(backdrop(context.view).w);
        let [r, g, b, a] = if picture.is_some() { finished } else { early_backdrop.extend(0.0) }.as_dvec4().into();
        let (size, msaa) = (context.target_size(), context.settings.shading.msaa);
        let channels = context.frame.create_channels(context.gpu, context.settings.shading.channels, size);
        let mut depth = attachment("depth", size, DEPTH_FORMAT, msaa);
        depth.usage.set(wgpu::TextureUsages::TEXTURE_BINDING, culls_occluded);
        let mut create = |desc| context.frame.create_target(context.gpu, desc);
        Self {
            color: picture.unwrap_or_else(|| create(TextureDesc::drawn("HDR", size, HDR_FORMAT)).view.clone()),
            multisampled_color: msaa.then(|| create(attachment("HDR samples", size, HDR_FORMAT, msaa))),
            depth: create(depth),
            channels,
            depth_pyramid: culls_occluded.then(|| create(DepthPyramid::texture_desc(size))),
            refraction_source: refracts.then(|| create(BlurChain::texture_desc("refraction", size, u32::MAX))),
            msaa,
            size,
            clear_color: wgpu::Color { r, g, b, a },
            has_begun: false.into(),
        }
    }

    /// One more target, with the same size and samples.
    pub fn attachment(&self, label: &'static str, format: wgpu::TextureFormat) -> TextureDesc {
        attachment(label, self.size, format, self.msaa)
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
        let depth = depth_attachment(&self.depth.view, is_first, !is_last);
        begin_pass(encoder, "forward", &self.channels.attachments(Some(color)), depth)
    }
}
