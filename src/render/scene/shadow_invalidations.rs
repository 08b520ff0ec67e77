//! A log of the bounds of changed shadow casters. A cached shadow map that intersects none of them stays valid.

use crate::asset::Sphere;

/// All of the latest frame's entries are kept, and this many from before, for a view that is not drawn in every frame.
const OLDER_ENTRIES: usize = 1024;

/// The latest changes of a page. Each reader keeps the count that it has read up to.
#[derive(Default)]
pub struct ShadowInvalidations {
    /// Each caster's bounds before and after its change.
    latest: Vec<Sphere>,
    /// How many of those are from frames that have ended.
    ended: usize,
    /// How many entries were dropped from the start of the log.
    dropped: u64,
    is_kept: bool,
}

impl ShadowInvalidations {
    /// Nothing is logged before its first reader.
    #[inline(always)]
    pub(super) fn is_kept(&self) -> bool {
        self.is_kept
    }

    #[inline]
    pub(super) fn note(&mut self, bounds: Sphere) {
        self.latest.push(bounds);
    }

    pub(super) fn len(&self) -> usize {
        self.latest.len()
    }

    /// Takes back what has been noted since it had this length, in the same frame.
    pub(super) fn truncate(&mut self, length: usize) {
        self.latest.truncate(length);
    }

    pub(super) fn end_frame(&mut self) {
        let old = self.ended.saturating_sub(OLDER_ENTRIES);
        self.latest.drain(..old);
        self.latest.shrink_to(4 * self.latest.len().max(OLDER_ENTRIES));
        (self.ended, self.dropped) = (self.latest.len(), self.dropped + old as u64);
    }

    /// The count to read from next time.
    pub fn mark(&mut self) -> u64 {
        if !std::mem::replace(&mut self.is_kept, true) {
            self.latest.reserve(4 * OLDER_ENTRIES);
        }
        self.dropped + self.latest.len() as u64
    }

    /// The bounds logged after this mark, or `None` if the log no longer has them all.
    pub fn since(&self, mark: u64) -> Option<&[Sphere]> {
        self.latest.get(mark.checked_sub(self.dropped)? as usize..)
    }
}
