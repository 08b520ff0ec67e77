//! The timers that are set, in the order in which they are due.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ActorId;
use crate::command::{Handle, HandleTable};

/// `W` is the world, which owns the timers.
pub(super) type Callback<W> = Box<dyn FnMut(&mut W)>;

pub(super) struct Timer<W> {
    pub actor: ActorId,
    /// Its index in its actor's list.
    pub place: usize,
    /// In nanoseconds, if it loops.
    pub period: Option<u64>,
    /// Taken out while it runs.
    pub callback: Option<Callback<W>>,
}

/// When it is due, in nanoseconds of game time, then the order of setting.
type Due = Reverse<(u64, u64, Handle)>;

pub(super) struct Timers<W> {
    pub timers: HandleTable<Timer<W>>,
    pub by_actor: FxHashMap<ActorId, SmallVec<[Handle; 2]>>,
    pub queue: BinaryHeap<Due>,
    /// These join the queue when timers next fire, so that one that sets itself again cannot hold up a frame.
    pub newly_set: Vec<Due>,
    pub count: u64,
}

impl<W> Timers<W> {
    pub fn new() -> Self {
        let (timers, by_actor, queue, newly_set, count) = Default::default();
        Self { timers, by_actor, queue, newly_set, count }
    }

    pub fn clear_all_of(&mut self, actor: ActorId) {
        self.by_actor.remove(&actor).into_iter().flatten().for_each(|key| _ = self.timers.remove(key));
    }
}
