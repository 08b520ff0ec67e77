use std::{any::Any, rc::Rc};

use serde_json::Value;

use super::{Class, ClassError, Defaults};
use crate::{
    asset::Transform,
    world::{ActorId, Query, World, short_name},
};

/// What a spawn does where the class's first solid collider would be inside another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhenBlocked {
    /// It goes ahead.
    #[default]
    Spawn,
    /// It moves to a free place nearby; with none, it goes ahead.
    AdjustOrSpawn,
    /// It moves to a free place nearby; with none, it fails.
    AdjustOrFail,
    /// It fails.
    Fail,
}

type Override<'a> = Box<dyn FnOnce(&Class, &mut Defaults) -> Result<(), ClassError> + 'a>;

/// An actor to spawn from a class, and how it differs from the class's defaults.
#[must_use]
pub struct SpawnClass<'a> {
    class: &'a str,
    transform: Transform,
    owner: Option<ActorId>,
    when_blocked: WhenBlocked,
    is_deferred: bool,
    overrides: Vec<Override<'a>>,
}

impl<'a> SpawnClass<'a> {
    /// At the origin.
    pub fn new(class: &'a str) -> Self {
        let (transform, when_blocked) = Default::default();
        Self { class, transform, owner: None, when_blocked, is_deferred: false, overrides: Vec::new() }
    }

    /// Sets where it goes.
    pub fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Sets the actor that it is spawned for.
    pub fn owned_by(self, owner: impl Into<ActorId>) -> Self {
        Self { owner: Some(owner.into()), ..self }
    }

    /// Sets what happens if there is no room.
    pub fn when_blocked(self, when_blocked: WhenBlocked) -> Self {
        Self { when_blocked, ..self }
    }

    /// Stops it after `post_actor_created`, until [`World::finish_spawning`].
    pub fn deferred(self) -> Self {
        Self { is_deferred: true, ..self }
    }

    /// Changes its own value, or its first component of a type, before any hook sees it.
    pub fn with<Part: Any>(mut self, change: impl FnOnce(&mut Part) + 'a) -> Self {
        self.overrides.push(Box::new(|class, defaults| {
            defaults.get_mut().map(change).ok_or(ClassError::NoPart { class: class.name, part: short_name::<Part>() })
        }));
        self
    }

    /// Overrides a property.
    pub fn set(mut self, property: &'a str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.overrides.push(Box::new(move |class, defaults| class.set(defaults, property, &value)));
        self
    }
}

impl std::fmt::Debug for SpawnClass<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SpawnClass").field("class", &self.class).field("at", &self.transform).finish_non_exhaustive()
    }
}

impl Class {
    /// A copy of its defaults, for an actor that is to be spawned.
    pub fn instance(&self) -> Result<Defaults, ClassError> {
        if self.is_abstract { Err(ClassError::Abstract(self.name)) } else { Ok(self.defaults.clone()) }
    }
}

impl World {
    /// Spawns an actor of a registered class.
    pub fn spawn_class(&mut self, spawn: SpawnClass<'_>) -> Result<ActorId, ClassError> {
        let class = self.class(spawn.class)?;
        let mut defaults = class.instance()?;
        spawn.overrides.into_iter().try_for_each(|change| change(&class, &mut defaults))?;
        let mut at = spawn.transform;
        if spawn.when_blocked != WhenBlocked::Spawn {
            at = match (self.room_for(&class, &defaults, at), spawn.when_blocked) {
                (Some(free), policy) if free == at || policy != WhenBlocked::Fail => free,
                (None, WhenBlocked::AdjustOrSpawn) => at,
                _ => return Err(ClassError::Blocked(class.name)),
            };
        }
        let actor = self.create_from(class, defaults, at, spawn.owner)?;
        if !spawn.is_deferred {
            // Its first hooks may have destroyed it.
            _ = self.finish_spawning(actor);
        }
        Ok(actor)
    }

    pub(crate) fn create_from(
        &mut self,
        class: Rc<Class>,
        defaults: Defaults,
        at: Transform,
        owner: Option<ActorId>,
    ) -> Result<ActorId, ClassError> {
        Ok(defaults.spawn(self, (class.name, class.lineage.clone()), at, owner)?)
    }

    /// The same place if an actor fits there, else a free one nearby.
    pub(crate) fn room_for(&mut self, class: &Class, defaults: &Defaults, at: Transform) -> Option<Transform> {
        let Some((shape, offset)) = (class.footprint)(defaults) else { return Some(at) };
        let centre = at.translation + at.rotation * offset;
        let free = self.find_free_place(&shape, Transform { translation: centre, ..at }, Query::default())?;
        Some(Transform { translation: at.translation + (free - centre), ..at })
    }
}
