//! Weighted fair queueing: the order in which one client's actors get its bandwidth.

use std::{cmp::Reverse, collections::BinaryHeap};

/// The wait of an entry of weight 1, and the longest.
const UNIT_WAIT: f32 = 4096.0;
const LONGEST_WAIT: f32 = (1 << 26) as f32;
/// Past this time, the queue's clock is set back.
const LATEST: u32 = 1 << 31;

/// Each slot waits for a virtual time that is the inverse of its weight. So one that always has something to send gets
/// turns in proportion to its weight, and none starves.
#[derive(Default)]
pub(super) struct FairQueue {
    /// A deadline in the upper half, and its slot in the lower.
    waiting: BinaryHeap<Reverse<u64>>,
    /// The deadline that was served last.
    now: u32,
}

impl FairQueue {
    pub fn push(&mut self, slot: usize, weight: f32) {
        let wait = if weight > 0.0 { (UNIT_WAIT / weight).min(LONGEST_WAIT) } else { LONGEST_WAIT };
        self.waiting.push(Reverse(u64::from(self.now + 1 + wait as u32) << 32 | slot as u64));
    }

    /// The same, but waits from half as long to half as long again. Otherwise many that change together would be due
    /// together, and time would stand still for the urgent ones until all of them had been served.
    pub fn push_spread(&mut self, slot: usize, weight: f32) {
        let noise = (slot as u32).wrapping_add(self.now).wrapping_mul(0x9e37_79b9);
        self.push(slot, weight / (0.5 + noise as f32 / u32::MAX as f32));
    }

    pub fn pop(&mut self) -> Option<usize> {
        let Reverse(entry) = self.waiting.pop()?;
        self.now = (entry >> 32) as u32;
        if self.now > LATEST {
            let past = u64::from(std::mem::take(&mut self.now)) << 32;
            self.waiting = self.waiting.drain().map(|Reverse(entry)| Reverse(entry - past)).collect();
        }
        Some(entry as u32 as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
