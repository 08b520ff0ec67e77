use crate::command::Handle;

/// A weak handle to an actor. It reads empty once the actor is destroyed, and in any other world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActorId(pub(super) Handle);

impl ActorId {
    /// Names no actor in any world.
    pub const NONE: Self = Self(Handle { index: u32::MAX, generation: 0 });
}

/// Text that tells it from every other actor of its world, for logs.
impl std::fmt::Display for ActorId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{:x}", self.0.index, self.0.generation)
    }
}

impl Default for ActorId {
    fn default() -> Self {
        Self::NONE
    }
}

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

impl Object {
    /// An actor has its root's.
    #[inline(always)]
    pub(super) fn handle(self) -> Handle {
        let (Self::Actor(ActorId(handle)) | Self::Component(ComponentId(handle))) = self;
        handle
    }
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
