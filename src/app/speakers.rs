//! Positional sound, through kira.

use std::{
    path::Path,
    sync::{Arc, Weak},
};

use glam::Vec3;
use kira::{
    AudioManager, AudioManagerSettings, Decibels, Frame, Tween,
    backend::Backend,
    listener::ListenerHandle,
    sound::{
        PlaybackState,
        static_sound::{StaticSoundData, StaticSoundHandle},
    },
    track::{SpatialTrackBuilder, SpatialTrackHandle},
};
use rustc_hash::FxHashMap;

use crate::{
    asset::Sound,
    gameplay::{AudioFrame, SoundChange, SoundEmitter, SoundId, SoundOptions},
    import::ImportError,
    world::ComponentId,
};

/// Loads a WAV or Ogg Vorbis file, with its channels mixed into one.
pub fn load_sound(file: impl AsRef<Path>) -> Result<Arc<Sound>, ImportError> {
    let unsupported =
        |why: &dyn ToString| ImportError::Unsupported { file: file.as_ref().into(), why: why.to_string() };
    let data = StaticSoundData::from_file(&file).map_err(|error| unsupported(&error))?;
    Sound::new(data.sample_rate, data.frames.iter().map(|frame| frame.as_mono().left).collect())
        .map_err(|error| unsupported(&error))
}

pub(super) struct Speakers<B: Backend> {
    manager: AudioManager<B>,
    listener: ListenerHandle,
    /// By the address of their assets.
    decoded: FxHashMap<usize, (Weak<Sound>, StaticSoundData)>,
    loops: FxHashMap<ComponentId, Voice>,
    voices: FxHashMap<SoundId, Voice>,
}

/// A sound in the mixer. It plays on when this is dropped.
struct Voice {
    sound: StaticSoundHandle,
    track: Option<SpatialTrackHandle>,
}

impl Voice {
    fn adjust(&mut self, options: &SoundOptions) {
        self.sound.set_volume(decibels(options.volume), Tween::default());
        self.sound.set_playback_rate(rate(options.pitch), Tween::default());
        if let Some((track, place)) = self.track.as_mut().zip(options.place) {
            track.set_position(place.to_array(), Tween::default());
        }
    }
}

/// NaN is silence.
fn decibels(volume: f32) -> Decibels {
    if volume > 1e-3 { Decibels(20.0 * volume.min(16.0).log10()) } else { Decibels::SILENCE }
}

fn rate(pitch: f32) -> f64 {
    if pitch.is_nan() { 1.0 } else { pitch.clamp(1.0 / 16.0, 16.0).into() }
}

/// Opens the system's output device. The error is a reason for people.
pub(super) fn open_default() -> Result<Speakers<kira::DefaultBackend>, &'static str> {
    // Without a sound card, ALSA prints a line for each place where it has looked. This keeps this thread's in memory.
    #[cfg(target_os = "linux")]
    let _unprinted = alsa::Output::local_error_handler();
    Speakers::open(Default::default()).map_err(|_| "no output device could be opened")
}

impl<B: Backend> Speakers<B> {
    fn open(settings: AudioManagerSettings<B>) -> Result<Self, B::Error> {
        let mut manager = AudioManager::new(settings)?;
        let listener = manager.add_listener([0.0; 3], [0.0, 0.0, 0.0, 1.0]).expect("a new mixer has room for one");
        Ok(Self {
            manager,
            listener,
            decoded: FxHashMap::default(),
            loops: FxHashMap::default(),
            voices: FxHashMap::default(),
        })
    }

    /// A sound past the mixer's capacity is not heard.
    pub fn play(&mut self, frame: &AudioFrame) {
        self.listener.set_position(frame.listener.translation.to_array(), Tween::default());
        self.listener.set_orientation(frame.listener.rotation.to_array(), Tween::default());
        self.decoded.retain(|_, (asset, _)| asset.strong_count() > 0);
        self.manager.main_track().set_volume(decibels(frame.volume), Tween::default());
        for (sound, place) in &frame.started {
            self.start(sound, &SoundOptions { place: *place, ..SoundOptions::default() });
        }
        self.follow_changes(&frame.changes);
        self.follow_emitters(&frame.looping);
    }

    fn follow_changes(&mut self, changes: &[(SoundId, SoundChange)]) {
        self.voices.retain(|_, voice| voice.sound.state() != PlaybackState::Stopped);
        for (id, change) in changes {
            match (change, self.voices.get_mut(id)) {
                (SoundChange::Start(sound, options), _) => {
                    let voice = self.start(sound, options);
                    self.voices.extend(voice.map(|voice| (*id, voice)));
                }
                (SoundChange::Adjust(options), Some(voice)) => voice.adjust(options),
                (SoundChange::Stop, Some(voice)) => voice.sound.stop(Tween::default()),
                (_, None) => {}
            }
        }
    }

    fn follow_emitters(&mut self, emitters: &[(ComponentId, SoundEmitter, Vec3)]) {
        let ended = self.loops.extract_if(|id, _| emitters.iter().all(|(looping, ..)| looping != id));
        ended.for_each(|(_, mut voice)| voice.sound.stop(Tween::default()));
        for &(id, SoundEmitter { ref sound, range, volume, pitch }, place) in emitters {
            let options = SoundOptions { place: Some(place), range, volume, pitch, is_looping: true };
            match self.loops.get_mut(&id) {
                Some(voice) => voice.adjust(&options),
                None => {
                    let voice = self.start(sound, &options);
                    self.loops.extend(voice.map(|voice| (id, voice)));
                }
            }
        }
    }

    fn data_of(&mut self, sound: &Arc<Sound>) -> StaticSoundData {
        let (_, data) = self.decoded.entry(Arc::as_ptr(sound).addr()).or_insert_with(|| {
            let frames = sound.samples().iter().copied().map(Frame::from_mono).collect();
            (
                Arc::downgrade(sound),
                StaticSoundData { sample_rate: sound.sample_rate(), frames, settings: Default::default(), slice: None },
            )
        });
        data.clone()
    }

    fn start(&mut self, sound: &Arc<Sound>, options: &SoundOptions) -> Option<Voice> {
        let data = self.data_of(sound).volume(decibels(options.volume)).playback_rate(rate(options.pitch));
        let data = if options.is_looping { data.loop_region(..) } else { data };
        let Some(place) = options.place else {
            return Some(Voice { sound: self.manager.play(data).ok()?, track: None });
        };
        let track = SpatialTrackBuilder::new()
            .sound_capacity(1)
            .distances((1.0, options.range.max(1.1)))
            .persist_until_sounds_finish(true);
        let mut track = self.manager.add_spatial_sub_track(&self.listener, place.to_array(), track).ok()?;
        Some(Voice { sound: track.play(data).ok()?, track: Some(track) })
    }
}

#[cfg(test)]
mod tests {
    use kira::backend::Renderer;

    use super::*;
    use crate::world::World;

    /// A device whose samples the test pulls.
    struct Tape(Option<Renderer>);

    impl Backend for Tape {
        type Settings = ();
        type Error = ();

        fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
            Ok((Self(None), 8000))
        }

        fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
            self.0 = Some(renderer);
            Ok(())
        }
    }

    /// The left and the right samples of the third eighth of a second after a frame.
    fn samples_after(speakers: &mut Speakers<Tape>, frame: &AudioFrame) -> [[f32; 2]; 1000] {
        speakers.play(frame);
        let (renderer, mut samples) = (speakers.manager.backend_mut().0.as_mut().unwrap(), [[0.0; 2]; 1000]);
        for _ in 0..3 {
            renderer.on_start_processing();
            renderer.process(samples.as_flattened_mut(), 2);
        }
        samples
    }

    /// The loudness in the left and the right ear.
    fn heard(at: Vec3) -> [f32; 2] {
        let started = vec![(Sound::new(8000, vec![0.5; 8000]).unwrap(), Some(at))];
        samples_after(&mut Speakers::open(Default::default()).unwrap(), &AudioFrame { started, ..Default::default() })
            [999]
    }

    #[test]
    fn a_sound_follows_its_volume_and_pitch_loops_and_stops() {
        let (mut speakers, mut world) = (Speakers::open(Default::default()).unwrap(), World::without_scene());
        let mut peak_and_waves = |world: &mut World| {
            let mut frame = AudioFrame::default();
            world.take_audio(&mut frame);
            let left = samples_after(&mut speakers, &frame).map(|[left, _]| left);
            let waves = left.windows(2).filter(|pair| pair[0] <= 0.0 && pair[1] > 0.0).count();
            ((left.into_iter().fold(0.0, f32::max) * 100.0).round(), (waves + 2) / 5 * 5)
        };
        let hertz_200 = (0..400).map(|sample| 0.8 * (sample as f32 * std::f32::consts::TAU / 40.0).sin()).collect();
        let options = SoundOptions::default().looping();
        let hum = world.start_sound(&Sound::new(8000, hertz_200).unwrap(), options.with_volume(0.5));
        assert_eq!(peak_and_waves(&mut world), (40.0, 25));
        world.adjust_sound(hum, options.with_pitch(2.0));
        world.set_volume(0.25);
        assert_eq!(peak_and_waves(&mut world), (20.0, 50));
        world.stop_sound(hum);
        assert_eq!(peak_and_waves(&mut world), (0.0, 0));
    }

    #[test]
    fn a_sound_is_louder_on_its_own_side_and_fades_with_distance() {
        let ([left, right], [_, far]) = (heard(Vec3::X * 3.0), heard(Vec3::X * 20.0));
        assert!(right > 0.1 && right > 2.0 * left && far < right / 2.0 && far > 0.0, "{left} {right} {far}");
        assert_eq!(heard(Vec3::X * 50.0), [0.0; 2]);
    }
}
