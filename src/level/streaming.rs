//! The levels of the current map, and their way between unloaded and visible.

use super::{MapError, MapLibrary, MapLoad, Prepared, Sublevel};
use crate::{
    asset::Transform,
    class::{Unknown, nearest},
    world::{ActorId, EndPlayReason, World},
};

/// The current map has no such sublevel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the map has {}", Unknown::with("sublevel", name, nearest))]
#[non_exhaustive]
pub struct LevelError {
    /// The name asked for.
    pub name: String,
    /// The most alike of those that it has.
    pub nearest: Option<String>,
}

/// How far a sublevel is, or is to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LevelState {
    /// It has no actors.
    #[default]
    Unloaded,
    /// Its actors exist, and keep their values, but do not render, collide or tick.
    Loaded,
    /// Its actors are in play.
    Visible,
}

pub(crate) enum LevelEvent {
    Shown(u16, String),
    Hidden(u16, String),
    Warning(String),
    Failed(MapError),
}

enum Progress {
    Unloaded,
    Loading(MapLoad),
    Placing(std::vec::IntoIter<Prepared>),
    /// With this many of its actors registered, and perhaps a part of the next.
    Registering(usize),
    Loaded,
    Visible,
}

struct Level {
    about: Sublevel,
    wanted: LevelState,
    progress: Progress,
    actors: Vec<ActorId>,
}

pub(crate) struct Levels {
    /// The persistent level, then the sublevels.
    levels: Vec<Level>,
    /// How many components are placed or registered in a frame.
    pub budget: usize,
    pub on_event: fn(&mut World, LevelEvent),
    /// A hook that runs in a step may ask for a flush.
    is_stepping: bool,
}

impl Default for Levels {
    fn default() -> Self {
        Self { levels: Vec::new(), budget: 200, on_event: |_, _| {}, is_stepping: false }
    }
}

impl Levels {
    pub fn actor(&self, (level, index): (u16, u32)) -> Option<ActorId> {
        self.levels.get(usize::from(level))?.actors.get(index as usize).copied()
    }

    /// Of the sublevels.
    pub fn wanted(&self) -> impl Iterator<Item = LevelState> {
        self.levels.iter().skip(1).map(|level| level.wanted)
    }

    pub fn set_wanted(&mut self, states: &[LevelState]) {
        self.levels.iter_mut().skip(1).zip(states).for_each(|(level, &state)| level.wanted = state);
    }

    pub fn visible(&self) -> impl Iterator<Item = u16> {
        (0..).zip(&self.levels).filter(|(_, level)| matches!(level.progress, Progress::Visible)).map(|(index, _)| index)
    }

    pub fn clear(&mut self) {
        self.levels.clear();
    }
}

impl World {
    /// Asks for a sublevel to be unloaded, loaded or visible. It gets there over the next frames, and the latest request
    /// wins. Clients follow the server.
    pub fn stream_level(&mut self, name: &str, wanted: LevelState) -> Result<(), LevelError> {
        let levels = self.resource_mut::<Levels>().levels.get_mut(1..).unwrap_or_default();
        let Some(index) = levels.iter().position(|level| level.about.name == name) else {
            return Err(LevelError {
                name: name.into(),
                nearest: nearest(name, levels.iter().map(|level| &level.about.name)),
            });
        };
        levels[index].wanted = wanted;
        Ok(())
    }

    /// How far a sublevel is now.
    pub fn level_state(&self, name: &str) -> Option<LevelState> {
        let level = self.resource::<Levels>()?.levels.iter().skip(1).find(|level| level.about.name == name)?;
        Some(match level.progress {
            Progress::Unloaded | Progress::Loading(_) | Progress::Placing(_) => LevelState::Unloaded,
            Progress::Registering(_) | Progress::Loaded => LevelState::Loaded,
            Progress::Visible => LevelState::Visible,
        })
    }

    /// Takes every sublevel to where it was asked to go, and waits for that.
    pub fn flush_streaming(&mut self) {
        self.step_levels(usize::MAX);
    }

    pub(crate) fn update_streaming(&mut self) {
        let budget = self.resource_mut::<Levels>().budget.max(1);
        self.step_levels(budget);
    }

    /// Places the persistent level, dormant, and returns its actors.
    pub(crate) fn place_map(&mut self, prepared: Vec<Prepared>, sublevels: Vec<Sublevel>) -> Vec<ActorId> {
        let actors: Vec<_> =
            (0..).zip(prepared).map(|(index, one)| one.place(self, Transform::IDENTITY, (0, index))).collect();
        let persistent = Level {
            about: Sublevel::new(""),
            wanted: LevelState::Visible,
            progress: Progress::Visible,
            actors: actors.clone(),
        };
        let sublevels = sublevels.into_iter().map(|about| Level {
            about,
            wanted: LevelState::Unloaded,
            progress: Progress::Unloaded,
            actors: Vec::new(),
        });
        self.resource_mut::<Levels>().levels =
            [persistent].into_iter().chain(sublevels.take(u16::MAX.into())).collect();
        actors
    }

    /// Takes the sublevels that come with the map this far.
    pub(crate) fn stream_always_loaded(&mut self, wanted: LevelState) {
        let levels = self.resource_mut::<Levels>().levels.iter_mut();
        levels.filter(|level| level.about.is_always_loaded).for_each(|level| level.wanted = wanted);
        self.flush_streaming();
    }

    fn level(&mut self, index: usize) -> &mut Level {
        &mut self.resource_mut::<Levels>().levels[index]
    }

    fn tell_of_level(&mut self, event: LevelEvent) {
        (self.resource_mut::<Levels>().on_event)(self, event);
    }

    fn step_levels(&mut self, mut budget: usize) {
        if std::mem::replace(&mut self.resource_mut::<Levels>().is_stepping, true) {
            return;
        }
        let waits = budget == usize::MAX;
        for index in 1..self.resource_mut::<Levels>().levels.len() {
            while self.step_level(index, &mut budget, waits) {}
        }
        self.resource_mut::<Levels>().is_stepping = false;
    }

    /// Returns whether there may be more to do in this frame.
    fn step_level(&mut self, index: usize, budget: &mut usize, waits: bool) -> bool {
        let level = self.level(index);
        let (wanted, name) = (level.wanted, || level.about.name.clone());
        match (&level.progress, wanted) {
            (Progress::Unloaded, LevelState::Unloaded)
            | (Progress::Loaded, LevelState::Loaded)
            | (Progress::Visible, LevelState::Visible) => return false,
            (Progress::Unloaded, _) => {
                let name = name();
                match self.resource_mut::<MapLibrary>().find(&name) {
                    Ok(source) => self.level(index).progress = Progress::Loading(MapLoad::start(source)),
                    Err(error) => self.fail_level(index, error),
                }
            }
            (Progress::Loading(_) | Progress::Placing(_) | Progress::Loaded, LevelState::Unloaded) => {
                level.progress = Progress::Unloaded;
                std::mem::take(&mut level.actors)
                    .into_iter()
                    .for_each(|actor| self.end_actor(actor, EndPlayReason::RemovedFromWorld));
            }
            (Progress::Loading(load), _) if !waits && !load.is_finished() => return false,
            (Progress::Loading(_), _) => self.finish_loading(index),
            (Progress::Placing(_) | Progress::Registering(_), _) if *budget == 0 => return false,
            (Progress::Placing(_), _) => self.place_next(index, budget),
            (Progress::Loaded, _) => level.progress = Progress::Registering(0),
            (&Progress::Registering(done), LevelState::Visible) => self.register_next(index, done, budget),
            (Progress::Registering(_) | Progress::Visible, _) => {
                let name = name();
                let was_visible = matches!(std::mem::replace(&mut level.progress, Progress::Loaded), Progress::Visible);
                level.actors.clone().into_iter().for_each(|actor| self.remove_from_play(actor));
                if was_visible {
                    self.tell_of_level(LevelEvent::Hidden(index as u16, name));
                }
            }
        }
        true
    }

    fn fail_level(&mut self, index: usize, error: MapError) {
        self.level(index).wanted = LevelState::Unloaded;
        self.tell_of_level(LevelEvent::Failed(error));
    }

    fn finish_loading(&mut self, index: usize) {
        let Progress::Loading(load) = std::mem::replace(&mut self.level(index).progress, Progress::Unloaded) else {
            return;
        };
        match load.finish().and_then(|map| map.prepare(self, None)) {
            Ok((prepared, warnings)) => {
                self.level(index).progress = Progress::Placing(prepared.into_iter());
                warnings.into_iter().for_each(|warning| self.tell_of_level(LevelEvent::Warning(warning)));
            }
            Err(error) => self.fail_level(index, error),
        }
    }

    fn place_next(&mut self, index: usize, budget: &mut usize) {
        let level = self.level(index);
        let Progress::Placing(rest) = &mut level.progress else { return };
        let Some(next) = rest.next() else { return level.progress = Progress::Loaded };
        let (transform, key) = (level.about.transform, (index as u16, level.actors.len() as u32));
        let actor = next.place(self, transform, key);
        self.level(index).actors.push(actor);
        *budget -= 1;
    }

    fn register_next(&mut self, index: usize, done: usize, budget: &mut usize) {
        let level = self.level(index);
        if let Some(&actor) = level.actors.get(done) {
            let is_whole = self.register_placed(actor, budget);
            return self.level(index).progress = Progress::Registering(done + usize::from(is_whole));
        }
        level.progress = Progress::Visible;
        let (name, actors) = (level.about.name.clone(), level.actors.clone());
        self.admit(&actors, true);
        self.tell_of_level(LevelEvent::Shown(index as u16, name));
    }
}
