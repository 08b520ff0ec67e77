//! Calling hooks, and logging them.

use super::{Actor, ActorId, Component, ComponentId, EndPlayReason, Impact, Object, This, World, slots::Flags};
use crate::command::Handle;

/// A hook, or a step of the engine's own, as it was entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookCall {
    /// The world's frame.
    pub frame: u64,
    /// Its name, such as `begin_play`.
    pub hook: &'static str,
    /// What it ran on; `None` for a step of the whole world.
    pub object: Option<Object>,
    /// That one, or its actor.
    pub actor: Option<ActorId>,
    /// The name of that one's class, or else of its type.
    pub class: &'static str,
}

macro_rules! hooks {
    (actor: $($actor:ident $on_actor:ident,)* ; component: $($component:ident $on_component:ident,)*) => {
        #[derive(Clone, Copy)]
        #[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "nothing collides"))]
        pub(crate) enum Hook {
            BeginPlay,
            Tick(f32),
            EndPlay(EndPlayReason),
            Hit(Impact),
            BeginOverlap(ActorId),
            EndOverlap(ActorId),
            $($actor,)*
            $($component,)*
        }

        impl Hook {
            fn name(self) -> &'static str {
                match self {
                    Self::BeginPlay => "begin_play",
                    Self::Tick(_) => "tick",
                    Self::EndPlay(_) => "end_play",
                    Self::Hit(_) => "hit",
                    Self::BeginOverlap(_) => "begin_overlap",
                    Self::EndOverlap(_) => "end_overlap",
                    $(Self::$actor => stringify!($on_actor),)*
                    $(Self::$component => stringify!($on_component),)*
                }
            }
        }

        pub(super) fn call_actor<A: Actor>(world: &mut World, handle: Handle, hook: Hook) {
            let this = &mut This::new(world, ActorId(handle));
            match hook {
                Hook::BeginPlay => A::begin_play(this),
                Hook::Tick(seconds) => A::tick(this, seconds),
                Hook::EndPlay(reason) => A::end_play(this, reason),
                Hook::Hit(impact) => A::hit(this, impact),
                Hook::BeginOverlap(other) => A::begin_overlap(this, other),
                Hook::EndOverlap(other) => A::end_overlap(this, other),
                $(Hook::$actor => A::$on_actor(this),)*
                $(Hook::$component)|* => {}
            }
        }

        pub(super) fn call_component<C: Component>(world: &mut World, handle: Handle, hook: Hook) {
            let this = &mut This::new(world, ComponentId(handle));
            match hook {
                Hook::BeginPlay => C::begin_play(this),
                Hook::Tick(seconds) => C::tick(this, seconds),
                Hook::EndPlay(reason) => C::end_play(this, reason),
                $(Hook::$component => C::$on_component(this),)*
                Hook::Hit(_) | Hook::BeginOverlap(_) | Hook::EndOverlap(_) $(| Hook::$actor)* => {}
            }
        }
    };
}

hooks! {
    actor:
    CreateComponents create_components,
    PreRegisterAllComponents pre_register_all_components,
    PostActorCreated post_actor_created,
    PostLoad post_load,
    OnConstruction on_construction,
    PreInitializeComponents pre_initialize_components,
    PostInitializeComponents post_initialize_components,
    Destroyed destroyed,
    ;
    component:
    OnRegister on_register,
    Activate activate,
    InitializeComponent initialize_component,
    Deactivate deactivate,
    UninitializeComponent uninitialize_component,
    OnUnregister on_unregister,
}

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
        let (Object::Actor(ActorId(handle)) | Object::Component(ComponentId(handle))) = object;
        if let Some(hooks) = self.class_of(object).hooks {
            hooks(self, handle, hook);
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
