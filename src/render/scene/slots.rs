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

    /// Every slot handed out so far is below this.
    #[inline]
    pub fn end(&self) -> usize {
        self.free.len() * 64
    }

    pub fn is_used(&self, slot: usize) -> bool {
        self.free.get(slot / 64).is_some_and(|word| word >> (slot % 64) & 1 == 0)
    }

    #[inline]
    pub fn take(&mut self) -> usize {
        while self.free.get(self.cursor) == Some(&0) {
            self.cursor += 1;
        }
        if self.cursor == self.free.len() {
            self.free.push(u64::MAX);
        }
        let word = &mut self.free[self.cursor];
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        self.used += 1;
        self.cursor * 64 + bit
    }

    #[inline]
    pub fn give_back(&mut self, slot: usize) {
        self.free[slot / 64] |= 1 << (slot % 64);
        self.cursor = self.cursor.min(slot / 64);
        self.used -= 1;
    }
}
