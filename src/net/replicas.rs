//! The server's record of its replicated actors: each property as it was last encoded, and when it changed.
//!
//! A *version* counts the times that changes were looked for. A property is encoded once, however many clients get it.

use std::{ops::Range, rc::Rc};

use glam::Vec3;
use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::{
    Condition, ConnectionId, Replication,
    message::{NetId, append, bytes_of},
    replication::{BUILT_IN_FIELDS, Movement},
    schema::{Schema, Shadow},
};
use crate::{
    asset::Transform,
    world::{ActorId, PartPlace, World},
};

/// Each update tests the relevance of at least this many slots, and all are tested within this many updates.
const SHORTEST_SWEEP: usize = 256;
const UPDATES_A_SWEEP: usize = 15;
/// More replicas than this are looked at over all the frames between two updates.
const GATHERED_AT_ONCE: usize = 4096;

#[derive(Default)]
struct Recorded {
    shadow: Shadow,
    /// Most are short, and then take no further cache miss to send.
    bytes: SmallVec<[u8; 32]>,
    /// 0 if it has no value.
    changed_at: u32,
}

pub(super) struct Replica {
    pub actor: ActorId,
    pub id: NetId,
    pub class: &'static str,
    pub schema: Rc<Schema>,
    fields: Vec<Recorded>,
    settings_place: PartPlace,
    /// What the built-in fields were last made from, if it has no parent. While that stays, they need no look.
    settled: Option<(Transform, Option<ActorId>, bool)>,
}

/// What relevance and urgency are worked out from, kept apart to stay in the cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub position: Vec3,
    /// Infinite if it is always relevant. Below 0 if it is only to its owner.
    pub reach: f32,
    pub priority: f32,
    pub owner: Option<ConnectionId>,
    /// The latest change that its owner is to get, and that others are. 0 in a slot without a replica.
    pub changed_at: [u32; 2],
    /// Of a placed actor.
    pub level: Option<u16>,
    pub is_autonomous: bool,
}

/// An actor or a viewer that moves farther than this between two updates, in metres, has jumped.
pub(super) const JUMP: f32 = 10.0;

/// What has happened between two updates. A slot may be listed twice, or be empty by now.
#[derive(Default)]
pub(super) struct Changes {
    /// The slots in which a property has changed.
    pub changed: Vec<usize>,
    /// Those whose relevance cannot wait for the sweep: they are new, have jumped, or have another owner or reach.
    pub stirred: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Replicas {
    /// Before the latest update, and since.
    pub latest: Changes,
    pending: Changes,
    /// The slots whose relevance the latest update tests.
    pub sweep: Range<usize>,
    /// The slots before this one have been gathered for the next update.
    gathered: usize,
    pub all: Slab<Replica>,
    pub summaries: Vec<Summary>,
    pub slots: FxHashMap<NetId, usize>,
    /// The placed actors that a client must destroy when it has loaded their level.
    pub destroyed: Vec<NetId>,
    pub version: u32,
}

impl Replicas {
    pub fn add(&mut self, actor: ActorId, id: NetId, class: &'static str, schema: Rc<Schema>) {
        let fields = schema.fields.iter().map(|_| Recorded::default()).collect();
        let slot = self.all.insert(Replica {
            actor,
            id,
            class,
            schema,
            fields,
            settings_place: PartPlace::Unknown,
            settled: None,
        });
        self.slots.insert(id, slot);
        self.summaries.resize(self.summaries.len().max(slot + 1), Summary::default());
    }

    pub fn remove(&mut self, id: NetId) -> Option<usize> {
        let slot = self.slots.remove(&id)?;
        self.all.remove(slot);
        self.summaries[slot] = Summary::default();
        Some(slot)
    }

    /// Looks for changes in one of them.
    pub fn gather(&mut self, world: &mut World, slot: usize) {
        self.version += 1;
        self.all[slot].gather(world, self.version, (slot, &mut self.summaries[slot]), &mut self.pending);
    }

    /// Does this share of the next update's search for changes now, if that is too much for one frame.
    pub fn gather_ahead(&mut self, world: &mut World, share: f32) {
        if self.summaries.len() > GATHERED_AT_ONCE {
            self.gather_up_to(world, (self.summaries.len() as f32 * share) as usize);
        }
    }

    fn gather_up_to(&mut self, world: &mut World, end: usize) {
        self.version += 1;
        for slot in self.gathered..end {
            if let Some(replica) = self.all.get_mut(slot) {
                replica.gather(world, self.version, (slot, &mut self.summaries[slot]), &mut self.pending);
            }
        }
        self.gathered = self.gathered.max(end);
    }

    /// Looks for changes in all the rest, and moves the sweep on.
    pub fn begin_update(&mut self, world: &mut World) {
        self.gather_up_to(world, self.summaries.len());
        self.gathered = 0;
        std::mem::swap(&mut self.latest, &mut self.pending);
        self.pending.changed.clear();
        self.pending.stirred.clear();
        let count = self.summaries.len();
        let start = if self.sweep.end < count && count > SHORTEST_SWEEP { self.sweep.end } else { 0 };
        self.sweep = start..count.min(start + SHORTEST_SWEEP.max(count.div_ceil(UPDATES_A_SWEEP)));
    }
}

impl Replica {
    #[inline]
    fn gather(&mut self, world: &mut World, version: u32, (slot, summary): (usize, &mut Summary), news: &mut Changes) {
        let (actor, owner) = (self.actor, world.owner(self.actor));
        let (position, connection) =
            (world.position(actor).unwrap_or_default(), owner.and_then(|owner| world.owning_connection(owner)));
        let unattached = world.transform(actor).ok().filter(|_| world.parent(actor).is_none());
        let Some(own) = world.part_mut_at::<Replication>(actor, &mut self.settings_place) else { return };
        let new = Summary {
            position,
            reach: match (own.is_owner_only, own.is_always_relevant) {
                (true, _) => -1.0,
                (_, true) => f32::INFINITY,
                _ => own.cull_distance,
            },
            priority: own.priority,
            owner: if owner.is_some() { connection } else { own.connection },
            changed_at: summary.changed_at,
            level: self.id.placement().map(|(level, _)| level),
            is_autonomous: own.is_autonomous,
        };
        let old = std::mem::replace(summary, new);
        if old.changed_at[0] == 0
            || (old.owner, old.is_autonomous, old.reach) != (new.owner, new.is_autonomous, new.reach)
            || old.position.distance_squared(position) > JUMP * JUMP
        {
            news.stirred.push(slot);
        }

        let has_movement = own.has_movement;
        let settled = unattached.map(|transform| (transform, owner, has_movement));
        let is_settled = std::mem::replace(&mut self.settled, settled) == settled && settled.is_some();
        if !is_settled {
            let movement = if has_movement { Movement::of(world, actor) } else { None };
            let own = world.part_mut_at::<Replication>(actor, &mut self.settings_place);
            own.into_iter().for_each(|own| (own.owner, own.movement) = (owner, movement));
        }
        let first = if is_settled { BUILT_IN_FIELDS } else { 0 };
        for (field, recorded) in self.schema.fields[first..].iter().zip(&mut self.fields[first..]) {
            // NaN is never its own shadow, but its bytes are the same.
            let change = field.access.take_change(world, actor, &mut recorded.shadow).map(|value| bytes_of(&value));
            if let Some(bytes) = change.filter(|bytes| bytes[..] != recorded.bytes[..]) {
                (recorded.bytes, recorded.changed_at) = (bytes[..].into(), version);
                for (latest, is_owner) in summary.changed_at.iter_mut().zip([true, false]) {
                    *latest = if is_sent(field.condition, is_owner, false) { version } else { *latest };
                }
            }
        }
        if summary.changed_at != old.changed_at {
            news.changed.push(slot);
        }
    }

    /// Where it is spawned on another machine, before any attachment, as of its last gathering.
    pub fn transform(&self, world: &World) -> Transform {
        let in_world = || world.world_transform(self.actor).map(Transform::from).unwrap_or_default();
        self.settled.map_or_else(in_world, |(transform, ..)| transform)
    }

    /// Writes the fields that have changed since a version; with `None`, the first values of all.
    pub fn write_fields(&self, bytes: &mut Vec<u8>, since: Option<u32>, is_owner: bool) {
        let fields = self.schema.fields.iter().zip(&self.fields).enumerate();
        let due = fields.filter(|(_, (field, recorded))| {
            recorded.changed_at > since.unwrap_or(0) && is_sent(field.condition, is_owner, since.is_none())
        });
        append(bytes, &due.clone().fold(0u128, |mask, (index, _)| mask | 1 << index));
        due.for_each(|(_, (_, recorded))| bytes.extend_from_slice(&recorded.bytes));
    }
}

fn is_sent(condition: Condition, is_owner: bool, is_first: bool) -> bool {
    match condition {
        Condition::Always => true,
        Condition::OwnerOnly => is_owner,
        Condition::SkipOwner => !is_owner,
        Condition::InitialOnly => is_first,
    }
}
