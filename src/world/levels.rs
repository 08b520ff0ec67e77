//! Placed actors, which exist before they register and can leave play and come back; and the change of maps.

use rustc_hash::FxHashSet;

use super::{
    ActorId, Component, EndPlayReason, Hook, Spawn, World, WorldError,
    slots::{Flags, Stage},
    state::Phase,
};

impl World {
    /// Makes a dormant actor: it does not render, collide or tick until it is registered and let into play.
    pub(crate) fn place<Root: Component>(&mut self, spawn: Spawn<(), Root>) -> Result<ActorId, WorldError> {
        let classes = self.classes_to_spawn::<(), Root>()?;
        Ok(self.insert_actor(classes, spawn))
    }

    /// Registers a dormant actor's components, as far as the budget goes, and takes from it what that cost. Returns
    /// whether none is left.
    pub(crate) fn register_placed(&mut self, id: ActorId, budget: &mut usize) -> bool {
        let Ok(actor) = self.live_actor(id) else { return true };
        let waiting = self.components(id).filter(|&component| !self.is_registered(component)).count();
        let most = (*budget).max(1);
        *budget = budget.saturating_sub(waiting.max(1));
        self.guarded(|world| {
            let is_finished = world.register_some(actor, most);
            if is_finished
                && world.enter(actor, Stage::Creating, Stage::Constructed)
                && world.actor_hook(actor, Hook::PostLoad)
            {
                world.actor_hook(actor, Hook::OnConstruction);
            }
            is_finished
        })
    }

    /// Takes a level's registered actors as far as the world is.
    pub(crate) fn admit(&mut self, actors: &[ActorId], is_sublevel: bool) {
        match self.phase {
            Phase::Playing | Phase::TearingDown => {}
            _ if is_sublevel => self.waiting_in_sublevels.extend(actors),
            _ => _ = self.waiting.splice(..0, actors.iter().copied()),
        }
        let steps = [
            (Phase::Initializing, Self::pre_initialize as fn(&mut Self, u32)),
            (Phase::Initializing, Self::initialize),
            (Phase::Playing, Self::begin_actor),
        ];
        self.guarded(|world| {
            for (phase, step) in steps {
                for &actor in actors {
                    if let Some(actor) = world.live_actor(actor).ok().filter(|_| world.phase >= phase) {
                        step(world, actor);
                    }
                }
            }
        });
    }

    /// Makes an actor dormant again, with its values as they are.
    pub(crate) fn remove_from_play(&mut self, id: ActorId) {
        const REASON: EndPlayReason = EndPlayReason::RemovedFromWorld;
        let Ok(actor) = self.live_actor(id) else { return };
        self.guarded(|world| {
            let slot = &mut world.actors[actor];
            slot.stage = slot.stage.min(Stage::Constructed);
            slot.flags.set(Flags::REGISTERS, false);
            if slot.flags.set(Flags::BEGUN, false) {
                if world.class_of(id.into()).hooks.is_some() {
                    world.set_tick_ready(id.into(), false);
                }
                world.actor_hook(actor, Hook::EndPlay(REASON));
            }
            world.timers.clear_all_of(id);
            world.for_each_component(actor, |world, component| {
                if world.components[component].flags.set(Flags::BEGUN, false) {
                    if world.components[component].flags.has(Flags::HAS_HOOKS) {
                        world.set_tick_ready(world.component_id(component).into(), false);
                    }
                    world.component_hook(component, Hook::EndPlay(REASON));
                }
            });
            world.for_each_component(actor, Self::uninitialize_component);
            world.for_each_component(actor, |world, component| {
                world.components[component].flags.set(Flags::INITIALIZED, false);
                world.unregister(component);
            });
        });
        self.waiting_in_sublevels.retain(|&waiting| waiting != id);
    }

    /// Ends all actors but the carried ones, and waits for the next map. That gets a new scene, in which the carried
    /// ones get new proxies.
    pub(crate) fn leave_map(&mut self, reason: EndPlayReason, carried: &FxHashSet<ActorId>) {
        self.phase = Phase::TearingDown;
        for actor in self.actors().filter(|actor| !carried.contains(actor)).collect::<Vec<_>>() {
            self.end_actor(actor, reason);
        }
        for actor in self.actors().collect::<Vec<_>>() {
            self.for_each_component(actor.0.index, |world, component| {
                world.destroy_render_state(component);
                world.mark(component, Flags::REBUILD);
            });
        }
        if let Some(link) = &mut self.scene {
            link.is_retired = true;
        }
        self.waiting.retain(|actor| carried.contains(actor));
        self.waiting_in_sublevels.clear();
        self.set_paused(false);
        self.phase = Phase::Loading;
    }
}
