//! Order-independent transparency, in three steps:
//!
//! 1. The blended surfaces are drawn without shading or MSAA, and each pixel lists the depth and alpha of its nearest eight.
//! 2. They are drawn again, shaded. Each fragment dims the picture, and adds its colour to a sum, weighted by the
//!    transmittance that its list has in front of it.
//! 3. The sum is normalised and added to the picture.
//!
//! This is McGuire and Bavoil's weighted blending (2013), with true weights. Since it normalises, a wrong weight, at an edge
//! or past the eighth layer, only shifts the mix of colours. Memory is fixed, and the order of drawing does not matter.
//!
//! Where a sorted surface is in view too, such as glass or smoke, steps 2 and 3 run before the sorted ones for what is behind
//! the nearest of them, the *divider*, and again afterwards for the rest.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::targets::{Resolved, Targets};
use crate::render::{
    gpu::{
        Binding, DEPTH_FORMAT, FullscreenDraw, Gpu, Target, TextureDesc, begin_pass, depth_attachment,
        fullscreen_program,
    },
    pipelines::{PipelineDesc, Pipelines, Shader, shader},
    shading::{BlendMode, MeshPass, OIT_FORMATS, Shading, SurfaceKey, blend_state},
    view::{LightingBindings, MeshDrawer, MeshPipelines, MeshRecorder, PassContext},
};

pub static COMPOSITE: Shader = shader!("common/math", "common/fullscreen", "oit/composite");

/// Twin of the constant in `shaders/oit/lists.wgsl`.
const PIXEL_WORDS: u64 = 10;
/// It holds a list for each pixel of 4K. A larger target shares each list among its pixels.
const MOST_LIST_BYTES: u64 = 320 << 20;

/// Twin of `ListsHeader` in `shaders/oit/lists.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct ListsHeader {
    width: u32,
    halvings: u32,
    is_behind: u32,
    padding: u32,
}

/// Which fragments are drawn, by the divider of their pixel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Behind,
    InFront,
}

/// What a frame's steps share.
struct Buffers {
    lists: Arc<wgpu::Buffer>,
    header: ListsHeader,
    /// No opaque surface is in it. What they hide is listed too, behind all that is seen.
    depth: Arc<Target>,
    sums: [Resolved; 2],
}

#[derive(Default)]
pub(super) struct Oit {
    depth_pipelines: MeshPipelines,
    color_pipelines: MeshPipelines,
    lighting: LightingBindings,
    composite: FullscreenDraw,
    buffers: Option<Buffers>,
}

/// Whether a sorted surface is drawn between the two sides.
pub(super) fn divides(surface: SurfaceKey) -> bool {
    surface.depth.tests
}

pub(super) fn composite_pipeline(targets: &Targets) -> PipelineDesc {
    targets.pipeline(fullscreen_program(&COMPOSITE, "fullscreen_fragment"), Some(blend_state(BlendMode::Add)), None)
}

impl Oit {
    /// `waits` says whether this frame may wait for pipelines.
    pub fn prepare(&mut self, context: &mut PassContext<'_>, waits: bool) {
        let (size, caps) = (context.target_size(), context.gpu.caps);
        let bytes_at = |halvings| {
            size_of::<ListsHeader>() as u64 + grid_size(size, halvings).as_u64vec2().element_product() * PIXEL_WORDS * 4
        };
        let fits = |&halvings: &u32| bytes_at(halvings) <= MOST_LIST_BYTES.min(caps.binding_bytes);
        let halvings = (0..16).find(fits).expect("one pixel's list fits");
        let sums = OIT_FORMATS.map(|format| Resolved::new(context, "OIT", format));
        let PassContext { gpu, frame, settings, meshes, .. } = context;
        let grid = grid_size(size, halvings);
        let depth = frame.create_target(gpu, TextureDesc::drawn("OIT", grid, DEPTH_FORMAT));
        let lists = gpu.scratch_buffer("OIT lists", bytes_at(halvings));

        self.depth_pipelines.prepare(MeshPass::OitDepths, meshes);
        self.color_pipelines.prepare(MeshPass::Forward(Shading { is_oit: true, ..settings.shading }), meshes);
        for pipelines in [&mut self.depth_pipelines, &mut self.color_pipelines] {
            pipelines.is_first_frame &= waits;
            pipelines.prewarm_where(gpu, meshes, |surface| {
                surface.is_order_independent() && !(meshes.skips_traced && surface.is_traced())
            });
        }
        self.lighting.bind_with(context, context.indirect_light(), context.resources.decal_atlas.view(), Some(&lists));
        let header = ListsHeader { width: grid.x, halvings, ..ListsHeader::default() };
        self.buffers = Some(Buffers { lists, header, depth, sums });
    }

    /// Step 1.
    pub fn list_fragments(&mut self, gpu: &mut Gpu, meshes: &MeshDrawer<'_>) {
        let (Some(buffers), Some(lighting)) = (&self.buffers, self.lighting.current()) else { return };
        gpu.mark("transparency");
        gpu.encoder.clear_buffer(&buffers.lists, 0, None);
        gpu.write(&buffers.lists, 0, &[buffers.header]);
        let depth = depth_attachment(&buffers.depth.view, true, false);
        let mut pass = begin_pass(&mut gpu.encoder, "OIT depths", &[], depth);
        let mut recorder =
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.depth_pipelines, meshes, lighting);
        recorder.draw_unordered(|_| true);
        recorder.draw_where(&meshes.cpu_culler.blended, divides);
    }

    /// Step 2.
    pub fn accumulate(&mut self, gpu: &mut Gpu, meshes: &MeshDrawer<'_>, targets: &Targets, side: Side) {
        let (Some(buffers), Some(lighting)) = (&self.buffers, self.lighting.current()) else { return };
        gpu.write(&buffers.lists, 0, &[ListsHeader { is_behind: (side == Side::Behind).into(), ..buffers.header }]);
        let [sum, coverage] = buffers.sums.each_ref().map(Resolved::attachment);
        let (color, depth) = (targets.kept_color(), depth_attachment(&targets.depth.view, false, true));
        let mut pass = begin_pass(&mut gpu.encoder, "OIT colours", &[color, sum, coverage], depth);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.color_pipelines, meshes, lighting)
            .draw_unordered(|_| true);
    }

    /// Step 3.
    pub fn composite(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        device: &wgpu::Device,
        pipelines: &mut Pipelines,
        targets: &Targets,
    ) {
        let Some(Buffers { sums, .. }) = &self.buffers else { return };
        let bindings = [0, 1].map(|index| (index, Binding::Texture(&sums[index as usize].resolved.view)));
        self.composite.record(pass, device, pipelines, composite_pipeline(targets), &bindings);
    }
}

fn grid_size(target: UVec2, halvings: u32) -> UVec2 {
    target.map(|side| side.div_ceil(1 << halvings))
}
