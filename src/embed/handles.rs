//! What a host holds of a [`Scene`](super::Scene)'s objects.

use glam::Quat;

use crate::{asset::Transform, command::Handle};

/// A model, mesh, light or set of strokes in a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(super) Handle);

/// A node or joint of one placed model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub(super) object: ObjectId,
    pub(super) node: usize,
    pub(super) rest: Transform,
}

impl Joint {
    /// The placed model.
    pub fn object(&self) -> ObjectId {
        self.object
    }

    /// Its index in the model's [nodes](crate::asset::Skeleton::nodes).
    pub fn index(&self) -> usize {
        self.node
    }

    /// Its place in its parent, as the model has it.
    pub fn rest(&self) -> Transform {
        self.rest
    }

    /// That place, turned about the joint's own axes.
    pub fn turned(&self, turn: Quat) -> Transform {
        self.rest.with_rotation(self.rest.rotation * turn)
    }
}
