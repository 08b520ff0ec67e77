//! The server's record of its replicated actors: each property as it was last encoded, and when it changed.
//!
//! A *version* counts the times that changes were looked for. A property is encoded once, however many clients get it.

use std::rc::Rc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::{
    Condition, ConnectionId, Replication,
    message::{NetId, append, bytes_of},
    replication::Movement,
    schema::{Schema, Shadow},
};
use crate::world::{ActorId, World};

#[derive(Default)]
struct Recorded {
    shadow: Shadow,
    bytes: Vec<u8>,
    /// 0 if it has no value.
    changed_at: u32,
}

pub(super) struct Replica {
    pub actor: ActorId,
    pub id: NetId,
    schema: Rc<Schema>,
    fields: Vec<Recorded>,
}

/// All that is looked at for every client in every update, kept apart to stay in the cache.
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

#[derive(Default)]
pub(super) struct Replicas {
    pub all: Slab<Replica>,
    pub summaries: Vec<Summary>,
    pub slots: FxHashMap<NetId, usize>,
    /// The placed actors that a client must destroy when it has loaded their level.
    pub destroyed: Vec<NetId>,
    pub version: u32,
}

impl Replicas {
    pub fn add(&mut self, actor: ActorId, id: NetId, schema: Rc<Schema>) {
        let fields = schema.fields.iter().map(|_| Recorded::default()).collect();
        let slot = self.all.insert(Replica { actor, id, schema, fields });
        self.slots.insert(id, slot);
        self.summaries.resize(self.summaries.len().max(slot + 1), Summary::default());
    }

    pub fn remove(&mut self, id: NetId) -> Option<usize> {
        let slot = self.slots.remove(&id)?;
        self.all.remove(slot);
        self.summaries[slot] = Summary::default();
        Some(slot)
    }

    /// Looks for changes in one of them, or in all.
    pub fn gather(&mut self, world: &mut World, only: Option<usize>) {
        self.version += 1;
        match only {
            Some(slot) => self.all[slot].gather(world, self.version, &mut self.summaries[slot]),
            None => self
                .all
                .iter_mut()
                .for_each(|(slot, replica)| replica.gather(world, self.version, &mut self.summaries[slot])),
        }
    }
}

impl Replica {
    fn gather(&mut self, world: &mut World, version: u32, summary: &mut Summary) {
        let (actor, owner) = (self.actor, world.owner(self.actor));
        let has_movement = world.part::<Replication>(actor).is_some_and(|own| own.has_movement);
        let movement = if has_movement { Movement::of(world, actor) } else { None };
        let (position, connection) =
            (world.position(actor).unwrap_or_default(), owner.and_then(|owner| world.owning_connection(owner)));
        let Some(own) = world.part_mut::<Replication>(actor) else { return };
        (own.owner, own.movement) = (owner, movement);
        *summary = Summary {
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
        for (field, recorded) in self.schema.fields.iter().zip(&mut self.fields) {
            // NaN is never its own shadow, but its bytes are the same.
            let change = field.access.take_change(world, actor, &mut recorded.shadow).map(|value| bytes_of(&value));
            if let Some(bytes) = change.filter(|bytes| *bytes != recorded.bytes) {
                (recorded.bytes, recorded.changed_at) = (bytes, version);
                for (latest, is_owner) in summary.changed_at.iter_mut().zip([true, false]) {
                    *latest = if is_sent(field.condition, is_owner, false) { version } else { *latest };
                }
            }
        }
    }

    /// Writes the fields that have changed since a version; with `None`, the first values of all.
    pub fn write_fields(&self, bytes: &mut Vec<u8>, since: Option<u32>, is_owner: bool) {
        let fields = self.schema.fields.iter().zip(&self.fields).enumerate();
        let due = fields.filter(|(_, (field, recorded))| {
            recorded.changed_at > since.unwrap_or(0) && is_sent(field.condition, is_owner, since.is_none())
        });
        append(bytes, &due.clone().fold(0u128, |mask, (index, _)| mask | 1 << index));
        due.for_each(|(_, (_, recorded))| bytes.extend(&recorded.bytes));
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
