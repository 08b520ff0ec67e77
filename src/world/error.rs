use super::{ComponentId, Object};
use crate::{animation::UnknownNode, command::CommandError};

/// Why a world refused a call. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WorldError {
    #[error("the actor or component was destroyed, or belongs to another world")]
    Gone,
    #[error("the component is not a {0}")]
    WrongComponent(&'static str),
    #[error("a component cannot be attached to itself or to one that hangs from it")]
    AttachmentCycle,
    #[error("an actor cannot own itself, or one that owns it")]
    OwnerCycle,
    #[error("a root component lives as long as its actor")]
    RootComponent,
    #[error("the actor is not waiting for finish_spawning")]
    NotDeferred,
    #[error("the world is being torn down")]
    TearingDown,
    #[error("the world has no scene")]
    NoScene,
    #[error(transparent)]
    UnknownNode(#[from] UnknownNode),
    #[error("the component is attached, so it has the origin of its parent")]
    Attached,
    #[error("the origin is not finite, or is more than 1e9 m out")]
    BadOrigin,
    #[error("the parent has a scale of 0, or a transform that is not finite")]
    SingularParent,
    #[error("the impulse is more than 1e12 N·s")]
    ImpulseTooLarge,
}

/// Something that a world worked around.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WorldWarning {
    #[error("a change to a {class} was not sent to the renderer: {error}")]
    Refused { component: ComponentId, class: &'static str, error: CommandError },
    #[error("tick prerequisites form a cycle, so one of them is ignored")]
    TickCycle { object: Object },
    /// The collider stays as it last was, or blocks nothing if it has never been valid.
    #[error("a collider was refused: {why}")]
    ColliderRefused { component: ComponentId, why: &'static str },
    #[error(
        "the class {class} has a type of its own, so the state, hooks, calls and properties of {parent}'s type are lost: \
         register it with extends_parent() to keep them, or with replaces_parent() if that is meant"
    )]
    ParentLost { class: &'static str, parent: &'static str },
    #[error("a tile of the navigation mesh could not be built {why}")]
    NoNavigation { why: String },
}
