//! The way out of the world, for actors, components and the world itself.

use super::{
    ActorId, ComponentId, EndPlayReason, Object, World, WorldError,
    hook::Hook,
    links::Links,
    slots::{Flags, NONE},
    state::Phase,
};
use crate::command::Writer;

impl World {
    /// Destroys an actor: `end_play`, `uninitialize_component`, `destroyed`, attached actors let go where they are, and
    /// `on_unregister`. Returns whether that happened: destroying it again, even from those hooks, does nothing, and
    /// neither does a client's destroying what the server replicates.
    #[inline(always)]
    pub fn destroy(&mut self, actor: ActorId) -> bool {
        self.destroy_plain(actor) || self.destroy_with_hooks(actor)
    }

    /// Destroys one component. Those attached to it let go where they are.
    pub fn destroy_component(&mut self, id: ComponentId) -> Result<(), WorldError> {
        let component = self
            .placed(id.into())
            .ok()
            .filter(|&component| self.is_component_alive(component))
            .ok_or(WorldError::Gone)?;
        if self.actor_at(component) == component {
            return Err(WorldError::RootComponent);
        }
        self.components[component].flags.set(Flags::DYING, true);
        self.graveyard.push(id.into());
        self.guarded(|world| {
            world.end_component(component, EndPlayReason::Destroyed);
            world.uninitialize_component(component);
            world.detach_children(component, NONE);
            world.unregister(component);
        });
        Ok(())
    }

    /// Ends play for every actor, removes the proxies, and releases the scene and all that it held. A world without a
    /// scene needs no writer.
    pub fn tear_down(mut self, reason: EndPlayReason, writer: Option<&mut Writer>) {
        self.phase = Phase::TearingDown;
        for actor in self.actors().collect::<Vec<_>>() {
            if let Ok(actor) = self.live_actor(actor) {
                self.guarded(|world| world.destroy_actor(actor, reason));
            }
        }
        if let (Some(writer), Ok(scene)) = (writer, self.scene()) {
            self.send_render_updates(writer);
            // If the game has destroyed it by itself, all is as it should be.
            _ = writer.destroy_scene(scene);
        }
    }

    #[inline(never)]
    fn destroy_with_hooks(&mut self, actor: ActorId) -> bool {
        let Ok(actor) = self.live_actor(actor) else { return false };
        let may = !self.actors[actor].flags.has(Flags::PROTECTED);
        if may {
            self.guarded(|world| world.destroy_actor(actor, EndPlayReason::Destroyed));
        }
        may
    }

    pub(super) fn destroy_actor(&mut self, actor: u32, reason: EndPlayReason) {
        let id = self.actor_id(actor);
        let flags = &mut self.actors[actor].flags;
        flags.set(Flags::DYING, true);
        let (has_hooks, had_begun) = (flags.has(Flags::HAS_HOOKS), flags.set(Flags::BEGUN, false));
        self.actor_count -= 1;
        self.graveyard.push(id.into());
        if has_hooks {
            self.ticks.remove(id.into());
        }
        if had_begun {
            self.actor_hook(actor, Hook::EndPlay(reason));
        }
        if self.actors[actor].flags.has(Flags::HAS_TIMERS) {
            self.timers.clear_all_of(id);
        }
        self.for_each_component(actor, |world, component| world.end_component(component, reason));
        self.for_each_component(actor, Self::uninitialize_component);
        if reason == EndPlayReason::Destroyed {
            self.actor_hook(actor, Hook::Destroyed);
        }
        self.for_each_component(actor, |world, component| world.detach_children(component, actor));
        self.for_each_component(actor, |world, component| {
            world.unregister(component);
            world.components[component].flags.set(Flags::DYING, true);
        });
    }

    #[inline]
    fn end_component(&mut self, component: u32, reason: EndPlayReason) {
        if self.components[component].flags.has(Flags::HAS_HOOKS) {
            self.ticks.remove(self.component_id(component).into());
        }
        if self.components[component].flags.set(Flags::BEGUN, false) {
            self.component_hook(component, Hook::EndPlay(reason));
        }
    }

    #[inline]
    pub(super) fn uninitialize_component(&mut self, component: u32) {
        if self.components[component].flags.set(Flags::NEEDS_UNINITIALIZE, false) {
            self.component_hook(component, Hook::UninitializeComponent);
        }
    }

    pub(super) fn free_destroyed(&mut self) {
        // In the order of destruction, so a component that went by itself is freed before its actor.
        for grave in 0..self.graveyard.len() {
            match self.graveyard[grave] {
                Object::Actor(id) => self.free_actor(id.0.index),
                Object::Component(id) => {
                    self.take_from_actor(id.0.index);
                    self.free_component(id.0.index);
                }
            }
        }
        self.graveyard.clear();
    }

    #[inline]
    fn free_actor(&mut self, actor: u32) {
        let slot = &self.actors[actor];
        let mut component = actor;
        if slot.flags.has(Flags::HAS_OWNER) {
            self.owners.remove(&actor);
        }
        if slot.flags.has(Flags::HAS_CLASS) {
            self.class_names.remove(&actor);
            self.inherited.remove(&actor).into_iter().flatten().for_each(|value| self.classes.remove(value));
        }
        self.classes.remove(slot.value);
        while component != NONE {
            component = self.free_component(component);
        }
    }

    /// Returns the next component of its actor.
    #[inline]
    fn free_component(&mut self, component: u32) -> u32 {
        let next = self.next_in_actor(component);
        self.free_links(component);
        let slot = &self.components[component];
        if let Some(scene) = self.scene.as_mut().filter(|_| slot.flags.has(Flags::WATCHED)) {
            scene.watched.remove(&component);
        }
        self.classes.remove(slot.value);
        self.components.remove_at(component);
        next
    }

    fn take_from_actor(&mut self, component: u32) {
        let &mut Links { actor, previous_in_actor: previous, next_in_actor: next, .. } = self.links_mut(component);
        self.links_mut(previous).next_in_actor = next;
        self.links_mut(if next == NONE { actor } else { next }).previous_in_actor = previous;
    }
}
