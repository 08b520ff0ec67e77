//! Writes what a client would be sent if it saw everything, owned nothing and lost nothing.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    message::{Call, NetId, Ownership, bytes_of},
    replay_format::{Event, Frame, MAGIC, MOST_BYTES, ReplayError, VERSION},
    watcher::Watcher,
};
use crate::{
    asset::Transform,
    level::{LevelState, Levels},
    world::World,
};

/// A frame with no event is written after this many seconds, so that a quiet ending has its length.
const LONGEST_GAP: f64 = 0.25;

pub(super) struct Recorder {
    /// Not buffered: each frame is one write, so a crash loses none.
    file: File,
    path: PathBuf,
    length: u64,
    /// The map that play is in, and whether the file has been told of it.
    map: Option<(String, bool)>,
    classes: Vec<&'static str>,
    users: FxHashSet<u64>,
    /// The version of each actor that the file has.
    written: FxHashMap<NetId, u32>,
    /// Whether each sublevel was wanted in the last update.
    loaded_levels: Vec<bool>,
    events: Vec<Event>,
    last_frame_time: f64,
    pub failure: Option<ReplayError>,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self, ReplayError> {
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        let file = File::create(path).and_then(|mut file| file.write_all(&header).map(|()| file));
        Ok(Self {
            file: file.map_err(|error| ReplayError::new(path, error))?,
            path: path.into(),
            length: header.len() as u64,
            map: None,
            classes: Vec::new(),
            users: FxHashSet::default(),
            written: FxHashMap::default(),
            loaded_levels: Vec::new(),
            events: Vec::new(),
            last_frame_time: f64::NEG_INFINITY,
            failure: None,
        })
    }

    pub fn describe(&mut self, map: &str, users: &[u64]) {
        self.map.get_or_insert_with(|| (map.into(), false));
        self.events.extend(users.iter().filter(|&&user| self.users.insert(user)).map(|&user| Event::User(user)));
    }

    pub fn leave_map(&mut self) {
        self.map = None;
        self.written.clear();
        self.loaded_levels.clear();
    }

    /// Follows an update of the replicas, and writes its frame.
    pub fn write_update(&mut self, world: &World, watcher: &Watcher) {
        let replicas = &watcher.replicas;
        let Some((name, is_told)) = &mut self.map else { return };
        if !std::mem::replace(is_told, true) {
            self.events.push(Event::Map(name.clone()));
            self.events.extend(replicas.destroyed.iter().map(|&actor| Event::Destroy(actor)));
            replicas.all.iter().for_each(|(slot, _)| self.note(watcher, slot));
        }
        replicas.latest.changed.iter().chain(&replicas.latest.stirred).for_each(|&slot| self.note(watcher, slot));
        self.note_levels(world);
        if !self.events.is_empty() || world.time() - self.last_frame_time >= LONGEST_GAP {
            self.write_frame(world.time());
        }
    }

    fn note_levels(&mut self, world: &World) {
        let wanted = world.resource::<Levels>().into_iter().flat_map(Levels::wanted);
        let now: Vec<_> = wanted.map(|state| state != LevelState::Unloaded).collect();
        let unloaded = (1..).zip(self.loaded_levels.iter().zip(&now)).filter(|(_, (was, is))| **was && !**is);
        self.events.extend(unloaded.map(|(level, _)| Event::Unload(level)));
        self.loaded_levels = now;
    }

    /// Notes an actor as it was last gathered.
    pub fn note(&mut self, watcher: &Watcher, slot: usize) {
        let (replicas, Some(schema), Some((_, true))) = (&watcher.replicas, watcher.schema(slot), &self.map) else {
            return;
        };
        let replica = &replicas.all[slot];
        let (actor, summary, mut fields) = (replica.id, &replicas.summaries[slot], Vec::new());
        // It is new, and has no values yet.
        if summary.changed_at[0] == 0 {
            return;
        }
        // It is for its owner alone.
        if summary.reach < 0.0 {
            return self.note_destroyed(actor, false);
        }
        let since = self.written.insert(actor, replicas.version);
        if since.is_some_and(|since| !summary.has_changed_since(since, Ownership::default())) {
            return;
        }
        replica.write_fields(&mut fields, since, false);
        if since.is_some() {
            return self.events.push(Event::Update { actor, fields });
        }
        let name = replica.class;
        let class = self.classes.iter().position(|&known| known == name).unwrap_or_else(|| {
            let fields = schema.fields.iter().map(|field| field.name.into()).collect();
            let calls = schema.rpcs.iter().map(|call| call.name.into()).collect();
            self.events.push(Event::Class { name: name.into(), fields, calls });
            self.classes.push(name);
            self.classes.len() - 1
        });
        let Transform { translation, rotation, scale } = replica.transform;
        let (translation, rotation, scale) = (translation.into(), rotation.into(), scale.into());
        self.events.push(Event::Open { actor, class: class as u16, translation, rotation, scale, fields });
    }

    /// A placed actor stays unless it `is_lost`, since it ends with its level.
    pub fn note_destroyed(&mut self, actor: NetId, is_lost: bool) {
        if self.written.remove(&actor).is_some() && (is_lost || actor.placement().is_none()) {
            self.events.push(Event::Destroy(actor));
        }
    }

    pub fn note_call(&mut self, call: Call) {
        self.events.extend(self.written.contains_key(&call.actor).then_some(Event::Call(call)));
    }

    pub fn write_frame(&mut self, time: f64) {
        let bytes = bytes_of(&Frame { time, events: std::mem::take(&mut self.events) });
        (self.last_frame_time, self.length) = (time, self.length + bytes.len() as u64);
        self.failure = self.failure.take().or_else(|| match self.length <= MOST_BYTES {
            true => self.file.write_all(&bytes).err().map(|error| ReplayError::new(&self.path, error)),
            false => Some(ReplayError::new(&self.path, "it has reached the limit of 2 GiB")),
        });
    }
}
