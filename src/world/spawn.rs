//! An actor's way from a description to `begin_play`.

use super::{
    Actor, ActorId, Component, SceneComponent, World, WorldError,
    hook::Hook,
    slots::{ActorSlot, Flags, Stage},
    state::Phase,
};
use crate::asset::Transform;

/// An actor to spawn: its value, its root component, and where it goes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Spawn<A, Root> {
    actor: A,
    root: Root,
    transform: Transform,
    owner: Option<ActorId>,
    is_placed: bool,
}

impl<A: Actor> Spawn<A, SceneComponent> {
    /// An actor of the game's own type, at the origin.
    #[inline]
    pub fn actor(actor: A) -> Self {
        Self { actor, root: SceneComponent, transform: Transform::IDENTITY, owner: None, is_placed: false }
    }
}

impl<Root: Component> Spawn<(), Root> {
    /// An actor that is only this component, at the origin.
    #[inline]
    pub fn component(root: Root) -> Self {
        Spawn::actor(()).with_root(root)
    }
}

impl<A: Actor, Root: Component> Spawn<A, Root> {
    /// Replaces the root component.
    #[inline]
    pub fn with_root<C: Component>(self, root: C) -> Spawn<A, C> {
        Spawn { actor: self.actor, root, transform: self.transform, owner: self.owner, is_placed: self.is_placed }
    }

    /// Replaces the actor's value.
    pub fn with_actor<B: Actor>(self, actor: B) -> Spawn<B, Root> {
        Spawn { actor, root: self.root, transform: self.transform, owner: self.owner, is_placed: self.is_placed }
    }

    /// Sets where it goes.
    #[inline]
    pub fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Sets the actor that it is spawned for.
    pub fn owned_by(self, owner: ActorId) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Marks it as placed in a map, so that it gets `post_load` in place of `post_actor_created`.
    pub fn placed(self) -> Self {
        Self { is_placed: true, ..self }
    }
}

impl World {
    /// Spawns an actor. In a world in play, all of its hooks up to `begin_play` have run when this returns.
    pub fn spawn<A: Actor, Root: Component>(&mut self, spawn: Spawn<A, Root>) -> Result<ActorId, WorldError> {
        let classes = self.classes_to_spawn::<A, Root>()?;
        Ok(self.guarded(|world| world.spawn_whole(classes, spawn)))
    }

    /// Spawns actors of one type, in order, reserving their memory once.
    pub fn spawn_batch<A: Actor, Root: Component>(
        &mut self,
        spawns: impl IntoIterator<Item = Spawn<A, Root>>,
    ) -> Result<Vec<ActorId>, WorldError> {
        let classes = self.classes_to_spawn::<A, Root>()?;
        let spawns = spawns.into_iter();
        self.components.reserve(spawns.size_hint().0);
        if let Some(link) = &mut self.scene {
            link.dirty.reserve(spawns.size_hint().0);
            link.batched_adds += spawns.size_hint().0;
        }
        Ok(self.guarded(|world| spawns.map(|spawn| world.spawn_whole(classes, spawn)).collect()))
    }

    /// Spawns an actor as far as `post_actor_created`. Set it up, then call [`finish_spawning`](Self::finish_spawning).
    pub fn spawn_deferred<A: Actor, Root: Component>(&mut self, spawn: Spawn<A, Root>) -> Result<ActorId, WorldError> {
        let classes = self.classes_to_spawn::<A, Root>()?;
        Ok(self.guarded(|world| world.create(classes, spawn)))
    }

    /// Takes a deferred spawn the rest of the way.
    pub fn finish_spawning(&mut self, actor: ActorId) -> Result<(), WorldError> {
        let actor = self.live_actor(actor)?;
        if self.actors[actor].stage != Stage::Deferred {
            return Err(WorldError::NotDeferred);
        }
        self.guarded(|world| world.construct(actor));
        Ok(())
    }

    /// Takes the actors of a [`loading`](Self::loading) world through `pre_initialize_components`, and then, one by
    /// one, through `post_initialize_components`.
    pub fn initialize_actors_for_play(&mut self) {
        if self.phase == Phase::Loading {
            self.phase = Phase::Initializing;
            self.pass_over_waiting(Self::pre_initialize);
            self.pass_over_waiting(Self::initialize);
        }
    }

    /// Begins play in a [`loading`](Self::loading) world, for each actor in the order of spawning.
    pub fn begin_play(&mut self) {
        self.initialize_actors_for_play();
        if self.phase == Phase::Initializing {
            self.phase = Phase::Playing;
            self.pass_over_waiting(Self::begin_actor);
            (self.waiting, self.waiting_in_sublevels) = Default::default();
        }
    }

    fn pass_over_waiting(&mut self, step: fn(&mut Self, u32)) {
        self.guarded(|world| {
            let mut done = [0; 2];
            // Either list may grow meanwhile.
            let mut next = |world: &Self| {
                let lists = [&world.waiting, &world.waiting_in_sublevels];
                let list = (0..2).find(|&list| done[list] < lists[list].len())?;
                done[list] += 1;
                Some(lists[list][done[list] - 1])
            };
            while let Some(actor) = next(world) {
                if let Ok(actor) = world.live_actor(actor) {
                    step(world, actor);
                }
            }
        });
    }

    pub(super) fn classes_to_spawn<A: Actor, Root: Component>(&mut self) -> Result<(u16, u16), WorldError> {
        if self.phase == Phase::TearingDown {
            return Err(WorldError::TearingDown);
        }
        Ok((self.classes.of_actor::<A>(), self.classes.of_component::<Root>()))
    }

    #[inline(always)]
    fn spawn_whole<A: Actor, Root: Component>(&mut self, classes: (u16, u16), spawn: Spawn<A, Root>) -> ActorId {
        if self.spawns_plainly::<A, Root>() && spawn.owner.is_none() {
            return self.spawn_plain(classes, spawn.actor, spawn.root, spawn.transform);
        }
        let id = self.create(classes, spawn);
        self.construct(id.0.index);
        id
    }

    #[inline]
    fn create<A: Actor, Root: Component>(&mut self, classes: (u16, u16), spawn: Spawn<A, Root>) -> ActorId {
        let is_placed = spawn.is_placed;
        let id = self.insert_actor(classes, spawn);
        self.post_spawn_initialize(id.0.index, is_placed);
        id
    }

    #[inline]
    pub(super) fn insert_actor<A: Actor, Root: Component>(
        &mut self,
        (class, root_class): (u16, u16),
        spawn: Spawn<A, Root>,
    ) -> ActorId {
        let mut flags = Flags::HAS_HOOKS.when(A::HAS_HOOKS);
        flags.set(Flags::HAS_OWNER, spawn.owner.is_some());
        let value = self.classes.insert(class, spawn.actor);
        let actor = self.insert_component(root_class, spawn.root, spawn.transform);
        let id = self.actor_id(actor);
        self.actors[actor] = ActorSlot { value, flags, stage: Stage::Creating };
        self.actor_count += 1;
        if let Some(owner) = spawn.owner {
            self.owners.insert(id.0.index, owner);
        }
        id
    }

    pub(super) fn post_spawn_initialize(&mut self, actor: u32, is_placed: bool) {
        if self.phase != Phase::Playing {
            self.waiting.push(self.actor_id(actor));
        }
        if !self.actor_hook(actor, Hook::CreateComponents) {
            return;
        }
        self.log_actor(actor, "post_spawn_initialize");
        self.log_actor(actor, "register_all_components");
        self.register_some(actor, 0);
        if !self.actors[actor].flags.has(Flags::DYING) {
            self.actor_hook(actor, if is_placed { Hook::PostLoad } else { Hook::PostActorCreated });
            self.actors[actor].stage = Stage::Deferred;
        }
    }

    fn construct(&mut self, actor: u32) {
        if self.enter(actor, Stage::Deferred, Stage::Constructed) {
            self.actor_hook(actor, Hook::OnConstruction);
        }
        if self.phase >= Phase::Initializing {
            self.pre_initialize(actor);
            self.initialize(actor);
        }
        if self.phase == Phase::Playing {
            self.begin_actor(actor);
        }
    }

    /// Moves a living actor on to a stage, if it is at the one before.
    #[inline]
    pub(super) fn enter(&mut self, actor: u32, from: Stage, to: Stage) -> bool {
        let slot = &mut self.actors[actor];
        let enters = slot.stage == from && !slot.flags.has(Flags::DYING);
        if enters {
            slot.stage = to;
        }
        enters
    }

    #[inline]
    pub(super) fn pre_initialize(&mut self, actor: u32) {
        if self.enter(actor, Stage::Constructed, Stage::PreInitialized) {
            self.actor_hook(actor, Hook::PreInitializeComponents);
        }
    }

    #[inline]
    pub(super) fn initialize(&mut self, actor: u32) {
        if self.enter(actor, Stage::PreInitialized, Stage::Initialized) {
            self.for_each_component(actor, Self::initialize_component);
            if !self.actors[actor].flags.has(Flags::DYING) {
                self.actor_hook(actor, Hook::PostInitializeComponents);
            }
        }
    }

    #[inline]
    pub(super) fn begin_actor(&mut self, actor: u32) {
        if !self.enter(actor, Stage::Initialized, Stage::Playing) {
            return;
        }
        self.for_each_component(actor, Self::begin_component);
        let flags = &mut self.actors[actor].flags;
        if !flags.has(Flags::DYING) {
            flags.set(Flags::BEGUN, true);
            if flags.has(Flags::HAS_HOOKS) && self.class_of(self.actor_id(actor).into()).hooks.is_some() {
                self.set_tick_ready(self.actor_id(actor).into(), true);
            }
            self.actor_hook(actor, Hook::BeginPlay);
        }
    }
}
