//! Looks for changes in the replicated actors, and *gathers* them into the [replicas](super::replicas).

use std::rc::Rc;

use super::{
    Replication,
    message::{NetId, bytes_of},
    replicas::{Changes, JUMP, Recorded, Replica, Replicas, Summary},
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

/// What one actor is compared with.
struct Watch {
    actor: ActorId,
    schema: Rc<Schema>,
    shadows: Vec<Shadow>,
    settings_place: PartPlace,
    /// What the built-in fields were last made from, if it has no parent. While that stays, they need no look.
    settled: Option<(Transform, Option<ActorId>, bool)>,
}

#[derive(Default)]
pub(super) struct Watcher {
    pub replicas: Replicas,
    /// By the slots of the replicas.
    watches: Vec<Option<Watch>>,
    /// Since the latest update.
    pending: Changes,
    /// The slots before this one have been gathered for the next update.
    gathered: usize,
}

impl Watcher {
    pub fn add(&mut self, actor: ActorId, id: NetId, class: &'static str, schema: Rc<Schema>) {
        let fields = schema.fields.iter().map(|field| Recorded { condition: field.condition, ..Recorded::default() });
        let slot =
            self.replicas.all.insert(Replica { id, class, fields: fields.collect(), transform: Transform::IDENTITY });
        self.replicas.slots.insert(id, slot);
        if slot == self.watches.len() {
            self.replicas.summaries.push(Summary::default());
            self.watches.push(None);
        }
        self.replicas.summaries[slot].level = id.placement().map(|(level, _)| level);
        let shadows = schema.fields.iter().map(|_| Shadow::default()).collect();
        self.watches[slot] = Some(Watch { actor, schema, shadows, settings_place: PartPlace::Unknown, settled: None });
    }

    pub fn remove(&mut self, id: NetId) -> Option<usize> {
        let slot = self.replicas.slots.remove(&id)?;
        self.replicas.all.remove(slot);
        (self.replicas.summaries[slot], self.watches[slot]) = Default::default();
        Some(slot)
    }

    pub fn schema(&self, slot: usize) -> Option<&Schema> {
        Some(&self.watches.get(slot)?.as_ref()?.schema)
    }

    /// Looks for changes in one of them.
    pub fn gather(&mut self, world: &mut World, slot: usize) {
        self.replicas.version += 1;
        self.gather_slot(world, slot);
    }

    /// Does this share of the next update's search for changes now, if that is too much for one frame.
    pub fn gather_ahead(&mut self, world: &mut World, share: f32) {
        if self.watches.len() > GATHERED_AT_ONCE {
            self.gather_up_to(world, (self.watches.len() as f32 * share) as usize);
        }
    }

    fn gather_up_to(&mut self, world: &mut World, end: usize) {
        self.replicas.version += 1;
        (self.gathered..end).for_each(|slot| self.gather_slot(world, slot));
        self.gathered = self.gathered.max(end);
    }

    /// Looks for changes in all the rest, and moves the sweep on.
    pub fn begin_update(&mut self, world: &mut World) {
        let count = self.watches.len();
        self.gather_up_to(world, count);
        self.gathered = 0;
        let Replicas { latest, sweep, .. } = &mut self.replicas;
        std::mem::swap(latest, &mut self.pending);
        self.pending.changed.clear();
        self.pending.stirred.clear();
        let start = if sweep.end < count && count > SHORTEST_SWEEP { sweep.end } else { 0 };
        *sweep = start..count.min(start + SHORTEST_SWEEP.max(count.div_ceil(UPDATES_A_SWEEP)));
    }

    #[inline]
    fn gather_slot(&mut self, world: &mut World, slot: usize) {
        let Some(Some(watch)) = self.watches.get_mut(slot) else { return };
        let Replicas { all, summaries, version, .. } = &mut self.replicas;
        let (replica, old) = (&mut all[slot], summaries[slot]);
        let Some(new) = watch.gather(world, replica, *version, old) else { return };
        summaries[slot] = new;
        if old.changed_at[0] == 0
            || (old.owner, old.is_autonomous, old.reach) != (new.owner, new.is_autonomous, new.reach)
            || old.position.distance_squared(new.position) > JUMP * JUMP
        {
            self.pending.stirred.push(slot);
        }
        if new.changed_at != old.changed_at {
            self.pending.changed.push(slot);
        }
    }
}

impl Watch {
    /// Brings a replica up to a version, and returns its new summary.
    #[inline]
    fn gather(&mut self, world: &mut World, replica: &mut Replica, version: u32, old: Summary) -> Option<Summary> {
        let (actor, owner) = (self.actor, world.owner(self.actor));
        let (position, connection) =
            (world.position(actor).unwrap_or_default(), owner.and_then(|owner| world.owning_connection(owner)));
        let unattached = world.transform(actor).ok().filter(|_| world.parent(actor).is_none());
        let own = world.part_mut_at::<Replication>(actor, &mut self.settings_place)?;
        let mut summary = Summary {
            position,
            reach: match (own.is_owner_only, own.is_always_relevant) {
                (true, _) => -1.0,
                (_, true) => f32::INFINITY,
                _ => own.cull_distance,
            },
            priority: own.priority,
            owner: if owner.is_some() { connection } else { own.connection },
            is_autonomous: own.is_autonomous,
            ..old
        };

        let has_movement = own.has_movement;
        let settled = unattached.map(|transform| (transform, owner, has_movement));
        let is_settled = std::mem::replace(&mut self.settled, settled) == settled && settled.is_some();
        if !is_settled {
            let in_world = || world.world_transform(actor).map(Transform::from).unwrap_or_default();
            replica.transform = unattached.unwrap_or_else(in_world);
            let movement = if has_movement { Movement::of(world, actor) } else { None };
            let own = world.part_mut_at::<Replication>(actor, &mut self.settings_place);
            own.into_iter().for_each(|own| (own.owner, own.movement) = (owner, movement));
        }
        for index in if is_settled { BUILT_IN_FIELDS } else { 0 }..self.shadows.len() {
            let change = self.schema.fields[index].access.take_change(world, actor, &mut self.shadows[index]);
            let Some(bytes) = change.map(|value| bytes_of(&value)) else { continue };
            // NaN is never its own shadow, but its bytes are the same.
            let recorded = &mut replica.fields[index];
            if bytes[..] != recorded.bytes[..] {
                (recorded.bytes, recorded.changed_at) = (bytes[..].into(), version);
                for (latest, is_owner) in summary.changed_at.iter_mut().zip([true, false]) {
                    *latest = if recorded.is_sent(is_owner, false) { version } else { *latest };
                }
            }
        }
        Some(summary)
    }
}
