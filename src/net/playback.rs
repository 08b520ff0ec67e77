//! A replay's place in time, and the state of all actors there as plain data.
//!
//! A seek goes through the frames from the start without touching the world, and only then spawns what is left.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    message::{Call, Encoded, NetId, take_fields},
    proxy_table::Proxies,
    replay_file::ReplayFile,
    replay_format::Event,
    replication::Replication,
};
use crate::{asset::Transform, class::ClassTable};

/// A recorded class as this game has it, with this game's index for each of its fields and calls.
struct KnownClass {
    name: &'static str,
    fields: Vec<Option<usize>>,
    calls: Vec<Option<usize>>,
}

/// A class may have a name twice, and then the order tells the two apart.
fn indices_in(own: Vec<&str>, recorded: &[String]) -> Vec<Option<usize>> {
    let index_of = |(place, name): (usize, &String)| {
        let earlier = recorded[..place].iter().filter(|other| *other == name).count();
        (0..own.len()).filter(|&index| own[index] == name).nth(earlier)
    };
    recorded.iter().enumerate().map(index_of).collect()
}

#[derive(Clone)]
pub(super) struct Recorded {
    pub class_name: &'static str,
    class: usize,
    /// Among all that were opened.
    pub order: u64,
    pub transform: Transform,
    pub fields: BTreeMap<usize, Encoded>,
}

/// What an event means for the world.
pub(super) enum Effect {
    Open(NetId, Recorded),
    Update(NetId, Vec<(usize, Encoded)>),
    Destroy(NetId),
    Call(Call),
}

pub(super) struct Playback {
    pub file: ReplayFile,
    offset: usize,
    pub seconds: f64,
    pub speed: f32,
    /// The seconds that it is to go to in the next frame.
    pub seek: Option<f64>,
    pub map: String,
    /// Whether the world has yet to load that map.
    pub needs_map: bool,
    classes: Vec<Option<KnownClass>>,
    /// Those that this game does not have, until that has been said.
    pub unknown_classes: Vec<String>,
    pub actors: FxHashMap<NetId, Recorded>,
    /// The placed actors that are gone.
    pub destroyed: FxHashSet<NetId>,
    opened: u64,
    pub proxies: Proxies,
}

impl Playback {
    pub fn new(file: ReplayFile) -> Self {
        Self {
            file,
            offset: 0,
            seconds: 0.0,
            speed: 1.0,
            seek: Some(0.0),
            map: String::new(),
            needs_map: true,
            classes: Vec::new(),
            unknown_classes: Vec::new(),
            actors: FxHashMap::default(),
            destroyed: FxHashSet::default(),
            opened: 0,
            proxies: Proxies { skips_bad_values: true, ..Proxies::default() },
        }
    }

    /// Moves on by this many seconds of the replay, or to where it is to seek. If the map must then be loaded, there are
    /// no effects.
    pub fn advance(&mut self, seconds: f32, classes: &ClassTable) -> Vec<Effect> {
        let seek = self.seek.take();
        if seek.is_some_and(|seek| seek < self.seconds) {
            (self.offset, self.classes, self.actors, self.destroyed) = Default::default();
        }
        self.needs_map |= seek.is_some();
        self.seconds = seek.unwrap_or(self.seconds + f64::from(seconds)).min(self.file.info.seconds.into());
        let mut effects = Vec::new();
        while let Some(frame) = self.file.next_frame(&mut self.offset, self.seconds) {
            effects.extend(frame.events.into_iter().filter_map(|event| self.take(event, classes)));
            if self.needs_map {
                effects.clear();
            }
        }
        effects
    }

    fn take(&mut self, event: Event, classes: &ClassTable) -> Option<Effect> {
        match event {
            Event::Map(name) => {
                (self.map, self.needs_map) = (name, true);
                (self.actors, self.destroyed) = Default::default();
            }
            Event::User(_) => {}
            Event::Unload(level) => {
                let is_elsewhere = |id: &NetId| id.placement().is_none_or(|(own, _)| own != level);
                self.actors.retain(|id, _| is_elsewhere(id));
                self.destroyed.retain(is_elsewhere);
            }
            Event::Class { name, fields, calls } => {
                let known = classes.0.get(name.as_str()).and_then(|class| {
                    let schema = &class.defaults.get::<Replication>()?.schema;
                    let fields = indices_in(schema.fields.iter().map(|field| field.name).collect(), &fields);
                    let calls = indices_in(schema.rpcs.iter().map(|call| call.name).collect(), &calls);
                    Some(KnownClass { name: class.name, fields, calls })
                });
                self.unknown_classes.extend(known.is_none().then_some(name));
                self.classes.push(known);
            }
            Event::Open { actor, class, translation, rotation, scale, fields } => {
                let (class, rotation) =
                    (usize::from(class), Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)));
                let (class_name, fields) = (self.classes[class].as_ref()?.name, self.known_fields(class, &fields)?);
                let transform = Transform { translation: translation.into(), rotation, scale: scale.into() };
                self.opened += 1;
                self.destroyed.remove(&actor);
                let fields = fields.into_iter().collect();
                let recorded = Recorded { class_name, class, order: self.opened, transform, fields };
                self.actors.insert(actor, recorded.clone());
                return Some(Effect::Open(actor, recorded));
            }
            Event::Update { actor, fields } => {
                let fields = self.known_fields(self.actors.get(&actor)?.class, &fields)?;
                self.actors.get_mut(&actor)?.fields.extend(fields.iter().cloned());
                return Some(Effect::Update(actor, fields));
            }
            Event::Destroy(actor) => {
                self.actors.remove(&actor);
                self.destroyed.extend(actor.placement().map(|_| actor));
                return Some(Effect::Destroy(actor));
            }
            Event::Call(call) => {
                let class = self.classes[self.actors.get(&call.actor)?.class].as_ref()?;
                return Some(Effect::Call(Call { rpc: (*class.calls.get(usize::from(call.rpc))?)? as u8, ..call }));
            }
        }
        None
    }

    fn known_fields(&self, class: usize, mut bytes: &[u8]) -> Option<Vec<(usize, Encoded)>> {
        let indices = &self.classes[class].as_ref()?.fields;
        let fields = take_fields(&mut bytes)?.into_iter();
        Some(fields.filter_map(|(index, value)| Some(((*indices.get(index)?)?, value))).collect())
    }
}
