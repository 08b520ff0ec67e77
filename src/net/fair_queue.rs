//! Weighted fair queueing: the order in which one client's actors get its bandwidth.

use std::{cmp::Reverse, collections::BinaryHeap};

/// The wait of an entry of weight 1, and the longest.
const UNIT_WAIT: f32 = 4096.0;
const LONGEST_WAIT: f32 = (1 << 26) as f32;
/// Past this time, the queue's clock is set back.
const LATEST: u32 = 1 << 31;
/// The horizon moves past at least this many entries at a time.
const BATCH: usize = 64;

/// Each slot waits for a virtual time that is the inverse of its weight. So one that always has something to send gets
/// turns in proportion to its weight, and none starves.
#[derive(Default)]
pub(super) struct FairQueue {
    /// Each entry has a deadline in its upper half, and its slot in the lower. Only those below the horizon are kept in order:
    /// a large heap that is out of the cache costs a miss for each level.
    soon: BinaryHeap<Reverse<u64>>,
    later: Vec<u64>,
    horizon: u64,
    /// The deadline that was served last.
    now: u32,
}

impl FairQueue {
    pub fn push(&mut self, slot: usize, weight: f32) {
        let wait = if weight > 0.0 { (UNIT_WAIT / weight).min(LONGEST_WAIT) } else { LONGEST_WAIT };
        let entry = u64::from(self.now + 1 + wait as u32) << 32 | slot as u64;
        if entry < self.horizon { self.soon.push(Reverse(entry)) } else { self.later.push(entry) }
    }

    /// The same, but waits from half as long to half as long again. Otherwise many that change together would be due
    /// together, and time would stand still for the urgent ones until all of them had been served.
    pub fn push_spread(&mut self, slot: usize, weight: f32) {
        let noise = (slot as u32).wrapping_add(self.now).wrapping_mul(0x9e37_79b9);
        self.push(slot, weight / (0.5 + noise as f32 / u32::MAX as f32));
    }

    pub fn pop(&mut self) -> Option<usize> {
        if self.soon.is_empty() && !self.later.is_empty() {
            self.move_horizon();
        }
        let Reverse(entry) = self.soon.pop()?;
        self.now = (entry >> 32) as u32;
        Some(entry as u32 as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.soon.is_empty() && self.later.is_empty()
    }

    fn move_horizon(&mut self) {
        if self.now > LATEST {
            let past = u64::from(std::mem::take(&mut self.now)) << 32;
            self.later.iter_mut().for_each(|entry| *entry -= past);
        }
        let kept = self.later.len().saturating_sub(BATCH.max(self.later.len() / 8));
        self.horizon = *self.later.select_nth_unstable_by_key(kept, |&entry| Reverse(entry)).1;
        self.soon.extend(self.later.drain(kept..).map(Reverse));
    }
}
