use super::{ActorId, ComponentId, Object, World};
use crate::asset::Transform;

/// What a hook has in place of `self`: it dereferences to the actor or component, and holds its world.
///
/// The value stays in the world and is looked up at each use, which is what lets hooks call into each other freely.
/// It can be read until the hook returns, even if the hook destroys it.
pub struct This<'w, T, Id> {
    /// The whole world.
    pub world: &'w mut World,
    id: Id,
    value: std::marker::PhantomData<T>,
}

/// The argument of an [`Actor`](super::Actor)'s hooks.
pub type ThisActor<'w, A> = This<'w, A, ActorId>;

/// The argument of a [`Component`](super::Component)'s hooks.
pub type ThisComponent<'w, C> = This<'w, C, ComponentId>;

impl<'w, T, Id: Copy + Into<Object>> This<'w, T, Id> {
    pub(crate) fn new(world: &'w mut World, id: Id) -> Self {
        Self { world, id, value: std::marker::PhantomData }
    }

    /// Its handle.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Its place in its parent, or in the world if it has none.
    #[inline]
    pub fn transform(&self) -> Transform {
        self.world.transform(self.id).unwrap_or_default()
    }

    /// Moves it.
    #[inline]
    pub fn set_transform(&mut self, transform: Transform) {
        // It is in the world for as long as its hook runs.
        _ = self.world.set_transform(self.id, transform);
    }

    pub(crate) fn stop_ticking(&mut self) {
        self.world.ticks.remove(self.id.into());
    }
}

impl<C> ThisComponent<'_, C> {
    /// The actor that it belongs to.
    pub fn actor(&self) -> ActorId {
        self.world.actor_id(self.world.actor_at(self.id.0.index))
    }
}

pub(super) const KEPT: &str = "a value outlives its hooks";
