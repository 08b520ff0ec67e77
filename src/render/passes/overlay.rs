//! The view's 2D overlay, drawn last.

use glam::Vec3;

use crate::{
    command::{Background, View},
    render::{
        gpu::Gpu,
        pipelines::PipelineSlot,
        view::{Access, Pass, PassContext, Resource, ViewSettings},
    },
};

pub struct Overlay(PipelineSlot);

/// The colour to clear to, if the overlay is all that the view shows.
fn plain_background(view: &View) -> Option<Vec3> {
    match view.background {
        Background::Color(color) if view.layers == 0 => Some(color),
        _ => None,
    }
}

impl Pass for Overlay {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let (overlay, writes) = (settings.view.overlay.as_ref()?, &[Resource::Picture]);
        match plain_background(&settings.view) {
            // It then reads nothing, so no other pass runs.
            Some(_) => Some(Access { reads: &[], writes }),
            None => (!overlay.is_empty()).then_some(Access { reads: writes, writes }),
        }
    }

    fn new(_: &Gpu) -> Self {
        Self(PipelineSlot::default())
    }

    fn record(&mut self, PassContext { gpu, view, frame, resources, overlays, feedback, .. }: &mut PassContext<'_>) {
        let Some(overlay) = &view.overlay else { return };
        let target = frame.texture(Resource::Picture);
        feedback.errors.extend(overlays.draw(gpu, resources, &mut self.0, overlay, plain_background(view), &target));
    }
}
