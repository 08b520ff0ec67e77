//! Calling hooks, and logging them.

use super::{
    Actor, ActorId, Component, ComponentId, HookCall, Object, This, World,
    class::{Class, Classes, item_mut},
    hook::Hook,
    slots::Flags,
};
use crate::command::Handle;

impl World {
    /// Starts or stops logging hooks and the engine's steps between them.
    pub fn log_hooks(&mut self, log: bool) {
        self.log = log.then(|| self.log.take().unwrap_or_default());
    }

    /// What has been logged since the last call.
    pub fn take_hook_log(&mut self) -> Vec<HookCall> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Returns whether the actor is still alive afterwards.
    #[inline]
    pub(super) fn actor_hook(&mut self, actor: u32, hook: Hook) -> bool {
        if self.actors[actor].flags.has(Flags::HAS_HOOKS) || self.log.is_some() {
            self.call_on_actor(actor, hook);
        }
        !self.actors[actor].flags.has(Flags::DYING)
    }

    fn call_on_actor(&mut self, actor: u32, hook: Hook) {
        let id = self.actor_id(actor);
        self.log_actor(actor, hook.name());
        if let Some(base) = self.base_hooks.filter(|_| self.actors[actor].flags.has(Flags::HAS_CLASS)) {
            base(self, id, hook);
        }
        if let Some(hooks) = self.class_of(id.into()).hooks {
            hooks(self, id.0, hook);
        }
    }

    #[inline]
    pub(super) fn component_hook(&mut self, component: u32, hook: Hook) {
        if self.components[component].flags.has(Flags::HAS_HOOKS) || self.log.is_some() {
            self.call(self.component_id(component).into(), hook);
        }
    }

    pub(super) fn call(&mut self, object: Object, hook: Hook) {
        if self.log.is_some() {
            self.write_log(Some(object), hook.name());
        }
        if let Some(hooks) = self.class_of(object).hooks {
            hooks(self, object.handle(), hook);
        }
    }

    #[inline]
    pub(super) fn log_actor(&mut self, actor: u32, step: &'static str) {
        if self.log.is_some() {
            self.write_log(Some(self.actor_id(actor).into()), step);
        }
    }

    #[inline]
    pub(super) fn log_component(&mut self, component: u32, step: &'static str) {
        if self.log.is_some() {
            self.write_log(Some(self.component_id(component).into()), step);
        }
    }

    #[cold]
    pub(super) fn write_log(&mut self, object: Option<Object>, hook: &'static str) {
        let class = match object {
            Some(Object::Actor(actor)) => self.class_name(actor).unwrap_or_default(),
            Some(component) => self.class_of(component).name,
            None => "World",
        };
        self.log_call(object, class, hook);
    }

    pub(crate) fn log_call(&mut self, object: Option<Object>, class: &'static str, hook: &'static str) {
        let actor = object.and_then(|object| match object {
            Object::Actor(actor) => Some(actor),
            Object::Component(component) => self.actor_of(component),
        });
        if let Some(log) = &mut self.log {
            log.push(HookCall { frame: self.frame, hook, object, actor, class });
        }
    }
}

fn call_actor<A: Actor>(world: &mut World, handle: Handle, hook: Hook) {
    let this = &mut This::new(world, ActorId(handle));
    match hook {
        Hook::BeginPlay => A::begin_play(this),
        Hook::Tick(seconds) => A::tick(this, seconds),
        Hook::EndPlay(reason) => A::end_play(this, reason),
        Hook::Hit(impact) => A::hit(this, impact),
        Hook::BeginOverlap(other) => A::begin_overlap(this, other),
        Hook::EndOverlap(other) => A::end_overlap(this, other),
        Hook::CreateComponents => A::create_components(this),
        Hook::PreRegisterAllComponents => A::pre_register_all_components(this),
        Hook::PostActorCreated => A::post_actor_created(this),
        Hook::PostLoad => A::post_load(this),
        Hook::OnConstruction => A::on_construction(this),
        Hook::PreInitializeComponents => A::pre_initialize_components(this),
        Hook::PostInitializeComponents => A::post_initialize_components(this),
        Hook::Destroyed => A::destroyed(this),
        Hook::OnRegister
        | Hook::Activate
        | Hook::InitializeComponent
        | Hook::Deactivate
        | Hook::UninitializeComponent
        | Hook::OnUnregister => {}
    }
}

fn call_component<C: Component>(world: &mut World, handle: Handle, hook: Hook) {
    let this = &mut This::new(world, ComponentId(handle));
    match hook {
        Hook::BeginPlay => C::begin_play(this),
        Hook::Tick(seconds) => C::tick(this, seconds),
        Hook::EndPlay(reason) => C::end_play(this, reason),
        Hook::OnRegister => C::on_register(this),
        Hook::Activate => C::activate(this),
        Hook::InitializeComponent => C::initialize_component(this),
        Hook::Deactivate => C::deactivate(this),
        Hook::UninitializeComponent => C::uninitialize_component(this),
        Hook::OnUnregister => C::on_unregister(this),
        Hook::Hit(_)
        | Hook::BeginOverlap(_)
        | Hook::EndOverlap(_)
        | Hook::CreateComponents
        | Hook::PreRegisterAllComponents
        | Hook::PostActorCreated
        | Hook::PostLoad
        | Hook::OnConstruction
        | Hook::PreInitializeComponents
        | Hook::PostInitializeComponents
        | Hook::Destroyed => {}
    }
}

impl Classes<World> {
    pub fn of_actor<A: Actor>(&mut self) -> u16 {
        self.key::<A>(true, || Class::<World>::new::<A>(A::TICK, A::HAS_HOOKS.then_some(call_actor::<A>)))
    }

    pub fn of_component<C: Component>(&mut self) -> u16 {
        self.key::<C>(false, || Class {
            render_state: |store, item| item_mut::<C>(store, item)?.render_state(),
            initialization: |store, item| {
                item_mut::<C>(store, item)
                    .map_or((false, false), |value| (value.auto_activate(), value.wants_initialize_component()))
            },
            ..Class::<World>::new::<C>(C::TICK, C::HAS_HOOKS.then_some(call_component::<C>))
        })
    }
}
