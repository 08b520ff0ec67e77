//! Where shadow casters have come, gone or changed, so that a shadow map that shows none of that can be kept.

use super::InstanceInfo;
use crate::asset::Sphere;

/// With more changes than this since a map was drawn, some are likely to be in it, and none is looked at.
const KEPT: usize = 1024;

/// The latest changes of a page. Each reader keeps the count that it has read up to.
#[derive(Default)]
pub(in crate::render) struct Disturbances {
    /// Each one's bounds before and after.
    latest: Vec<[Sphere; 2]>,
    /// The count before the first of those.
    forgotten: u64,
}

impl Disturbances {
    #[inline(always)]
    pub(super) fn note(&mut self, info: &InstanceInfo, bounds: impl FnOnce() -> [Sphere; 2]) {
        if self.latest.len() < KEPT && info.has(InstanceInfo::CASTS_SHADOW) {
            self.latest.push(bounds());
        }
    }

    /// A full list may have missed some, so it counts one more than it holds, and holds none.
    pub(super) fn end_frame(&mut self) {
        self.latest.reserve(KEPT - self.latest.len());
        if self.latest.len() == KEPT {
            self.forgotten += KEPT as u64 + 1;
            self.latest.clear();
        }
        // So that a trickle of changes never fills it.
        let old = self.latest.len().saturating_sub(KEPT / 2);
        self.latest.drain(..old);
        self.forgotten += old as u64;
    }

    pub fn count(&self) -> u64 {
        self.forgotten + self.latest.len() as u64
    }

    /// `None` if they have been forgotten.
    pub fn since(&self, count: u64) -> Option<&[Sphere]> {
        Some(self.latest.get(count.checked_sub(self.forgotten)? as usize..)?.as_flattened())
    }
}
