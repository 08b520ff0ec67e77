//! Weighted fair queueing: the order in which one client's actors get its bandwidth.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Each slot waits for a virtual time that is the inverse of its weight. So one that always has something to send gets
/// turns in proportion to its weight, and none starves.
#[derive(Default)]
pub(super) struct FairQueue {
    /// Deadlines, with their slots.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
    /// The deadline that was served last.
    now: u64,
}

impl FairQueue {
    pub fn push(&mut self, slot: usize, weight: f32) {
        let wait = if weight > 1e-4 { 65_536.0 / weight } else { 65_536e4 };
        self.waiting.push(Reverse((self.now + wait as u64, slot)));
    }

    pub fn pop(&mut self) -> Option<usize> {
        let Reverse((deadline, slot)) = self.waiting.pop()?;
        self.now = deadline;
        Some(slot)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
