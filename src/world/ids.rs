use crate::command::Handle;

/// A weak handle to an actor. It reads empty once the actor is destroyed, and in any other world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActorId(pub(super) Handle);

/// A weak handle to a component. It is also a primitive's id, which outlives each of its proxies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ComponentId(pub(super) Handle);

/// An actor or a component. Where a component is wanted, an actor stands for its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// An actor.
    Actor(ActorId),
    /// A component.
    Component(ComponentId),
}

impl From<ActorId> for Object {
    #[inline]
    fn from(id: ActorId) -> Self {
        Self::Actor(id)
    }
}

impl From<ComponentId> for Object {
    #[inline]
    fn from(id: ComponentId) -> Self {
        Self::Component(id)
    }
}
