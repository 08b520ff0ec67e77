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
    /// A factor for its samples.
    pub volume: f32,
    /// A factor for its speed, and so for its pitch.
    pub pitch: f32,
}

impl SoundEmitter {
    /// As loud and as high as the sound is.
    pub fn new(sound: &Arc<Sound>, range: f32) -> Self {
        Self { sound: sound.clone(), range, volume: 1.0, pitch: 1.0 }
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

/// How a sound is played.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoundOptions {
    /// Where it is. With no place, it is heard the same everywhere.
    pub place: Option<Vec3>,
    /// From a place, it fades to nothing over this many metres.
    pub range: f32,
    /// A factor for its samples.
    pub volume: f32,
    /// A factor for its speed, and so for its pitch.
    pub pitch: f32,
    /// Whether it repeats until it is stopped, even across maps.
    pub is_looping: bool,
}

/// Once, as it is, in the player's ears.
impl Default for SoundOptions {
    fn default() -> Self {
        Self { place: None, range: 40.0, volume: 1.0, pitch: 1.0, is_looping: false }
    }
}

impl SoundOptions {
    /// The same, from a place.
    pub fn at(place: Vec3) -> Self {
        Self { place: Some(place), ..Self::default() }
    }

    /// Sets [`Self::volume`].
    #[must_use]
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets [`Self::pitch`].
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets [`Self::is_looping`].
    #[must_use]
    pub fn looping(self) -> Self {
        Self { is_looping: true, ..self }
    }
}

/// A sound that was started. Once that has ended, calls with it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SoundId(u64);

/// What a frame did to a sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SoundChange {
    /// [`World::start_sound`].
    Start(Arc<Sound>, SoundOptions),
    /// [`World::adjust_sound`].
    Adjust(SoundOptions),
    /// [`World::stop_sound`].
    Stop,
}

/// One frame's sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AudioFrame {
    /// The first local player's camera.
    pub listener: Transform,
    /// What starts to play once, and where. With no place, it is heard the same everywhere.
    pub started: Vec<(Arc<Sound>, Option<Vec3>)>,
    /// All that loops now, and where.
    pub looping: Vec<(ComponentId, SoundEmitter, Vec3)>,
    /// To the sounds that have handles, in order.
    pub changes: Vec<(SoundId, SoundChange)>,
    /// A factor for all sound.
    pub volume: f32,
}

impl Default for AudioFrame {
    fn default() -> Self {
        Self {
            listener: Transform::IDENTITY,
            started: Vec::new(),
            looping: Vec::new(),
            changes: Vec::new(),
            volume: 1.0,
        }
    }
}

#[derive(Default)]
struct Audio {
    started: Vec<(Arc<Sound>, Option<Vec3>)>,
    changes: Vec<(SoundId, SoundChange)>,
    last_id: u64,
    volume: Option<f32>,
    emitters: Vec<ComponentId>,
}

impl World {
    /// Plays a sound once on this machine: at a place, from which it carries 40 m, or with none, in the player's ears.
    pub fn play_sound(&mut self, sound: &Arc<Sound>, at: Option<Vec3>) {
        self.resource_mut::<Audio>().started.push((sound.clone(), at));
    }

    /// Plays a sound on this machine, and returns a handle to change or stop it.
    pub fn start_sound(&mut self, sound: &Arc<Sound>, options: SoundOptions) -> SoundId {
        let audio = self.resource_mut::<Audio>();
        audio.last_id += 1;
        audio.changes.push((SoundId(audio.last_id), SoundChange::Start(sound.clone(), options)));
        SoundId(audio.last_id)
    }

    /// Changes a sound's volume and pitch, and its place if it started with one.
    pub fn adjust_sound(&mut self, sound: SoundId, options: SoundOptions) {
        self.resource_mut::<Audio>().changes.push((sound, SoundChange::Adjust(options)));
    }

    /// Ends a sound, with a fade that is just long enough not to click.
    pub fn stop_sound(&mut self, sound: SoundId) {
        self.resource_mut::<Audio>().changes.push((sound, SoundChange::Stop));
    }

    /// Sets the factor for all sound on this machine. It starts as 1.
    pub fn set_volume(&mut self, volume: f32) {
        self.resource_mut::<Audio>().volume = Some(volume);
    }

    /// That factor.
    pub fn volume(&self) -> f32 {
        self.resource::<Audio>().and_then(|audio| audio.volume).unwrap_or(1.0)
    }

    pub(crate) fn take_audio(&mut self, frame: &mut AudioFrame) {
        frame.volume = self.volume();
        frame.changes.clear();
        frame.changes.append(&mut self.resource_mut::<Audio>().changes);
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
