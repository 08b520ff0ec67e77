//! Actors that keep the values of their parent classes beside their own, and fall back on those classes' hooks.

use std::any::Any;

use super::{ActorId, World, class::Value, hook::Hook, this::ThisActor};

impl World {
    /// The values that an actor keeps of its ancestors' types, the nearest first.
    #[inline]
    pub(super) fn inherited_values(&self, actor: u32) -> &[Value] {
        if self.inherited.is_empty() { &[] } else { self.inherited.get(&actor).map_or(&[], Vec::as_slice) }
    }

    /// An actor's value of this type if it has inherited one, and else its own.
    #[inline]
    pub(super) fn actor_value<A: Any>(&self, actor: u32) -> Value {
        let inherited = self.inherited_values(actor).iter().find(|&&value| self.classes.is::<A>(value));
        *inherited.unwrap_or(&self.actors[actor].value)
    }

    /// Runs the hook of the nearest type above `A` that has hooks. Returns whether the actor has inherited any value.
    fn run_inherited_hook<A: Any>(&mut self, actor: ActorId, hook: Hook) -> bool {
        let values = self.inherited_values(actor.0.index);
        let above = values.iter().position(|&value| self.classes.is::<A>(value)).map_or(0, |own| own + 1);
        let (hooks, inherits) =
            (values[above..].iter().find_map(|&value| self.classes.class(value).hooks), !values.is_empty());
        hooks.into_iter().for_each(|hooks| hooks(self, actor.0, hook));
        inherits
    }
}

impl<A: Any> ThisActor<'_, A> {
    /// The same actor as a type that its class extends, to reach that value or to call its hook:
    /// `Parent::begin_play(&mut this.as_parent())`.
    ///
    /// # Panics
    /// If its class does not extend one of that type.
    #[track_caller]
    pub fn as_parent<Parent: Any>(&mut self) -> ThisActor<'_, Parent> {
        let id = self.id();
        let is_kept = self.world.classes.is::<Parent>(self.world.actor_value::<Parent>(id.0.index));
        assert!(is_kept, "the class does not extend one of the type {}", std::any::type_name::<Parent>());
        ThisActor::new(self.world, id)
    }

    /// What a hook does unless it is overridden. Returns whether the class extends another.
    #[inline]
    pub(super) fn inherit(&mut self, hook: Hook) -> bool {
        let id = self.id();
        !self.world.inherited.is_empty() && self.world.run_inherited_hook::<A>(id, hook)
    }
}
