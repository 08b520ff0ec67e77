use std::sync::Arc;

use glam::Affine3;

use super::{Appearance, Changes, Materials};
use crate::{
    asset::{Mesh, Skin},
    command::Pose,
};

/// A mesh that joints and morph weights deform. It follows the [`Animator`](crate::animation::Animator) that it is
/// attached to, or is posed by hand.
#[derive(Clone, Debug, Default)]
pub struct SkeletalMesh {
    pub(super) appearance: Appearance,
    leader: Option<(Option<Arc<Skin>>, usize)>,
    joints: Vec<Affine3>,
    morph_weights: Vec<f32>,
}

impl SkeletalMesh {
    /// An unposed mesh with one material, or one for each section.
    pub fn new(mesh: &Arc<Mesh>, materials: impl Into<Materials>) -> Self {
        Self { appearance: Appearance::new(mesh, materials.into()), ..Self::default() }
    }

    /// Takes its pose from its parent animator: the joints of `skin`, and the morph weights of `node`.
    #[must_use]
    pub fn following(self, skin: Option<Arc<Skin>>, node: usize) -> Self {
        Self { leader: Some((skin, node)), ..self }
    }

    /// Poses it by hand. It stops following an animator.
    pub fn set_pose(&mut self, pose: Pose<'_>) {
        self.leader = None;
        pose.joints.clone_into(&mut self.joints);
        pose.morph_weights.clone_into(&mut self.morph_weights);
        self.appearance.changes.add(Changes::POSE);
    }

    pub(in crate::world) fn pose(&self) -> Pose<'_> {
        Pose { joints: &self.joints, morph_weights: &self.morph_weights }
    }

    pub(in crate::world) fn leader(&self) -> Option<&(Option<Arc<Skin>>, usize)> {
        self.leader.as_ref()
    }
}
