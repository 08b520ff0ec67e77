//! Creases, silhouettes and hidden-line drawings. One draw marks the edges in the pictures of surfaces, and another widens them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::{
    asset::color::srgb_from_linear,
    command::Background,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, TextureDesc, fullscreen_program, size_of_view},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::MASK_FORMAT,
        view::{Access, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!("common/math", "common/fullscreen", "common/packing", "passes/edges");

/// Twin of `Edges` in `shaders/passes/edges.wgsl`. Colours are premultiplied sRGB.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EdgesUniform {
    color: Vec4,
    paper: Vec4,
    backdrop: Vec4,
    width: f32,
    crease_cosine: f32,
    texel_size: Vec2,
}

pub struct Edges {
    uniform: wgpu::Buffer,
    find: FullscreenDraw,
    draw: FullscreenDraw,
}

impl Pass for Edges {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let reads = &[Resource::Picture, Resource::OpaqueSurfaces, Resource::NearestSurfaces];
        // A drawing does not read the picture, so nothing is shaded for it.
        let reads = if settings.view.edges?.paper.is_some() { &reads[1..] } else { reads };
        Some(Access { reads, writes: &[Resource::Picture] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<EdgesUniform>("edges"), find: Default::default(), draw: Default::default() }
    }

    fn record(&mut self, PassContext { gpu, view, camera, frame, .. }: &mut PassContext<'_>) {
        let Some(edges) = view.edges else { return };
        gpu.mark("edges");
        let (opaque, target) = (frame.texture(Resource::OpaqueSurfaces), frame.texture(Resource::Picture));
        let (size, format) = (size_of_view(&opaque), target.texture().format());
        let (scale, texel) = (size.x / view.size.x, 2.0 * camera.half_extent.y / size.y as f32);
        let encoded = |color: Vec3| color.saturate().map(srgb_from_linear).extend(1.0);
        let paper = encoded(edges.paper.unwrap_or_default());
        let uniform = EdgesUniform {
            color: encoded(edges.color.truncate()) * edges.color.w.clamp(0.0, 1.0),
            paper,
            backdrop: match view.background {
                Background::Color(color) => encoded(color),
                Background::Environment => paper,
                Background::Transparent => Vec4::ZERO,
            },
            width: edges.width * scale as f32,
            crease_cosine: edges.crease_angle.cos(),
            texel_size: if camera.cull.has_perspective { Vec2::X } else { Vec2::Y } * texel,
        };
        gpu.write(&self.uniform, 0, &[uniform]);

        let marks = frame.create_target(gpu, TextureDesc::drawn("edges", size, MASK_FORMAT));
        let (nearest, opaque) = (frame.binding(Resource::NearestSurfaces), Binding::Texture(&opaque));
        let program = fullscreen_program(&SHADER, "find_fragment").with_constant("HAS_SEE_THROUGH", nearest.is_some());
        let mut bindings = [(0, Binding::Buffer(&self.uniform)), (1, opaque), (2, nearest.unwrap_or(opaque))];
        self.find.draw(
            gpu,
            PipelineDesc::render(program, RenderState::with_targets([MASK_FORMAT])),
            &bindings,
            &marks.view,
        );

        let program = fullscreen_program(&SHADER, "draw_fragment")
            .with_constant("ENCODES", !format.is_srgb())
            .with_constant("IS_DRAWING", edges.paper.is_some())
            .with_constant("SCALE", scale);
        let blend = edges.paper.is_none().then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let state = RenderState::with_targets([wgpu::ColorTargetState { blend, ..format.into() }]);
        bindings[2] = (3, Binding::Texture(&marks.view));
        self.draw.blend(gpu, PipelineDesc::render(program, state), &bindings, &target, edges.paper.is_some().into());
    }
}
