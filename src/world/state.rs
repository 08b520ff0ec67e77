use rustc_hash::FxHashMap;
use slab::Slab;

use super::{
    ActorId, ComponentId, HookCall, Object, WorldError, WorldWarning,
    class::{Class, Classes, Value},
    hook::Hook,
    links::{ComponentOrigin, Links},
    scene_link::SceneLink,
    slots::{ActorSlots, ComponentSlot, Flags, NONE},
    tick::TickGroup,
    tick_lists::Ticks,
    timer_queue::Timers,
};
use crate::{
    animation::Controls,
    command::{HandleTable, SceneId, Writer},
};

/// Warnings that nobody takes are kept up to this many.
const MOST_WARNINGS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Loading,
    Initializing,
    Playing,
    TearingDown,
}

/// Actors and their components, and the scene that mirrors them on the render thread.
///
/// A frame is [`tick`](Self::tick), then [`send_render_updates`](Self::send_render_updates). Neither visits an actor
/// that does not tick and has not changed. End it with [`tear_down`](Self::tear_down): dropping it runs no hook, and
/// leaves its scene to the renderer.
pub struct World {
    pub(super) actors: ActorSlots,
    pub(super) components: HandleTable<ComponentSlot>,
    pub(super) classes: Classes<World>,
    pub(super) links: Slab<Links>,
    pub(super) origins: FxHashMap<u32, ComponentOrigin>,
    pub(super) owners: FxHashMap<u32, ActorId>,
    /// Of the actors that were spawned from a registered class.
    pub(super) class_names: FxHashMap<u32, &'static str>,
    /// Of the actors whose classes extend others: the values of those, the nearest first.
    pub(super) inherited: FxHashMap<u32, Vec<Value>>,
    /// What those get from their class, before each hook of their own.
    pub(super) base_hooks: Option<fn(&mut World, ActorId, Hook)>,
    /// Cameras and streaming: the steps of a frame between its timers and its last tick group.
    pub(crate) late_step: Option<fn(&mut World, f32)>,
    /// What the layers above keep in a world, one of each type.
    #[cfg(feature = "gameplay")]
    pub(super) resources: Vec<(std::any::TypeId, Box<dyn std::any::Any>)>,
    #[cfg(feature = "physics")]
    pub(super) collision: super::physics::colliders::Collision,
    pub(super) ticks: Ticks,
    pub(super) timers: Timers<World>,
    pub(super) posing: Posing,
    pub(super) scene: Option<SceneLink>,
    pub(super) phase: Phase,
    /// The actors that wait for the world to begin play, in the order of spawning.
    pub(super) waiting: Vec<ActorId>,
    /// Those of sublevels, which come after them.
    pub(super) waiting_in_sublevels: Vec<ActorId>,
    pub(super) actor_count: usize,
    /// How many calls that run hooks are under way. What they destroy is freed when the outermost returns.
    pub(super) depth: u32,
    pub(super) graveyard: Vec<Object>,
    /// For walks over the hierarchy, which may be too deep for recursion.
    pub(super) stack: Vec<u32>,
    pub(super) log: Option<Vec<HookCall>>,
    pub(super) frame: u64,
    time: f64,
    is_paused: bool,
    warnings: Vec<WorldWarning>,
}

impl World {
    /// An empty world in play, with a new scene in this writer's renderer.
    pub fn new(writer: &mut Writer) -> Self {
        Self { scene: Some(SceneLink::new(writer.create_scene())), ..Self::without_scene() }
    }

    /// An empty world in play that makes no proxies, as on a dedicated server.
    pub fn without_scene() -> Self {
        Self {
            actors: ActorSlots::default(),
            components: HandleTable::default(),
            classes: Classes::new(),
            links: Slab::new(),
            origins: FxHashMap::default(),
            owners: FxHashMap::default(),
            class_names: FxHashMap::default(),
            inherited: FxHashMap::default(),
            base_hooks: None,
            late_step: None,
            #[cfg(feature = "gameplay")]
            resources: Vec::new(),
            #[cfg(feature = "physics")]
            collision: Default::default(),
            ticks: Ticks::default(),
            timers: Timers::new(),
            posing: Posing::default(),
            scene: None,
            phase: Phase::Playing,
            waiting: Vec::new(),
            waiting_in_sublevels: Vec::new(),
            actor_count: 0,
            depth: 0,
            graveyard: Vec::new(),
            stack: Vec::new(),
            log: None,
            frame: 0,
            time: 0.0,
            is_paused: false,
            warnings: Vec::new(),
        }
    }

    /// Holds play back while a level is put together: actors spawned from now on stop after `on_construction`, until
    /// [`initialize_actors_for_play`](Self::initialize_actors_for_play) and [`begin_play`](Self::begin_play).
    #[must_use]
    pub fn loading(self) -> Self {
        Self { phase: Phase::Loading, ..self }
    }

    /// The scene that its proxies are in.
    pub fn scene(&self) -> Result<SceneId, WorldError> {
        self.scene.as_ref().map(|link| link.id).ok_or(WorldError::NoScene)
    }

    /// Runs one frame of this many seconds: the tick groups in order, with physics after the second, and timers and
    /// animation before the last.
    /// Called from a hook, it does nothing.
    pub fn tick(&mut self, seconds: f32) {
        if self.depth > 0 {
            return;
        }
        let _span = tracing::info_span!("tick").entered();
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.frame += 1;
        if !self.is_paused {
            self.time += f64::from(seconds);
        }
        self.guarded(|world| {
            let is_running = |world: &Self| !world.is_paused && world.phase == Phase::Playing;
            world.run_tick_group(TickGroup::PrePhysics, seconds);
            world.run_tick_group(TickGroup::DuringPhysics, seconds);
            #[cfg(feature = "physics")]
            if is_running(world) {
                world.run_physics(seconds);
            }
            world.run_tick_group(TickGroup::PostPhysics, seconds);
            if is_running(world) {
                world.fire_timers();
                world.animate(seconds);
            }
            if let Some(step) = world.late_step {
                step(world, seconds);
            }
            world.run_tick_group(TickGroup::PostUpdateWork, seconds);
            world.ticks.end_frame();
        });
    }

    /// Whether its actors have begun play.
    pub fn has_begun_play(&self) -> bool {
        self.phase == Phase::Playing
    }

    /// How many frames have begun.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Seconds of game time: the sum of all ticks that were not paused.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Stops or resumes game time, timers, animation, and the ticks that do not ask to run while paused.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// What it has worked around since the last call, each thing once.
    pub fn take_warnings(&mut self) -> Vec<WorldWarning> {
        std::mem::take(&mut self.warnings)
    }

    #[cold]
    pub(crate) fn warn(&mut self, warning: WorldWarning) {
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Runs work that calls hooks. No slot is freed meanwhile, so it may hold plain indices across them.
    #[inline]
    pub(crate) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        if self.depth == 0 && !self.graveyard.is_empty() {
            self.free_destroyed();
        }
        result
    }

    /// Calls `step` for each of an actor's components, also those that the steps add.
    #[inline]
    pub(super) fn for_each_component(&mut self, actor: u32, mut step: impl FnMut(&mut Self, u32)) {
        let mut component = actor;
        while component != NONE {
            step(self, component);
            component = self.next_in_actor(component);
        }
    }

    #[inline]
    pub(super) fn actor_at(&self, component: u32) -> u32 {
        self.links.get(self.components[component].links as usize).map_or(component, |links| links.actor)
    }

    #[inline]
    pub(super) fn next_in_actor(&self, component: u32) -> u32 {
        self.links.get(self.components[component].links as usize).map_or(NONE, |links| links.next_in_actor)
    }

    /// An actor's index, which is also its root's, even while it is being destroyed.
    #[inline]
    pub(super) fn actor_index(&self, id: ActorId) -> Option<u32> {
        self.components.get(id.0).map(|_| id.0.index)
    }

    /// Whether a component, or its actor, is hidden.
    #[inline]
    pub(super) fn is_hidden(&self, component: u32) -> bool {
        (self.components[component].flags | self.actors[self.actor_at(component)].flags).has(Flags::HIDDEN)
    }

    #[inline]
    pub(super) fn actor_id(&self, actor: u32) -> ActorId {
        ActorId(self.components.handle_at(actor))
    }

    #[inline]
    pub(super) fn component_id(&self, component: u32) -> ComponentId {
        ComponentId(self.components.handle_at(component))
    }

    #[inline]
    pub(super) fn class_of(&self, object: Object) -> &Class<Self> {
        self.classes.class(match object {
            Object::Actor(id) => self.actors[id.0.index].value,
            Object::Component(id) => self.components[id.0.index].value,
        })
    }

    #[inline]
    pub(super) fn live_actor(&self, id: ActorId) -> Result<u32, WorldError> {
        self.actor_index(id).filter(|&actor| !self.actors[actor].flags.has(Flags::DYING)).ok_or(WorldError::Gone)
    }

    /// The component that an object stands for, even while it is being destroyed.
    #[inline]
    pub(super) fn placed(&self, object: Object) -> Result<u32, WorldError> {
        self.components.get(object.handle()).map(|_| object.handle().index).ok_or(WorldError::Gone)
    }

    #[inline]
    pub(super) fn live_component(&self, object: Object) -> Result<u32, WorldError> {
        self.placed(object)
            .ok()
            .filter(|&component| !self.components[component].flags.has(Flags::DYING))
            .ok_or(WorldError::Gone)
    }

    /// Whether a component, and its actor, are not being destroyed.
    #[inline]
    pub(super) fn is_component_alive(&self, component: u32) -> bool {
        !(self.components[component].flags | self.actors[self.actor_at(component)].flags).has(Flags::DYING)
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("actors", &self.actor_count).field("frame", &self.frame).finish_non_exhaustive()
    }
}

/// The animators that need work in a frame.
#[derive(Default)]
pub(super) struct Posing {
    pub playing: Vec<ComponentId>,
    /// Borrowed mutably since they were last updated.
    pub reposed: Vec<ComponentId>,
    /// For the animators whose clips change more than poses, with the components of their parts.
    pub controls: FxHashMap<u32, (Controls, Vec<ComponentId>)>,
}
