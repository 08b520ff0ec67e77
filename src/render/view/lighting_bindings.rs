use super::{PassContext, Resource};
use crate::render::gpu::{BindGroupCache, Binding};

/// Group 0 of a pass that shades.
#[derive(Default)]
pub struct LightingBindings(BindGroupCache);

impl LightingBindings {
    /// Binds the lighting resources that the current pass declared, and fallbacks for the rest.
    pub fn bind(
        &mut self,
        context: &PassContext<'_>,
        refraction_source: Option<&wgpu::TextureView>,
    ) -> &wgpu::BindGroup {
        let PassContext { gpu, frame, meshes, resources, environment, shared, .. } = context;
        let buffer = |resource| frame.binding(resource).unwrap_or(Binding::Buffer(&shared.fallback_buffer));
        let texture = |resource, fallback| frame.binding(resource).unwrap_or(Binding::Texture(fallback));
        let bindings = [
            (0, Binding::Buffer(&shared.view_uniform)),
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
            (12, texture(Resource::AmbientOcclusion, &shared.fallback_data)),
            (13, buffer(Resource::ReflectiveShadowUniform)),
            (14, Binding::Texture(refraction_source.unwrap_or(&shared.fallback_color))),
        ];
        self.0.get(&gpu.device, &resources.layouts.lit_view, &bindings)
    }
}
