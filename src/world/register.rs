//! A component's way into the world: added, registered, initialized, in play.

use std::any::TypeId;

use super::{
    ActorId, Component, ComponentId, Object, World, WorldError,
    hook::Hook,
    slots::{ComponentSlot, Flags, Stage},
};
use crate::{animation::Animator, asset::Transform};

impl World {
    /// Adds a component to `parent`'s actor, attached to `parent` at this place in it. It catches up with the actor at
    /// once: registered, initialized and in play, as far as the actor is.
    pub fn add_component<C: Component>(
        &mut self,
        parent: impl Into<Object>,
        component: C,
        transform: Transform,
    ) -> Result<ComponentId, WorldError> {
        let parent = self
            .placed(parent.into())
            .ok()
            .filter(|&parent| self.is_component_alive(parent))
            .ok_or(WorldError::Gone)?;
        let actor = self.actor_at(parent);
        let class = self.classes.of_component::<C>();
        let component = self.insert_component(class, component, transform);
        self.add_to_actor(component, actor);
        let id = self.component_id(component);
        self.link(component, parent, None);
        if self.actors[actor].flags.has(Flags::REGISTERS) {
            self.guarded(|world| world.register_with_world(component));
        }
        Ok(id)
    }

    /// Registers a component that was unregistered. It gets a new proxy.
    pub fn register_component(&mut self, component: impl Into<Object>) -> Result<(), WorldError> {
        let component = self.live_component(component.into())?;
        self.guarded(|world| world.register_with_world(component));
        Ok(())
    }

    /// Takes a component out of the world without destroying it. It loses its proxy, and stops ticking.
    pub fn unregister_component(&mut self, component: impl Into<Object>) -> Result<(), WorldError> {
        let component = self.live_component(component.into())?;
        self.guarded(|world| world.unregister(component));
        Ok(())
    }

    /// Unregisters each of an actor's components. Those added later wait to be registered too.
    pub fn unregister_all_components(&mut self, actor: ActorId) -> Result<(), WorldError> {
        let actor = self.live_actor(actor)?;
        self.actors[actor].flags.set(Flags::REGISTERS, false);
        self.guarded(|world| world.for_each_component(actor, Self::unregister));
        Ok(())
    }

    /// Registers at most this many of an actor's components, parents first; 0 means all. Returns whether none is left.
    pub fn incremental_register_components(&mut self, actor: ActorId, most: usize) -> Result<bool, WorldError> {
        let actor = self.live_actor(actor)?;
        Ok(self.guarded(|world| world.register_some(actor, most)))
    }

    /// Whether a component is registered.
    pub fn is_registered(&self, component: impl Into<Object>) -> bool {
        self.placed(component.into()).is_ok_and(|component| self.components[component].flags.has(Flags::REGISTERED))
    }

    /// Activates or deactivates a component. Only active ones tick.
    pub fn set_active(&mut self, component: impl Into<Object>, is_active: bool) -> Result<(), WorldError> {
        let component = self.live_component(component.into())?;
        self.guarded(|world| world.change_active(component, is_active));
        Ok(())
    }

    /// Whether a component is active.
    pub fn is_active(&self, component: impl Into<Object>) -> bool {
        self.placed(component.into()).is_ok_and(|component| self.components[component].flags.has(Flags::ACTIVE))
    }

    #[inline]
    pub(super) fn insert_component<C: Component>(&mut self, class: u16, value: C, transform: Transform) -> u32 {
        let (value, flags) = (self.classes.insert(class, value), Flags::HAS_HOOKS.when(C::HAS_HOOKS));
        let component = self.components.insert(ComponentSlot::new(value, transform, flags)).index;
        if TypeId::of::<C>() == TypeId::of::<Animator>() {
            self.note_reposed(component);
        }
        component
    }

    fn add_to_actor(&mut self, component: u32, actor: u32) {
        let last = std::mem::replace(&mut self.links_mut(actor).previous_in_actor, component);
        self.links_mut(last).next_in_actor = component;
        let links = self.links_mut(component);
        (links.actor, links.previous_in_actor) = (actor, last);
    }

    #[inline]
    pub(super) fn register_some(&mut self, actor: u32, most: usize) -> bool {
        if !self.actors[actor].flags.has(Flags::REGISTERS) {
            self.actor_hook(actor, Hook::PreRegisterAllComponents);
            self.actors[actor].flags.set(Flags::REGISTERS, true);
        }
        self.log_actor(actor, "incremental_register_components");
        let mut budget = if most == 0 { usize::MAX } else { most };
        let mut is_finished = true;
        self.for_each_component(actor, |world, component| {
            while budget > 0 && world.awaits_registering(component) {
                let first = world.first_to_register(component);
                world.register_with_world(first);
                budget -= 1;
                if first == component || !world.is_registered_at(first) {
                    return;
                }
            }
            is_finished &= !world.awaits_registering(component);
        });
        is_finished
    }

    #[inline]
    fn is_registered_at(&self, component: u32) -> bool {
        self.components[component].flags.has(Flags::REGISTERED)
    }

    #[inline]
    fn awaits_registering(&self, component: u32) -> bool {
        !self.is_registered_at(component) && self.is_component_alive(component)
    }

    /// The highest of a component's ancestors in its own actor that must register before it, or else itself.
    #[inline]
    fn first_to_register(&self, mut component: u32) -> u32 {
        let actor = self.actor_at(component);
        while let Some(parent) = self
            .parent_at(component)
            .filter(|&parent| self.actor_at(parent) == actor && self.awaits_registering(parent))
        {
            component = parent;
        }
        component
    }

    #[inline]
    fn register_with_world(&mut self, component: u32) {
        if !self.awaits_registering(component) {
            return;
        }
        self.log_component(component, "register_component_with_world");
        self.components[component].flags.set(Flags::REGISTERED, true);
        self.log_component(component, "execute_register_events");
        self.component_hook(component, Hook::OnRegister);
        self.create_render_state(component);

        let stage = self.actors[self.actor_at(component)].stage;
        if stage >= Stage::Initialized {
            self.initialize_component(component);
        }
        if stage == Stage::Playing {
            self.begin_component(component);
            self.refresh_tick(component);
        }
    }

    #[inline]
    pub(super) fn unregister(&mut self, component: u32) {
        if self.components[component].flags.set(Flags::REGISTERED, false) {
            self.destroy_render_state(component);
            self.refresh_tick(component);
            self.component_hook(component, Hook::OnUnregister);
        }
    }

    /// Takes a registered component one step further, if it has not been there yet.
    #[inline]
    fn advances(&mut self, component: u32, step: Flags) -> bool {
        self.is_registered_at(component)
            && self.is_component_alive(component)
            && self.components[component].flags.set(step, true)
    }

    #[inline]
    pub(super) fn initialize_component(&mut self, component: u32) {
        if !self.advances(component, Flags::INITIALIZED) {
            return;
        }
        let (activates, initializes) = self.classes.initialization(self.components[component].value);
        if activates {
            self.change_active(component, true);
        }
        if initializes && self.advances(component, Flags::NEEDS_UNINITIALIZE) {
            self.component_hook(component, Hook::InitializeComponent);
        }
    }

    #[inline]
    pub(super) fn begin_component(&mut self, component: u32) {
        if self.advances(component, Flags::BEGUN) {
            self.refresh_tick(component);
            self.component_hook(component, Hook::BeginPlay);
        }
    }

    #[inline]
    fn change_active(&mut self, component: u32, is_active: bool) {
        if self.components[component].flags.set(Flags::ACTIVE, is_active) {
            self.refresh_tick(component);
            self.component_hook(component, if is_active { Hook::Activate } else { Hook::Deactivate });
        }
    }

    #[inline]
    fn refresh_tick(&mut self, component: u32) {
        let flags = self.components[component].flags;
        if flags.has(Flags::HAS_HOOKS) && flags.has(Flags::BEGUN) {
            self.set_tick_ready(
                self.component_id(component).into(),
                flags.has(Flags::REGISTERED) && flags.has(Flags::ACTIVE),
            );
        }
    }
}
