//! How the parts of an object are shown.

use std::sync::Arc;

use glam::Vec4;

use crate::asset::Material;

/// How an object, or a model's node with all below it, is shown. The default changes nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartStyle {
    /// Whether it is left out.
    pub is_hidden: bool,
    /// Linear RGBA, multiplied into its colours, and into the tints of the nodes above it.
    pub tint: Vec4,
    /// In place of all its materials.
    pub material: Option<Arc<Material>>,
    /// Makes its meshes see-through at this opacity, whatever their materials.
    pub ghost: Option<f32>,
    /// The [groups](crate::command::DrawOptions::cut_groups) of its meshes, by which cuts choose them.
    pub cut_groups: Option<u8>,
}

impl Default for PartStyle {
    fn default() -> Self {
        Self { is_hidden: false, tint: Vec4::ONE, material: None, ghost: None, cut_groups: None }
    }
}

impl PartStyle {
    /// What a node with its own style gets, below one with this.
    pub(super) fn passed_to(&self, own: Option<&Self>) -> Self {
        let Some(own) = own else { return self.clone() };
        Self {
            is_hidden: self.is_hidden || own.is_hidden,
            tint: self.tint * own.tint,
            material: own.material.clone().or_else(|| self.material.clone()),
            ghost: own.ghost.or(self.ghost),
            cut_groups: own.cut_groups.or(self.cut_groups),
        }
    }

    /// With the ghost's opacity in its alpha.
    pub(super) fn whole_tint(&self) -> Vec4 {
        self.tint * Vec4::ONE.with_w(self.ghost.unwrap_or(1.0))
    }

    /// Whether a change from one to the other is no more than a tint and layers.
    pub(super) fn has_primitive_of(&self, other: &Self) -> bool {
        let key = |style: &Self| (style.material.as_ref().map(Arc::as_ptr), style.ghost.is_some(), style.cut_groups);
        key(self) == key(other)
    }
}
