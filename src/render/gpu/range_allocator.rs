//! Hands out ranges of a buffer. The usual crates either walk a list of all the gaps, which is quadratic when many things
//! are freed at once, or round sizes up, so that a buffer cannot be filled.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// Best fit, in time that grows with the logarithm of the number of gaps.
pub struct RangeAllocator {
    whole: Range<u32>,
    /// Each gap's end, by its start. No two gaps touch.
    ends: BTreeMap<u32, u32>,
    /// Each gap's length and start.
    by_length: BTreeSet<(u32, u32)>,
}

impl RangeAllocator {
    pub fn new(whole: Range<u32>) -> Self {
        let mut allocator = Self { whole: whole.clone(), ends: BTreeMap::new(), by_length: BTreeSet::new() };
        allocator.add_gap(whole);
        allocator
    }

    pub fn end(&self) -> u32 {
        self.whole.end
    }

    /// Whether nothing is allocated.
    pub fn is_empty(&self) -> bool {
        self.ends.get(&self.whole.start) == Some(&self.whole.end)
    }

    /// `None` if no gap is long enough.
    pub fn allocate(&mut self, length: u32) -> Option<Range<u32>> {
        let &(gap_length, start) = self.by_length.range((length, 0)..).next()?;
        self.remove_gap(start..start + gap_length);
        self.add_gap(start + length..start + gap_length);
        Some(start..start + length)
    }

    pub fn free(&mut self, mut range: Range<u32>) {
        if let Some((&start, &end)) = self.ends.range(..range.end).next_back() {
            assert!(end <= range.start, "a range was freed twice");
            if end == range.start {
                self.remove_gap(start..end);
                range.start = start;
            }
        }
        if let Some(&end) = self.ends.get(&range.end) {
            self.remove_gap(range.end..end);
            range.end = end;
        }
        self.add_gap(range);
    }

    fn add_gap(&mut self, gap: Range<u32>) {
        if !gap.is_empty() {
            self.ends.insert(gap.start, gap.end);
            self.by_length.insert((gap.end - gap.start, gap.start));
        }
    }

    fn remove_gap(&mut self, gap: Range<u32>) {
        self.ends.remove(&gap.start);
        self.by_length.remove(&(gap.end - gap.start, gap.start));
    }
}
