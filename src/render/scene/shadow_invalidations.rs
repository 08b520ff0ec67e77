//! A log of the bounds of changed shadow casters. A cached shadow map that intersects none of them stays valid.

use super::InstanceInfo;
use crate::asset::Sphere;

/// The log's capacity. With more changes than this, some are likely to touch any map, so testing them does not pay.
const CAPACITY: usize = 1024;

/// The latest changes of a page. Each reader keeps the count that it has read up to.
#[derive(Default)]
pub struct ShadowInvalidations {
    /// Each caster's bounds before and after its change.
    latest: Vec<[Sphere; 2]>,
    /// How many changes were dropped from the start of the log.
    dropped: u64,
}

impl ShadowInvalidations {
    #[inline(always)]
    pub(super) fn note(&mut self, info: &InstanceInfo, bounds: impl FnOnce() -> [Sphere; 2]) {
        if self.latest.len() < CAPACITY && info.has(InstanceInfo::CASTS_SHADOW) {
            self.latest.push(bounds());
        }
    }

    pub(super) fn len(&self) -> usize {
        self.latest.len()
    }

    /// Takes back what has been noted since it had this length, in the same frame.
    pub(super) fn truncate(&mut self, length: usize) {
        self.latest.truncate(length);
    }

    /// On overflow, clears the log and advances the count past it. Every cached shadow map is then redrawn.
    pub(super) fn end_frame(&mut self) {
        self.latest.reserve(CAPACITY - self.latest.len());
        if self.latest.len() == CAPACITY {
            self.dropped += CAPACITY as u64 + 1;
            self.latest.clear();
        }
        // So that a trickle of changes never fills it.
        let old = self.latest.len().saturating_sub(CAPACITY / 2);
        self.latest.drain(..old);
        self.dropped += old as u64;
    }

    pub fn count(&self) -> u64 {
        self.dropped + self.latest.len() as u64
    }

    /// The bounds logged after this count, or `None` if the log no longer has them all.
    pub fn since(&self, count: u64) -> Option<&[Sphere]> {
        Some(self.latest.get(count.checked_sub(self.dropped)? as usize..)?.as_flattened())
    }
}
