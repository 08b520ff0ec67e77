//! Running ticks in the order of their groups and prerequisites.

use super::{
    Object, World, WorldError, WorldWarning,
    hook::Hook,
    tick::{Tick, TickGroup},
    tick_lists::{Entry, Progress},
};
use crate::command::Handle;

impl World {
    /// Changes when an actor's or a component's own tick hook runs.
    pub fn set_tick(&mut self, object: impl Into<Object>, settings: Tick) -> Result<(), WorldError> {
        self.edit_tick(object.into(), |entry| entry.settings = settings)
    }

    /// Makes one tick run after another, in a later group if need be. A disabled or destroyed one is not waited for.
    pub fn add_tick_prerequisite(
        &mut self,
        object: impl Into<Object>,
        prerequisite: impl Into<Object>,
    ) -> Result<(), WorldError> {
        self.edit_tick(object.into(), |entry| entry.prerequisites.get_or_insert_default().push(prerequisite.into()))
    }

    /// Undoes [`add_tick_prerequisite`](Self::add_tick_prerequisite).
    pub fn remove_tick_prerequisite(
        &mut self,
        object: impl Into<Object>,
        prerequisite: impl Into<Object>,
    ) -> Result<(), WorldError> {
        let prerequisite = prerequisite.into();
        self.edit_tick(object.into(), |entry| entry.prerequisites.iter_mut().for_each(|all| all.remove(prerequisite)))
    }

    fn edit_tick(&mut self, object: Object, edit: impl FnOnce(&mut Entry)) -> Result<(), WorldError> {
        if !self.is_alive(object) {
            return Err(WorldError::Gone);
        }
        let class = self.class_of(object);
        if class.hooks.is_some() {
            self.ticks.edit(object, class.tick, false, edit);
        }
        Ok(())
    }

    pub(super) fn set_tick_ready(&mut self, object: Object, is_ready: bool) {
        self.ticks.edit(object, self.class_of(object).tick, is_ready, |entry| entry.is_ready = is_ready);
    }

    pub(super) fn run_tick_group(&mut self, group: TickGroup, seconds: f32) {
        self.ticks.group = Some(group);
        self.ticks.late.append(&mut self.ticks.put_off);
        let (list, mut kept) = (group as usize, 0);
        // Those that join meanwhile are in `late` as well.
        let count = self.ticks.lists[list].len();
        for place in 0..count {
            let key = self.ticks.lists[list][place];
            let Some(entry) = self.ticks.entries.get_mut(key) else { continue };
            entry.listed[list] = entry.is_on() && entry.settings.group == group;
            if entry.listed[list] {
                self.ticks.lists[list][kept] = key;
                kept += 1;
                self.run_in_turn(key, group, seconds);
            }
        }
        self.ticks.lists[list].drain(kept..count);
        let mut next = 0;
        while let Some(&key) = self.ticks.late.get(next) {
            self.run_in_turn(key, group, seconds);
            next += 1;
        }
        self.ticks.late.clear();
    }

    /// Runs a tick after its prerequisites, or puts it off to the next group.
    #[inline]
    fn run_in_turn(&mut self, key: Handle, group: TickGroup, seconds: f32) {
        let Some(entry) =
            self.ticks.entries.get(key).filter(|entry| entry.progress(self.frame) != Some(Progress::Done))
        else {
            return;
        };
        if entry.prerequisites.is_none() {
            self.run_tick(key, seconds);
        } else if entry.progress(self.frame) != Some(Progress::PutOff(group)) {
            self.run_after_prerequisites(key, group, seconds);
        }
    }

    fn forget_dead_prerequisites(&mut self, key: Handle) {
        let mut prerequisites = self.ticks.entries[key.index].prerequisites.take();
        prerequisites.iter_mut().for_each(|all| all.retain(|prerequisite| self.is_alive(prerequisite)));
        self.ticks.entries[key.index].prerequisites = prerequisites;
    }

    /// Depth first, on a stack of its own, since a chain of prerequisites can be as long as the world is large.
    fn run_after_prerequisites(&mut self, key: Handle, group: TickGroup, seconds: f32) {
        self.ticks.waiting.push((key, 0));
        while let Some((key, seen)) = self.ticks.waiting.pop() {
            let Some(entry) = self.ticks.entries.get_mut(key) else { continue };
            entry.stamp = (self.frame, Progress::Waiting);
            let next = entry.prerequisites.as_ref().and_then(|all| all.next_from(seen));
            let (object, Some((prerequisite, seen))) = (entry.object, next) else {
                self.forget_dead_prerequisites(key);
                self.run_tick(key, seconds);
                continue;
            };
            self.ticks.waiting.push((key, seen));
            let Some(&other_key) = self.ticks.keys.get(&prerequisite) else { continue };
            let other = &self.ticks.entries[other_key.index];
            match other.progress(self.frame) {
                _ if !other.is_on() => {}
                Some(Progress::Done) => {}
                Some(Progress::Waiting) => self.warn(WorldWarning::TickCycle { object }),
                progress if other.settings.group > group || progress == Some(Progress::PutOff(group)) => {
                    for (key, _) in self.ticks.waiting.drain(..) {
                        if let Some(entry) = self.ticks.entries.get_mut(key) {
                            entry.stamp.1 = Progress::PutOff(group);
                            self.ticks.put_off.push(key);
                        }
                    }
                }
                _ => self.ticks.waiting.push((other_key, 0)),
            }
        }
    }

    #[inline]
    fn run_tick(&mut self, key: Handle, seconds: f32) {
        // An interval of whole frames is met, whichever way their sum was rounded.
        const SLACK: f32 = 1e-5;
        let is_paused = self.is_paused();
        let entry = &mut self.ticks.entries[key.index];
        entry.stamp = (self.frame, Progress::Done);
        if !entry.is_on() || (is_paused && !entry.settings.while_paused) {
            return;
        }
        let waited = entry.since_last_run.unwrap_or(0.0) + seconds;
        let is_due = entry.since_last_run.is_none() || waited + SLACK >= entry.settings.interval;
        entry.since_last_run = Some(if is_due { 0.0 } else { waited });
        if is_due {
            let object = entry.object;
            self.call(object, Hook::Tick(waited));
        }
    }
}
