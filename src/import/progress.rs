//! How far a load has come.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Counts a load's steps: its images, meshes and compressed primitives.
#[derive(Debug, Default)]
pub(super) struct Progress {
    done: AtomicUsize,
    expected: AtomicUsize,
}

impl Progress {
    pub fn expect(&self, steps: usize) {
        self.expected.fetch_add(steps, Relaxed);
    }

    /// Below 1, even after the last step.
    pub fn fraction(&self) -> f32 {
        let done = self.done.load(Relaxed);
        done as f32 / (self.expected.load(Relaxed).max(done) + 1) as f32
    }

    pub fn step<T>(&self, work: impl FnOnce() -> T) -> T {
        let result = work();
        self.done.fetch_add(1, Relaxed);
        result
    }
}
