//! What a cached shadow map depends on, besides its light and the places of its casters.

use crate::render::view::{CameraUniform, PassContext, ShadowInputs};

/// The values that a tile was drawn with. A part is `None` if none of its casters depends on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InputValues {
    live_mask_revision: u64,
    shader_revision: Option<u64>,
    partial_caster_revision: Option<u64>,
    time: Option<f32>,
    camera: Option<CameraUniform>,
}

impl InputValues {
    pub fn now(context: &PassContext<'_>, used: ShadowInputs) -> Self {
        let materials = &context.resources.materials;
        Self {
            live_mask_revision: materials.live_mask_revision,
            shader_revision: used
                .shaders
                .then(|| materials.shader_revision + context.gpu.pipelines.user_shaders.refusals),
            partial_caster_revision: used.partial_casters.then_some(materials.partial_caster_revision),
            time: context.view.time.filter(|_| used.time),
            camera: used.camera.then(|| context.camera.seen_from(Default::default(), Default::default())),
        }
    }

    pub fn are_current(self, context: &PassContext<'_>) -> bool {
        let (shaders, time, camera) = (self.shader_revision.is_some(), self.time.is_some(), self.camera.is_some());
        let partial_casters = self.partial_caster_revision.is_some();
        self == Self::now(context, ShadowInputs { shaders, partial_casters, time, camera, particles: false })
    }
}
