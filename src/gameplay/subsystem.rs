//! Objects that are made by themselves, one for each of their owners, and found by type.

use std::any::TypeId;

use super::{LocalPlayerId, ObjectKey, Objects, ThisObject, objects::ObjectClass};
use crate::{
    class::Classes,
    world::{World, short_name},
};

/// What a subsystem lives as long as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum SubsystemOwner {
    Engine,
    GameInstance,
    /// One map.
    World,
    LocalPlayer,
}

/// A service that the engine creates for its owner. Register it with [`Classes::subsystem`].
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Subsystem: Default + 'static {
    /// What it lives as long as.
    const OWNER: SubsystemOwner;

    /// Subsystems of the same owner that initialize before it, and deinitialize after.
    const DEPENDENCIES: &'static [TypeId] = &[];

    /// Whether this owner gets one.
    fn should_create_subsystem(world: &World) -> bool {
        true
    }

    /// It has been created.
    fn initialize(this: &mut ThisObject<'_, Self>) {}

    /// Its world is about to begin play.
    fn on_world_begin_play(this: &mut ThisObject<'_, Self>) {}

    /// Its owner is ending.
    fn deinitialize(this: &mut ThisObject<'_, Self>) {}
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Engine,
    GameInstance,
    World,
    LocalPlayer(LocalPlayerId),
}

impl Scope {
    fn owner(self) -> SubsystemOwner {
        match self {
            Self::Engine => SubsystemOwner::Engine,
            Self::GameInstance => SubsystemOwner::GameInstance,
            Self::World => SubsystemOwner::World,
            Self::LocalPlayer(_) => SubsystemOwner::LocalPlayer,
        }
    }
}

type Hook = fn(&mut World, ObjectKey);

struct Kind {
    type_id: TypeId,
    owner: SubsystemOwner,
    dependencies: &'static [TypeId],
    should_create: fn(&World) -> bool,
    initialize: Hook,
    on_world_begin_play: Hook,
    deinitialize: Hook,
}

#[derive(Default)]
struct Subsystems {
    classes: Vec<(&'static Kind, ObjectClass)>,
    scopes: Vec<Scope>,
    /// Every class that has been asked for a scope. Those that were made are in the order of their initializing.
    made: Vec<(Scope, TypeId, Option<ObjectKey>)>,
}

impl Classes {
    /// A subsystem. Owners that exist already get theirs when the module is loaded.
    pub fn subsystem<T: Subsystem>(&mut self) {
        let kind: &'static Kind = &const {
            Kind {
                type_id: TypeId::of::<T>(),
                owner: T::OWNER,
                dependencies: T::DEPENDENCIES,
                should_create: T::should_create_subsystem,
                initialize: |world, key| T::initialize(&mut ThisObject::new(world, key)),
                on_world_begin_play: |world, key| T::on_world_begin_play(&mut ThisObject::new(world, key)),
                deinitialize: |world, key| T::deinitialize(&mut ThisObject::new(world, key)),
            }
        };
        let class = ObjectClass { name: short_name::<T>(), hooks: kind, make: || Box::new(T::default()) };
        self.others.push(Box::new(move |world| world.resource_mut::<Subsystems>().classes.push((kind, class))));
    }
}

impl<T: Subsystem> ThisObject<'_, T> {
    /// The local player that owns it, if one does.
    pub fn local_player(&self) -> Option<LocalPlayerId> {
        match self.world.resource::<Subsystems>()?.made.iter().find(|made| made.2 == Some(self.id()))? {
            (Scope::LocalPlayer(player), ..) => Some(*player),
            _ => None,
        }
    }
}

impl World {
    /// The subsystem of this type; of a local player's, the first one's.
    pub fn subsystem<T: Subsystem>(&mut self) -> Option<&mut T> {
        self.find_subsystem(|_| true)
    }

    /// A local player's subsystem of this type.
    pub fn player_subsystem<T: Subsystem>(&mut self, player: LocalPlayerId) -> Option<&mut T> {
        self.find_subsystem(|scope| scope == Scope::LocalPlayer(player))
    }

    fn find_subsystem<T: Subsystem>(&mut self, is_in: impl Fn(Scope) -> bool) -> Option<&mut T> {
        let mut made = self.resource_mut::<Subsystems>().made.iter();
        let key =
            made.find_map(|&(scope, type_id, key)| key.filter(|_| type_id == TypeId::of::<T>() && is_in(scope)))?;
        Objects::get_mut(self, key)
    }

    pub(crate) fn open_scope(&mut self, scope: Scope) {
        self.resource_mut::<Subsystems>().scopes.push(scope);
        self.create_subsystems();
    }

    /// Those that no owner has been asked about yet.
    pub(crate) fn create_subsystems(&mut self) {
        let Subsystems { classes, scopes, .. } = self.resource_mut();
        let all: Vec<_> =
            scopes.iter().flat_map(|&scope| classes.iter().map(move |(kind, _)| (scope, kind.type_id))).collect();
        all.into_iter().for_each(|(scope, type_id)| self.create_subsystem(scope, type_id));
    }

    fn create_subsystem(&mut self, scope: Scope, type_id: TypeId) {
        let Subsystems { classes, made, .. } = self.resource_mut();
        let found = classes.iter().find(|(kind, _)| (kind.type_id, kind.owner) == (type_id, scope.owner()));
        let Some(&(kind, class)) = found.filter(|_| !made.iter().any(|made| (made.0, made.1) == (scope, type_id)))
        else {
            return;
        };
        // Noted first, so that a cycle of dependencies ends.
        made.push((scope, type_id, None));
        if (kind.should_create)(self) {
            kind.dependencies.iter().for_each(|&dependency| self.create_subsystem(scope, dependency));
            let key = Objects::insert(self, class);
            self.resource_mut::<Subsystems>().made.push((scope, type_id, Some(key)));
            self.call_subsystem(key, "initialize", |kind| kind.initialize);
        }
    }

    fn call_subsystem(&mut self, key: ObjectKey, name: &'static str, hook: fn(&Kind) -> Hook) {
        Objects::enter::<Kind>(self, key, name).into_iter().for_each(|kind| hook(kind)(self, key));
    }

    fn subsystems_of(&mut self, scope: Scope) -> Vec<ObjectKey> {
        self.resource_mut::<Subsystems>().made.iter().filter(|made| made.0 == scope).filter_map(|made| made.2).collect()
    }

    pub(crate) fn begin_play_in_subsystems(&mut self) {
        for key in self.subsystems_of(Scope::World) {
            self.call_subsystem(key, "on_world_begin_play", |kind| kind.on_world_begin_play);
        }
    }

    pub(crate) fn close_scope(&mut self, scope: Scope) {
        self.resource_mut::<Subsystems>().scopes.retain(|&open| open != scope);
        for key in self.subsystems_of(scope).into_iter().rev() {
            self.call_subsystem(key, "deinitialize", |kind| kind.deinitialize);
            self.resource_mut::<Subsystems>().made.retain(|made| made.2 != Some(key));
            Objects::retire(self, key);
        }
        self.resource_mut::<Subsystems>().made.retain(|made| made.0 != scope);
    }
}
