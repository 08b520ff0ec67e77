use std::{
    any::{Any, TypeId},
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::{
    asset::{Model, Transform},
    world::{Actor, ActorId, Component, Hook, Spawn, ThisActor, Tick, World, WorldError},
};

/// What an actor keeps of its class.
#[derive(Clone)]
pub(crate) struct Lineage {
    /// The class's name, after those of all that it derives from.
    pub names: Vec<&'static str>,
    /// These run before each of the actor's own hooks.
    pub base_hooks: Vec<fn(&mut World, ActorId, Hook)>,
    /// For each type that extends another, the table of that one's role hooks.
    pub parent_roles: Vec<(TypeId, &'static dyn Any)>,
}

/// The root component of every actor that was spawned from a class.
#[derive(Default)]
#[non_exhaustive]
pub struct ActorInfo {
    /// The name of its node, if it was placed in a map.
    pub name: String,
    /// A word to find it by. It is the property `tag`.
    pub tag: String,
    /// Its level, and its place among that one's actors.
    pub(crate) placed: Option<(u16, u32)>,
    /// It is greater for an actor that was spawned later.
    pub(crate) birth: u64,
    pub(super) lineage: Option<Rc<Lineage>>,
    /// Until it creates its components.
    unborn: Vec<Box<dyn DefaultComponent>>,
}

impl Component for ActorInfo {
    const HAS_HOOKS: bool = false;
}

impl std::fmt::Debug for ActorInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ActorInfo").field("name", &self.name).field("tag", &self.tag).finish_non_exhaustive()
    }
}

impl<A: Any> ThisActor<'_, A> {
    /// The role hooks of the class that `A`'s extends.
    pub(crate) fn parent_role<Hooks: Any>(&self) -> Option<&'static Hooks> {
        let roles = &self.world.part::<ActorInfo>(self.id())?.lineage.as_ref()?.parent_roles;
        roles.iter().rfind(|(child, _)| *child == TypeId::of::<A>())?.1.downcast_ref()
    }
}

pub(super) trait DefaultValue: Any {
    fn copy(&self) -> Box<dyn DefaultValue>;
    fn has_hooks(&self) -> bool;
    fn tick(&self) -> Tick;
    fn bequeath(self: Box<Self>, world: &mut World, heir: ActorId);
    fn spawn(
        self: Box<Self>,
        world: &mut World,
        root: Spawn<(), ActorInfo>,
        inherited: Vec<Box<dyn DefaultValue>>,
        class: &'static str,
        is_placed: bool,
    ) -> Result<ActorId, WorldError>;
}

impl<A: Actor + Clone> DefaultValue for A {
    fn copy(&self) -> Box<dyn DefaultValue> {
        Box::new(self.clone())
    }

    fn has_hooks(&self) -> bool {
        A::HAS_HOOKS
    }

    fn tick(&self) -> Tick {
        A::TICK
    }

    fn bequeath(self: Box<Self>, world: &mut World, heir: ActorId) {
        world.add_inherited(heir, *self);
    }

    fn spawn(
        self: Box<Self>,
        world: &mut World,
        root: Spawn<(), ActorInfo>,
        inherited: Vec<Box<dyn DefaultValue>>,
        class: &'static str,
        is_placed: bool,
    ) -> Result<ActorId, WorldError> {
        let inherit = |world: &mut World, actor| {
            // A type that leaves `TICK` alone has its parent's.
            let tick = inherited.iter().map(|value| value.tick()).find(|&tick| tick != Tick::EVERY_FRAME);
            tick.filter(|_| A::TICK == Tick::EVERY_FRAME).map(|tick| world.set_tick(actor, tick));
            inherited.into_iter().for_each(|value| value.bequeath(world, actor));
        };
        world.spawn_with_base((class, run_base_hooks), root.with_actor(*self), inherit, is_placed)
    }
}

pub(super) trait DefaultComponent {
    fn copy(&self) -> Box<dyn DefaultComponent>;
    fn value(&self) -> (&dyn Any, Transform);
    fn value_mut(&mut self) -> &mut dyn Any;
    fn add_to(self: Box<Self>, world: &mut World, actor: ActorId);
}

/// A value, its place in the actor, and how it is added.
pub(super) struct Unborn<C>(pub C, pub Transform, pub fn(&mut World, ActorId, C, Transform));

impl<C: Component> Unborn<C> {
    pub fn component(component: C, transform: Transform) -> Self {
        // Adding fails only if an earlier hook has destroyed the actor.
        Self(component, transform, |world, actor, component, transform| {
            _ = world.add_component(actor, component, transform)
        })
    }
}

impl Unborn<Arc<Model>> {
    pub fn model(model: Arc<Model>, transform: Transform) -> Self {
        Self(model, transform, |world, actor, model, transform| _ = world.add_model(actor, &model, transform))
    }
}

impl<C: Clone + 'static> DefaultComponent for Unborn<C> {
    fn copy(&self) -> Box<dyn DefaultComponent> {
        Box::new(Self(self.0.clone(), self.1, self.2))
    }

    fn value(&self) -> (&dyn Any, Transform) {
        (&self.0, self.1)
    }

    fn value_mut(&mut self) -> &mut dyn Any {
        &mut self.0
    }

    fn add_to(self: Box<Self>, world: &mut World, actor: ActorId) {
        (self.2)(world, actor, self.0, self.1);
    }
}

/// What an actor of a class starts as: its own value and its components, which are its *parts*.
pub struct Defaults {
    pub(super) value: Box<dyn DefaultValue>,
    /// The values of the classes that it extends, the nearest first.
    pub(super) inherited: Vec<Box<dyn DefaultValue>>,
    pub(super) components: Vec<Box<dyn DefaultComponent>>,
    pub(crate) info: ActorInfo,
}

impl Defaults {
    /// The actor's own value, or its first component of this type.
    pub fn get<Part: Any>(&self) -> Option<&Part> {
        let own = [&*self.value as &dyn Any, &self.info];
        own.into_iter()
            .chain(self.inherited.iter().map(|value| &**value as &dyn Any))
            .chain(self.components.iter().map(|component| component.value().0))
            .find_map(<dyn Any>::downcast_ref)
    }

    pub(crate) fn get_mut<Part: Any>(&mut self) -> Option<&mut Part> {
        let own = [&mut *self.value as &mut dyn Any, &mut self.info];
        own.into_iter()
            .chain(self.inherited.iter_mut().map(|value| &mut **value as &mut dyn Any))
            .chain(self.components.iter_mut().map(|component| component.value_mut()))
            .find_map(<dyn Any>::downcast_mut)
    }

    pub(crate) fn add<C: Component + Clone>(&mut self, component: C, transform: Transform) {
        self.components.push(Box::new(Unborn::component(component, transform)));
    }

    pub(super) fn spawn(
        self,
        world: &mut World,
        (name, lineage): (&'static str, Rc<Lineage>),
        at: Transform,
        owner: Option<ActorId>,
    ) -> Result<ActorId, WorldError> {
        let is_placed = self.info.placed.is_some();
        static BIRTHS: AtomicU64 = AtomicU64::new(0);
        let (birth, lineage) = (BIRTHS.fetch_add(1, Ordering::Relaxed), Some(lineage));
        let root = Spawn::component(ActorInfo { birth, lineage, unborn: self.components, ..self.info }).at(at);
        self.value.spawn(world, owner.into_iter().fold(root, Spawn::owned_by), self.inherited, name, is_placed)
    }
}

impl Clone for Defaults {
    fn clone(&self) -> Self {
        let (components, tag) = (self.components.iter().map(|one| one.copy()).collect(), self.info.tag.clone());
        let inherited = self.inherited.iter().map(|value| value.copy()).collect();
        Self { value: self.value.copy(), inherited, components, info: ActorInfo { tag, ..ActorInfo::default() } }
    }
}

impl std::fmt::Debug for Defaults {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Defaults").field("components", &self.components.len()).finish_non_exhaustive()
    }
}

fn run_base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let Some(info) = world.part_mut::<ActorInfo>(actor) else { return };
    let (lineage, unborn) = (info.lineage.clone(), std::mem::take(&mut info.unborn));
    unborn.into_iter().for_each(|component| component.add_to(world, actor));
    lineage.iter().flat_map(|lineage| &lineage.base_hooks).for_each(|base| base(world, actor, hook));
}
