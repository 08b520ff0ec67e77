use std::sync::Arc;

use crate::{
    asset::{ColorLut, ShaderInstance},
    command::{AutoExposure, DepthOfField, View},
};

/// Effects for the world's views. Each field is as [`View`]'s of that name.
///
/// On an actor that has a camera, it is for that camera's views alone, and on a pawn for its player's. Of several, the
/// effects add up, and otherwise the one that was registered last wins.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the view's")]
pub struct PostProcess {
    pub auto_exposure: Option<AutoExposure>,
    pub depth_of_field: Option<DepthOfField>,
    pub effects: Vec<ShaderInstance>,
    pub color_grading: Option<Arc<ColorLut>>,
}

impl PostProcess {
    pub(in crate::world) fn apply(&self, view: &mut View) {
        view.auto_exposure = self.auto_exposure.or(view.auto_exposure);
        view.depth_of_field = self.depth_of_field.or(view.depth_of_field);
        view.color_grading = self.color_grading.clone().or(view.color_grading.take());
        view.effects.extend_from_slice(&self.effects);
    }
}
