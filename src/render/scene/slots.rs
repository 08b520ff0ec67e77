use std::ops::Range;

/// Hands out the lowest free index, so that a batch of adds lands in ascending runs and uploads as a few copies.
#[derive(Default)]
pub(super) struct SlotSet {
    /// A set bit is a free slot.
    free: Vec<u64>,
    /// No word before this one has a free slot.
    cursor: usize,
    used: usize,
}

impl SlotSet {
    pub fn used(&self) -> usize {
        self.used
    }

    pub fn is_used(&self, slot: usize) -> bool {
        self.free.get(slot / 64).is_some_and(|word| word >> (slot % 64) & 1 == 0)
    }

    #[inline]
    pub fn take(&mut self) -> usize {
        self.take_run(1).start
    }

    /// The lowest free slot, and those that follow it: from 1 to `most` in all, and never more than 64.
    #[inline]
    pub fn take_run(&mut self, most: usize) -> Range<usize> {
        while self.free.get(self.cursor) == Some(&0) {
            self.cursor += 1;
        }
        if self.cursor == self.free.len() {
            self.free.push(u64::MAX);
        }
        let word = &mut self.free[self.cursor];
        let first = word.trailing_zeros() as usize;
        let count = ((*word >> first).trailing_ones() as usize).min(most);
        *word &= u64::MAX.unbounded_shl((first + count) as u32);
        self.used += count;
        self.cursor * 64 + first..self.cursor * 64 + first + count
    }

    #[inline]
    pub fn give_back_each(&mut self, slots: &[u32]) {
        let (free, mut cursor) = (&mut self.free[..], self.cursor);
        for &slot in slots {
            free[slot as usize / 64] |= 1 << (slot % 64);
            cursor = cursor.min(slot as usize / 64);
        }
        (self.cursor, self.used) = (cursor, self.used - slots.len());
    }

    #[inline]
    pub fn give_back(&mut self, slot: usize) {
        self.give_back_each(&[slot as u32]);
    }
}
