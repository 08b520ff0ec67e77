use crate::asset::{Clip, Skeleton};

/// A clip or a call names a node that the skeleton does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no node {node}: the skeleton has {count}")]
#[non_exhaustive]
pub struct UnknownNode {
    /// The index asked for.
    pub node: usize,
    /// How many nodes there are.
    pub count: usize,
}

impl UnknownNode {
    pub(super) fn check(skeleton: &Skeleton, node: usize) -> Result<(), Self> {
        let count = skeleton.nodes().len();
        if node < count { Ok(()) } else { Err(Self { node, count }) }
    }

    pub(super) fn check_clip(skeleton: &Skeleton, clip: &Clip) -> Result<(), Self> {
        let mut of_nodes = clip.channels().iter().filter(|channel| channel.controls.is_none());
        of_nodes.try_for_each(|channel| Self::check(skeleton, channel.node))
    }
}

/// Why a blend space, a graph or an IK goal was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum AnimationError {
    #[error(transparent)]
    UnknownNode(#[from] UnknownNode),
    #[error("there is no {kind} named {name:?}")]
    UnknownName { kind: &'static str, name: String },
    #[error("a blend space needs at least one clip, each at a finite point of its own")]
    BadBlendSpace,
    #[error("two-bone IK needs a node with a parent and a grandparent, and {0:?} is not one")]
    NoLimb(String),
}

impl AnimationError {
    pub(super) fn unknown(kind: &'static str, name: &str) -> Self {
        Self::UnknownName { kind, name: name.into() }
    }
}
