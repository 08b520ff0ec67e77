//! Recording a world, and playing a replay into one.

use std::path::Path;

use super::{
    message::{NetId, Ownership},
    playback::{Effect, Playback, Recorded},
    proxies::{self, Opening},
    recorder::Recorder,
    replay_file::{ReplayFile, ReplayInfo},
    replay_format::ReplayError,
    rpc,
    state::Net,
    status::NetMode,
};
use crate::{
    class::ClassTable,
    world::{EndPlayReason, World},
};

/// A replay plays at most this many times as fast as the match did.
const FASTEST: f32 = 16.0;

/// The replay that is playing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReplayStatus<'a> {
    /// What it holds.
    pub info: &'a ReplayInfo,
    /// Where it is. It stays at its end.
    pub seconds: f32,
    /// 1 is as it was played, and 0 holds.
    pub speed: f32,
}

impl World {
    /// Ends a recording. The error is that of a write that has failed.
    pub fn stop_recording(&mut self) -> Result<(), ReplayError> {
        let Some(mut recorder) = self.resource_mut::<Net>().recorder.take() else { return Ok(()) };
        // What has changed since the last update may be the end of the match.
        Net::with_watcher(self, |world, watcher| {
            for slot in 0..watcher.replicas.summaries.len() {
                watcher.gather(world, slot);
                recorder.note(watcher, slot);
            }
        });
        recorder.write_frame(self.time());
        recorder.failure.map_or(Ok(()), Err)
    }

    /// Whether the match is being recorded.
    pub fn is_recording(&self) -> bool {
        self.resource::<Net>().is_some_and(|net| net.recorder.is_some())
    }

    /// Reads a replay, and leaves the game for it in the next frame. This machine is then a client with no server, and
    /// its player flies a free camera. Opening a URL ends that.
    pub fn play_replay(&mut self, file: impl AsRef<Path>) -> Result<(), ReplayError> {
        if self.net_mode() == NetMode::DedicatedServer {
            return Err(ReplayError::new(file.as_ref(), "a dedicated server cannot play a replay"));
        }
        self.resource_mut::<Net>().next_playback = Some(Playback::new(ReplayFile::read(file.as_ref())?));
        Ok(())
    }

    /// The replay that is playing.
    pub fn replay(&self) -> Option<ReplayStatus<'_>> {
        let own = self.resource::<Net>()?.playback.as_ref()?;
        Some(ReplayStatus { info: &own.file.info, seconds: own.seek.unwrap_or(own.seconds) as f32, speed: own.speed })
    }

    /// Has the replay go to this many seconds in the next frame. That loads its map again.
    pub fn seek_replay(&mut self, seconds: f32) {
        let Net { playback, next_playback, .. } = self.resource_mut();
        if let Some(own) = next_playback.as_mut().or(playback.as_mut()) {
            own.seek = Some(seconds.max(0.0).min(own.file.info.seconds).into());
        }
    }

    /// Sets the replay's speed, from 0 to 16. The camera keeps its own.
    pub fn set_replay_speed(&mut self, speed: f32) {
        let Net { playback, next_playback, .. } = self.resource_mut();
        next_playback
            .as_mut()
            .or(playback.as_mut())
            .into_iter()
            .for_each(|own| own.speed = if speed > 0.0 { speed.min(FASTEST) } else { 0.0 });
    }
}

impl Net {
    pub fn start_recording(world: &mut World, file: &Path) -> Result<(), ReplayError> {
        if world.net_mode() == NetMode::Client {
            return Err(ReplayError::new(file, "only the server can record a match"));
        }
        world.stop_recording()?;
        world.resource_mut::<Self>().recorder = Some(Recorder::create(file)?);
        Ok(())
    }

    /// Tells a recording which map play is in, and who plays. Returns whether it has failed.
    pub fn describe_recording(&mut self, map: &str, users: &[u64]) -> bool {
        self.recorder.as_mut().is_some_and(|recorder| {
            recorder.describe(map, users);
            recorder.failure.is_some()
        })
    }

    pub fn has_next_replay(&self) -> bool {
        self.next_playback.is_some()
    }

    pub fn begin_next_replay(&mut self) {
        self.playback = self.next_playback.take();
    }

    pub fn end_replay(&mut self) {
        self.playback = None;
    }

    /// Plays a frame's share of the replay. Returns the seconds of game time that this comes to, the map to load before
    /// [`Self::spawn_recorded`] if any, and the recorded classes that the game turns out not to have.
    pub fn advance_replay(world: &mut World, seconds: f32) -> Option<(f32, Option<String>, Vec<String>)> {
        let mut playback = world.resource_mut::<Self>().playback.take()?;
        let before = playback.seconds;
        let effects = playback.advance(seconds * playback.speed, world.resource_mut::<ClassTable>());
        let map = std::mem::take(&mut playback.needs_map).then(|| playback.map.clone());
        let passed = if map.is_some() { 0.0 } else { (playback.seconds - before) as f32 };
        let (unknown, own_time) = (std::mem::take(&mut playback.unknown_classes), world.time() + f64::from(passed));
        let net = world.resource_mut::<Self>();
        net.clock.note(playback.file.start + playback.seconds, own_time);
        net.playback = Some(playback);
        for effect in effects {
            match effect {
                Effect::Open(id, recorded) => open(world, id, recorded),
                Effect::Update(id, fields) => _ = proxies::set_fields(world, id, &fields),
                Effect::Destroy(id) => destroy(world, id),
                // A call whose argument has changed since is left out.
                Effect::Call(call) => _ = rpc::receive(world, None, &call),
            }
        }
        Some((passed, map, unknown))
    }

    /// Gives the world the replay's actors that it lacks, after a map or a sublevel has been loaded.
    pub fn spawn_recorded(world: &mut World) {
        let Some(playback) = &world.resource_mut::<Self>().playback else { return };
        let lacking = playback.actors.iter().filter(|(id, _)| !playback.proxies.open.contains_key(id));
        let mut lacking: Vec<_> = lacking.map(|(&id, recorded)| (id, recorded.clone())).collect();
        lacking.sort_unstable_by_key(|(_, recorded)| recorded.order);
        playback.destroyed.clone().into_iter().for_each(|id| destroy(world, id));
        lacking.into_iter().for_each(|(id, recorded)| open(world, id, recorded));
    }
}

fn open(world: &mut World, id: NetId, recorded: Recorded) {
    let opening =
        Opening { id, class: recorded.class_name, at: recorded.transform, ownership: Ownership::default(), version: 0 };
    proxies::open_as(world, opening, &Vec::from_iter(recorded.fields));
}

/// Where the server last had it.
fn destroy(world: &mut World, id: NetId) {
    if let Some(actor) = id.actor(world) {
        proxies::snap(world, actor);
        world.end_actor(actor, EndPlayReason::Destroyed);
    }
}
