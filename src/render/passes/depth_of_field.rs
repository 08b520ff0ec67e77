//! Depth of field: the blur of a thin lens, from the depth of the prepass.

use bytemuck::{Pod, Zeroable};

use crate::render::{
    gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, fullscreen_program},
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

pub static SHADER: Shader =
    shader!("common/math", "common/fullscreen", "common/depth_normals", "passes/depth_of_field");

/// Of the picture's height. A wider circle would show the gaps between its taps.
const MAX_RADIUS: f32 = 0.02;

/// Twin of `Lens` in `shaders/passes/depth_of_field.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LensUniform {
    focus_distance: f32,
    far_radius: f32,
    max_radius: f32,
    padding: f32,
}

pub struct DepthOfField {
    uniform: wgpu::Buffer,
    draw: FullscreenDraw,
}

impl Pass for DepthOfField {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let access = Access { reads: &[Resource::HdrColor, Resource::DepthNormals], writes: &[Resource::HdrColor] };
        settings.view.depth_of_field.map(|_| access)
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<LensUniform>("lens"), draw: FullscreenDraw::default() }
    }

    fn record(&mut self, PassContext { gpu, view, camera, frame, .. }: &mut PassContext<'_>) {
        let Some(lens) = view.depth_of_field else { return };
        gpu.mark("depth of field");
        // What is infinitely far covers a circle as wide as the aperture on the plane of focus.
        let (size, focus_distance) = (camera.cull.size, lens.focus_distance);
        let seen_height = 2.0 * camera.half_extent.y * if camera.cull.has_perspective { focus_distance } else { 1.0 };
        let far_radius = lens.aperture / 2.0 / seen_height * size.y as f32;
        let max_radius = (MAX_RADIUS * size.y as f32).max(2.0);
        gpu.write(&self.uniform, 0, &[LensUniform { focus_distance, far_radius, max_radius, padding: 0.0 }]);

        let (color, depth) = (frame.texture(Resource::HdrColor), frame.texture(Resource::DepthNormals));
        let target = frame.create_target(gpu, TextureDesc::drawn("depth of field", size, HDR_FORMAT));
        let pipeline = PipelineDesc::render(
            fullscreen_program(&SHADER, "fullscreen_fragment"),
            RenderState::with_targets([HDR_FORMAT]),
        );
        let bindings =
            [(0, Binding::Buffer(&self.uniform)), (1, Binding::Texture(&color)), (2, Binding::Texture(&depth))];
        self.draw.draw(gpu, pipeline, &bindings, &target.view);
        frame.set_texture(Resource::HdrColor, &target.view);
    }
}
