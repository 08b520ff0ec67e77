//! What is to be heard. Playing it is the window's business, so a game is the same with and without a device.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    asset::{Sound, Transform},
    world::{Component, ComponentId, ThisComponent, Tick, World},
};

/// A component that loops a sound at its place, for as long as it is registered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SoundEmitter {
    /// It is read when the loop starts.
    pub sound: Arc<Sound>,
    /// It fades to nothing over this many metres.
    pub range: f32,
}

impl SoundEmitter {
    /// Takes its two fields.
    pub fn new(sound: &Arc<Sound>, range: f32) -> Self {
        Self { sound: sound.clone(), range }
    }
}

impl Component for SoundEmitter {
    const TICK: Tick = Tick::DISABLED;

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<Audio>().emitters.push(id);
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<Audio>().emitters.retain(|&listed| listed != id);
    }
}

/// One frame's sound.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AudioFrame {
    /// The first local player's camera.
    pub listener: Transform,
    /// What starts to play once, and where. With no place, it is heard the same everywhere.
    pub started: Vec<(Arc<Sound>, Option<Vec3>)>,
    /// All that loops now, and where.
    pub looping: Vec<(ComponentId, SoundEmitter, Vec3)>,
}

#[derive(Default)]
struct Audio {
    started: Vec<(Arc<Sound>, Option<Vec3>)>,
    emitters: Vec<ComponentId>,
}

impl World {
    /// Plays a sound once on this machine: at a place, from which it carries 40 m, or with none, in the player's ears.
    pub fn play_sound(&mut self, sound: &Arc<Sound>, at: Option<Vec3>) {
        self.resource_mut::<Audio>().started.push((sound.clone(), at));
    }

    pub(crate) fn take_audio(&mut self, frame: &mut AudioFrame) {
        frame.started.clear();
        frame.started.append(&mut self.resource_mut::<Audio>().started);
        let camera = self.local_controller(0).and_then(|controller| controller.camera(self));
        let place =
            |camera| Some(Transform { translation: self.position(camera).ok()?, ..self.transform(camera).ok()? });
        frame.listener = camera.and_then(place).unwrap_or(frame.listener);
        let placed =
            |&id: &ComponentId| Some((id, self.component::<SoundEmitter>(id).ok()?.clone(), self.position(id).ok()?));
        frame.looping.clear();
        frame.looping.extend(self.resource::<Audio>().iter().flat_map(|audio| &audio.emitters).filter_map(placed));
    }
}
