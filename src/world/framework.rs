//! What the class, network and gameplay layers need of a world, beyond what games do.

use std::any::{Any, TypeId};

use glam::Affine3A;

use super::{
    Actor, ActorId, Component, ComponentId, EndPlayReason, Hook, Spawn, World, WorldError,
    slots::{Flags, NONE},
};
use crate::animation::Animator;

/// Where an actor's part was last found.
#[derive(Clone, Copy, Default)]
pub(crate) enum PartPlace {
    #[default]
    Unknown,
    Own,
    Component(ComponentId),
}

impl World {
    pub(crate) fn resource<T: Any>(&self) -> Option<&T> {
        self.resources.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref()
    }

    /// Makes it if there is none.
    pub(crate) fn resource_mut<T: Any + Default>(&mut self) -> &mut T {
        let place = self.resources.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
            self.resources.push((TypeId::of::<T>(), Box::new(T::default())));
            self.resources.len() - 1
        });
        self.resources[place].1.downcast_mut().expect("it is listed under its type")
    }

    /// Spawns an actor of a registered class: dormant if it is placed, else as far as `post_actor_created`.
    pub(crate) fn spawn_with_base<A: Actor, Root: Component>(
        &mut self,
        (name, base_hooks): (&'static str, fn(&mut World, ActorId, Hook)),
        spawn: Spawn<A, Root>,
        inherit: impl FnOnce(&mut Self, ActorId),
        is_placed: bool,
    ) -> Result<ActorId, WorldError> {
        let classes = self.classes_to_spawn::<A, Root>()?;
        let id = self.insert_actor(classes, spawn);
        self.actors[id.0.index].flags.set(Flags::HAS_HOOKS | Flags::HAS_CLASS, true);
        self.class_names.insert(id.0.index, name);
        self.base_hooks = Some(base_hooks);
        inherit(self, id);
        self.guarded(|world| match is_placed {
            true => _ = world.actor_hook(id.0.index, Hook::CreateComponents),
            false => world.post_spawn_initialize(id.0.index, false),
        });
        Ok(id)
    }

    /// Gives an actor that is being spawned the value of an ancestor's type. The nearest comes first.
    pub(crate) fn add_inherited<A: Actor>(&mut self, actor: ActorId, value: A) {
        let class = self.classes.of_actor::<A>();
        let value = self.classes.insert(class, value);
        self.inherited.entry(actor.0.index).or_default().push(value);
    }

    /// An actor's own or inherited value, or its first component of this type, even while it is pending destruction.
    #[inline]
    pub(crate) fn part<T: Any>(&self, actor: ActorId) -> Option<&T> {
        self.classes.get(match self.part_index::<T>(actor) {
            Some(component) => self.components[component].value,
            None => self.actor_value::<T>(self.actor_index(actor)?),
        })
    }

    /// The renderer is not told of a change made through it.
    #[inline]
    pub(crate) fn part_mut<T: Any>(&mut self, actor: ActorId) -> Option<&mut T> {
        match self.part_index::<T>(actor) {
            Some(component) => self.classes.get_mut(&mut self.components[component].value),
            None => self.classes.get_mut(&mut self.actor_value::<T>(self.actor_index(actor)?)),
        }
    }

    /// The same, without a search if the part is still where it was found last time.
    #[inline]
    pub(crate) fn part_mut_at<T: Any>(&mut self, actor: ActorId, place: &mut PartPlace) -> Option<&mut T> {
        match *place {
            PartPlace::Own => self.classes.get_mut(&mut self.actor_value::<T>(self.actor_index(actor)?)),
            PartPlace::Component(id) if self.components.get(id.0).is_some() => {
                self.classes.get_mut(&mut self.components[id.0.index].value)
            }
            _ => {
                self.part::<T>(actor)?;
                *place = self.part_id::<T>(actor).map_or(PartPlace::Own, PartPlace::Component);
                self.part_mut(actor)
            }
        }
    }

    /// The renderer is told of a change made through it.
    pub(crate) fn touch_part<T: Any>(&mut self, actor: ActorId) -> Option<&mut T> {
        match self.part_index::<T>(actor) {
            Some(component) => self.touch(component),
            None => self.part_mut(actor),
        }
    }

    pub(crate) fn part_id<T: Any>(&self, actor: ActorId) -> Option<ComponentId> {
        self.part_index::<T>(actor).map(|component| self.component_id(component))
    }

    #[inline]
    fn part_index<T: Any>(&self, actor: ActorId) -> Option<u32> {
        let mut component = self.actor_index(actor)?;
        while component != NONE && !self.classes.is::<T>(self.components[component].value) {
            component = self.next_in_actor(component);
        }
        (component != NONE).then_some(component)
    }

    pub(crate) fn animators(&self, actor: ActorId) -> impl Iterator<Item = ComponentId> {
        self.components(actor).filter(|&component| self.component::<Animator>(component).is_ok())
    }

    pub(crate) fn has_node(&self, animator: ComponentId, node: usize) -> bool {
        self.component::<Animator>(animator).is_ok_and(|animator| node < animator.skeleton().nodes().len())
    }

    /// The animator and node of its parent actor that an actor rides on, directly or through that actor's other
    /// components, and its place in that node.
    pub(crate) fn node_mount(&self, actor: ActorId) -> Option<((ComponentId, usize), Affine3A)> {
        let mut component = self.actor_index(actor)?;
        let (carrier, mut node_from_actor) = (self.actor_at(self.parent_at(component)?), Affine3A::IDENTITY);
        loop {
            let parent = self.parent_at(component).filter(|&parent| self.actor_at(parent) == carrier)?;
            node_from_actor = Affine3A::from(self.components[component].transform.unpack()) * node_from_actor;
            if let Some(socket) = &self.links_at(component)?.socket {
                return Some(((self.component_id(parent), socket.node), node_from_actor));
            }
            component = parent;
        }
    }

    /// Logs a hook that a layer above is entering.
    #[inline]
    pub(crate) fn log_hook(&mut self, actor: ActorId, hook: &'static str) {
        if self.log.is_some() && self.actor_index(actor).is_some() {
            self.log_actor(actor.0.index, hook);
        }
    }

    /// Makes [`destroy`](Self::destroy) refuse it.
    pub(crate) fn protect(&mut self, actor: ActorId) {
        if let Some(actor) = self.actor_index(actor) {
            self.actors[actor].flags.set(Flags::PROTECTED, true);
        }
    }

    /// Destroys an actor, protected or not.
    pub(crate) fn end_actor(&mut self, actor: ActorId, reason: EndPlayReason) {
        if let Ok(actor) = self.live_actor(actor) {
            self.guarded(|world| world.destroy_actor(actor, reason));
        }
    }

    pub(crate) fn is_tearing_down(&self) -> bool {
        self.phase == super::state::Phase::TearingDown
    }
}
