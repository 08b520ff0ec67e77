//! The server's record of its replicated actors: each property as it was last encoded, and when it changed.
//!
//! A *version* counts the times that changes were looked for. A property is encoded once, however many clients get it.
//! This is plain data, which several threads read at once. The [watcher](super::watcher) writes it.

use std::ops::Range;

use glam::Vec3;
use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::{
    Condition, ConnectionId,
    message::{NetId, append},
};
use crate::asset::Transform;

#[derive(Default)]
pub(super) struct Recorded {
    pub condition: Condition,
    /// Most are short, and then take no further cache miss to send.
    pub bytes: SmallVec<[u8; 32]>,
    /// 0 if it has no value.
    pub changed_at: u32,
}

pub(super) struct Replica {
    pub id: NetId,
    pub class: &'static str,
    pub fields: Vec<Recorded>,
    /// Where it is spawned on another machine, before any attachment.
    pub transform: Transform,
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
    /// Before the latest update.
    pub latest: Changes,
    /// The slots whose relevance the latest update tests.
    pub sweep: Range<usize>,
    pub all: Slab<Replica>,
    pub summaries: Vec<Summary>,
    pub slots: FxHashMap<NetId, usize>,
    /// The placed actors that a client must destroy when it has loaded their level.
    pub destroyed: Vec<NetId>,
    pub version: u32,
}

impl Replica {
    /// Writes the fields that have changed since a version; with `None`, the first values of all.
    pub fn write_fields(&self, bytes: &mut Vec<u8>, since: Option<u32>, is_owner: bool) {
        let due = self
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| field.changed_at > since.unwrap_or(0) && field.is_sent(is_owner, since.is_none()));
        append(bytes, &due.clone().fold(0u128, |mask, (index, _)| mask | 1 << index));
        due.for_each(|(_, field)| bytes.extend_from_slice(&field.bytes));
    }
}

impl Recorded {
    pub fn is_sent(&self, is_owner: bool, is_first: bool) -> bool {
        match self.condition {
            Condition::Always => true,
            Condition::OwnerOnly => is_owner,
            Condition::SkipOwner => !is_owner,
            Condition::InitialOnly => is_first,
        }
    }
}
