//! Positional sound, through kira.

use std::{
    path::Path,
    sync::{Arc, Weak},
};

use glam::Vec3;
use kira::{
    AudioManager, AudioManagerSettings, Frame, Tween,
    backend::Backend,
    listener::ListenerHandle,
    sound::static_sound::StaticSoundData,
    track::{SpatialTrackBuilder, SpatialTrackHandle},
};
use rustc_hash::FxHashMap;

use crate::{asset::Sound, gameplay::AudioFrame, import::ImportError, world::ComponentId};

/// Of a sound that plays once, in metres.
const RANGE: f32 = 40.0;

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
    /// Dropping a track ends its loop.
    loops: FxHashMap<ComponentId, SpatialTrackHandle>,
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
        Ok(Self { manager, listener, decoded: FxHashMap::default(), loops: FxHashMap::default() })
    }

    /// A sound past the mixer's capacity is not heard.
    pub fn play(&mut self, frame: &AudioFrame) {
        self.listener.set_position(frame.listener.translation, Tween::default());
        self.listener.set_orientation(frame.listener.rotation, Tween::default());
        self.decoded.retain(|_, (asset, _)| asset.strong_count() > 0);
        for (sound, at) in &frame.started {
            let data = self.data_of(sound);
            match *at {
                Some(at) => _ = self.start(data, at, RANGE, true),
                None => _ = self.manager.play(data),
            }
        }
        self.loops.retain(|id, _| frame.looping.iter().any(|(looping, ..)| looping == id));
        for (id, emitter, at) in &frame.looping {
            if let Some(track) = self.loops.get_mut(id) {
                track.set_position(*at, Tween::default());
                continue;
            }
            let data = self.data_of(&emitter.sound).loop_region(..);
            let track = self.start(data, *at, emitter.range, false);
            self.loops.extend(track.map(|track| (*id, track)));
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

    fn start(&mut self, data: StaticSoundData, at: Vec3, range: f32, plays_out: bool) -> Option<SpatialTrackHandle> {
        let track = SpatialTrackBuilder::new()
            .sound_capacity(1)
            .distances((1.0, range.max(1.1)))
            .persist_until_sounds_finish(plays_out);
        let mut track = self.manager.add_spatial_sub_track(&self.listener, at, track).ok()?;
        track.play(data).ok().map(|_| track)
    }
}

#[cfg(test)]
mod tests {
    use kira::backend::Renderer;

    use super::*;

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

    /// The loudness in the left and the right ear.
    fn heard(at: Vec3) -> [f32; 2] {
        let mut speakers = Speakers::<Tape>::open(Default::default()).unwrap();
        speakers.play(&AudioFrame {
            started: vec![(Sound::new(8000, vec![0.5; 8000]).unwrap(), Some(at))],
            ..Default::default()
        });
        let (renderer, mut samples) = (speakers.manager.backend_mut().0.as_mut().unwrap(), [0.0; 2000]);
        for _ in 0..3 {
            renderer.on_start_processing();
            renderer.process(&mut samples, 2);
        }
        [samples[1998], samples[1999]]
    }

    #[test]
    fn a_sound_is_louder_on_its_own_side_and_fades_with_distance() {
        let ([left, right], [_, far]) = (heard(Vec3::X * 3.0), heard(Vec3::X * 20.0));
        assert!(right > 0.1 && right > 2.0 * left && far < right / 2.0 && far > 0.0, "{left} {right} {far}");
        assert_eq!(heard(Vec3::X * 50.0), [0.0; 2]);
    }
}
