//! What clips can change in a model besides its pose.

use std::sync::Arc;

use super::{Light, Material, Projection, TextureSlot};

/// Where some numbers are in a value. It has none if it is of the wrong kind, as a point light has no cone.
type Field<T> = fn(&mut T) -> &mut [f32];

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "import"), expect(dead_code, reason = "only files have controls"))]
pub(crate) enum MaterialField {
    Factor(Field<Material>),
    /// Of the texture with this index in [`Material::slots`].
    Placement(usize, Field<TextureSlot>),
}

impl MaterialField {
    pub fn of(self, material: &mut Material) -> &mut [f32] {
        match self {
            Self::Factor(field) => field(material),
            Self::Placement(slot, field) => {
                material.slots_mut().into_iter().nth(slot).and_then(Option::as_mut).map_or(&mut [], field)
            }
        }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "import"), expect(dead_code, reason = "only files have controls"))]
pub(crate) enum Target {
    /// Whether a node and all below it show.
    Visibility(usize),
    Material(Arc<Material>, MaterialField),
    /// The lights at these nodes.
    Light(Vec<usize>, Field<Light>),
    Camera(usize, Field<Projection>),
}

/// Ties some of a pose's values to what they set.
#[derive(Clone, Debug)]
pub(crate) struct Control {
    pub values: std::ops::Range<usize>,
    pub target: Target,
}
