use super::{PassContext, Resource};
use crate::render::{
    gpu::{BindGroupCache, Binding},
    shading::SurfaceKey,
};

/// Group 0 of a pass that shades.
#[derive(Default)]
pub struct LightingBindings(BindGroupCache);

impl LightingBindings {
    /// The group that was bound last.
    pub fn current(&self) -> Option<&wgpu::BindGroup> {
        self.0.current()
    }

    /// Binds the lighting resources that the current pass declared, and fallbacks for the rest.
    pub fn bind(&mut self, context: &PassContext<'_>) -> &wgpu::BindGroup {
        self.bind_with(context, Resource::AmbientOcclusion, None, None)
    }

    /// The same, with a choice for the two bindings that serve two purposes, and perhaps the lists of
    /// order-independent transparency.
    pub fn bind_with(
        &mut self,
        context: &PassContext<'_>,
        occlusion_or_prepass: Resource,
        scene_or_decals: Option<&wgpu::TextureView>,
        oit_lists: Option<&wgpu::Buffer>,
    ) -> &wgpu::BindGroup {
        let PassContext { gpu, frame, meshes, resources, environment, shared, .. } = context;
        let buffer = |resource| frame.binding(resource).unwrap_or(Binding::Buffer(&shared.fallback_buffer));
        let texture = |resource, fallback| frame.binding(resource).unwrap_or(Binding::Texture(fallback));
        let bindings = [
            (0, shared.view()),
            (1, buffer(Resource::LightGrid)),
            (2, meshes.scene.lights.gpu_lights.bound()),
            (3, buffer(Resource::LightRanges)),
            (4, buffer(Resource::LightLists)),
            (5, Binding::Texture(&resources.split_sum)),
            (6, Binding::Texture(&environment.specular)),
            (7, Binding::Texture(&environment.diffuse)),
            (8, Binding::Sampler(&shared.sampler)),
            (9, buffer(Resource::ShadowUniform)),
            (10, texture(Resource::ShadowAtlas, &shared.fallback_depth)),
            (11, Binding::Sampler(&shared.shadow_sampler)),
            (12, texture(occlusion_or_prepass, &shared.fallback_data)),
            (13, Binding::Texture(scene_or_decals.unwrap_or(&shared.fallback_color))),
            (14, buffer(Resource::Decals)),
            (16, Binding::Buffer(oit_lists.unwrap_or(&shared.fallback_buffer))),
        ];
        match oit_lists {
            Some(_) => self.0.get(&gpu.device, resources.layouts.oit_view(), &bindings),
            None => self.0.get(&gpu.device, &resources.layouts.lit_view, &bindings[..bindings.len() - 1]),
        }
    }
}

/// Group 0 for each kind of surface. Only the forward pass has different ones.
#[derive(Clone, Copy)]
pub struct ViewGroups<'a> {
    /// With the decals' atlas.
    pub usual: &'a wgpu::BindGroup,
    pub with_scene_color: &'a wgpu::BindGroup,
    /// With the scene's colour, and the prepass in place of the occlusion.
    pub with_scene_depth: &'a wgpu::BindGroup,
}

impl<'a> ViewGroups<'a> {
    pub(super) fn of(&self, surface: SurfaceKey) -> &'a wgpu::BindGroup {
        match (surface.reads_scene_depth(), surface.reads_scene_color()) {
            (true, _) => self.with_scene_depth,
            (false, true) => self.with_scene_color,
            (false, false) => self.usual,
        }
    }
}

impl<'a> From<&'a wgpu::BindGroup> for ViewGroups<'a> {
    fn from(group: &'a wgpu::BindGroup) -> Self {
        Self { usual: group, with_scene_color: group, with_scene_depth: group }
    }
}
