//! What a cached shadow map depends on, besides its light and the places of its casters.

use crate::render::view::{CameraUniform, PassContext, ShadowInputs};

/// The values that a tile was drawn with. A part is `None` if none of its casters depends on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InputValues {
    live_mask_revision: u64,
    caster_revision: Option<u64>,
    time: Option<f32>,
    camera: Option<CameraUniform>,
}

impl InputValues {
    pub fn now(context: &PassContext<'_>, used: ShadowInputs) -> Self {
        let materials = &context.resources.materials;
        Self {
            live_mask_revision: materials.live_mask_revision,
            caster_revision: used
                .materials
                .then(|| materials.caster_revision + context.gpu.pipelines.user_shaders.refusals),
            time: context.view.time.filter(|_| used.time),
            camera: used.camera.then(|| context.camera.seen_from(Default::default(), Default::default())),
        }
    }

    pub fn are_current(self, context: &PassContext<'_>) -> bool {
        let (materials, time, camera) = (self.caster_revision.is_some(), self.time.is_some(), self.camera.is_some());
        self == Self::now(context, ShadowInputs { materials, time, camera, particles: false })
    }
}
