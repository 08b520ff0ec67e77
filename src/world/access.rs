//! Finding actors and components, and reaching their values.

use std::any::TypeId;

use glam::UVec2;

use super::{
    Actor, ActorId, Appearance, Camera, Component, ComponentId, Object, RenderState, World, WorldError,
    class::short_name,
    slots::{Flags, NONE},
};
use crate::{animation::Animator, command::View};

impl World {
    /// Whether it exists and is not being destroyed.
    pub fn is_alive(&self, object: impl Into<Object>) -> bool {
        match object.into() {
            Object::Actor(actor) => self.live_actor(actor).is_ok(),
            component @ Object::Component(_) => {
                self.placed(component).is_ok_and(|component| self.is_component_alive(component))
            }
        }
    }

    /// How many actors are alive.
    pub fn actor_count(&self) -> usize {
        self.actor_count
    }

    /// Every living actor, in no particular order: a new one may take the place of any that is gone.
    pub fn actors(&self) -> impl Iterator<Item = ActorId> {
        let roots =
            self.components.iter().map(|(handle, _)| handle).filter(|one| self.actor_at(one.index) == one.index);
        roots.filter(|root| !self.actors[root.index].flags.has(Flags::DYING)).map(ActorId)
    }

    /// An actor's value, if it is alive and of this type, or of a class that extends one of this type.
    pub fn actor<A: Actor>(&self, actor: ActorId) -> Option<&A> {
        self.classes.get(self.actor_value::<A>(self.live_actor(actor).ok()?))
    }

    /// An actor's value, if it is alive and of this type, or of a class that extends one of this type.
    pub fn actor_mut<A: Actor>(&mut self, actor: ActorId) -> Option<&mut A> {
        let mut value = self.actor_value::<A>(self.live_actor(actor).ok()?);
        self.classes.get_mut(&mut value)
    }

    /// The actor that an actor was spawned for, while that one lives.
    pub fn owner(&self, actor: ActorId) -> Option<ActorId> {
        self.actor_index(actor).filter(|&actor| self.actors[actor].flags.has(Flags::HAS_OWNER))?;
        self.owners.get(&actor.0.index).copied().filter(|&owner| self.is_alive(owner))
    }

    /// Changes an actor's owner. An owner that is gone is refused, and so is one that the actor itself owns.
    pub fn set_owner(&mut self, actor: ActorId, owner: Option<ActorId>) -> Result<(), WorldError> {
        let index = self.live_actor(actor)?;
        owner.map(|owner| self.live_actor(owner)).transpose()?;
        if std::iter::successors(owner, |&owner| self.owner(owner)).any(|owner| owner == actor) {
            return Err(WorldError::OwnerCycle);
        }
        self.actors[index].flags.set(Flags::HAS_OWNER, owner.is_some());
        match owner {
            Some(owner) => self.owners.insert(index, owner),
            None => self.owners.remove(&index),
        };
        Ok(())
    }

    /// The name of the class that an actor was spawned from, or else of its type.
    pub fn class_name(&self, actor: ActorId) -> Option<&'static str> {
        self.actor_index(actor)?;
        Some(self.class_names.get(&actor.0.index).copied().unwrap_or(self.class_of(actor.into()).name))
    }

    /// An actor's components: its root, then the rest in the order in which they were added.
    pub fn components(&self, actor: ActorId) -> impl Iterator<Item = ComponentId> {
        let next = |&component: &u32| Some(self.next_in_actor(component)).filter(|&next| next != NONE);
        let all = std::iter::successors(self.actor_index(actor), next);
        all.filter(|&component| !self.components[component].flags.has(Flags::DYING))
            .map(|component| self.component_id(component))
    }

    /// An actor's first component of this type.
    pub fn find_component<C: Component>(&self, actor: ActorId) -> Option<ComponentId> {
        self.components(actor).find(|&component| self.component::<C>(component).is_ok())
    }

    /// The actor that a component belongs to.
    pub fn actor_of(&self, component: ComponentId) -> Option<ActorId> {
        self.components.get(component.0).map(|_| self.actor_id(self.actor_at(component.0.index)))
    }

    /// A component's value.
    pub fn component<C: Component>(&self, component: impl Into<Object>) -> Result<&C, WorldError> {
        let value = self.components[self.live_component(component.into())?].value;
        self.classes.get(value).ok_or_else(|| WorldError::WrongComponent(short_name::<C>()))
    }

    /// A component's value. Whatever is changed through it reaches the renderer with this frame.
    pub fn component_mut<C: Component>(&mut self, component: impl Into<Object>) -> Result<&mut C, WorldError> {
        self.touch(self.live_component(component.into())?).ok_or_else(|| WorldError::WrongComponent(short_name::<C>()))
    }

    /// The mesh, materials and tint of a component that renders as a mesh, whatever its type.
    pub fn appearance_mut(&mut self, component: impl Into<Object>) -> Result<&mut Appearance, WorldError> {
        let component = self.live_component(component.into())?;
        self.mark(component, Flags::TOUCHED);
        self.classes.unshare(&mut self.components[component].value);
        match self.classes.render_state(self.components[component].value) {
            Some(RenderState::StaticMesh(mesh)) => Ok(mesh),
            Some(RenderState::InstancedMesh(mesh)) => Ok(mesh),
            Some(RenderState::SkeletalMesh(mesh)) => Ok(mesh),
            Some(RenderState::Particles(particles)) => Ok(particles),
            _ => Err(WorldError::WrongComponent("mesh")),
        }
    }

    /// A view from a [`Camera`] component, with the world's [fog, sky and effects](Self::apply_view_components), and
    /// [`View::new`]'s other settings.
    pub fn view(&self, camera: impl Into<Object>, size: impl Into<UVec2>) -> Result<View, WorldError> {
        let camera = camera.into();
        let (mut view, own) = (self.bare_view(camera, size)?, self.actor_id(self.actor_at(self.placed(camera)?)));
        self.apply_view_components_with(&mut view, |actor| actor == own || !self.has_camera(actor));
        Ok(view)
    }

    /// The same without the world's fog, sky and effects.
    pub(crate) fn bare_view(&self, camera: Object, size: impl Into<UVec2>) -> Result<View, WorldError> {
        let mut view = View::new(self.scene()?, size, self.compose(self.placed(camera)?));
        view.origin = self.origin(camera)?;
        view.projection = self.component::<Camera>(camera)?.projection;
        Ok(view)
    }

    #[inline]
    pub(super) fn touch<C: 'static>(&mut self, component: u32) -> Option<&mut C> {
        let value = self.components[component].value;
        self.classes.is::<C>(value).then_some(())?;
        if TypeId::of::<C>() == TypeId::of::<Animator>() {
            self.note_reposed(component);
        } else {
            self.mark(component, Flags::TOUCHED);
        }
        #[cfg(feature = "physics")]
        if TypeId::of::<C>() == TypeId::of::<super::Collider>() {
            self.note_collider_changed(component);
        }
        self.classes.get_mut(&mut self.components[component].value)
    }
}
