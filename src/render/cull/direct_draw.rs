//! A draw that the CPU has listed.

use std::ops::Range;

use crate::render::scene::DrawCommand;

/// For a sensor, this many take 128 MiB, of the 256 that every device allows a buffer.
pub(super) const BUFFER_INSTANCES: usize = 1 << 20;

/// A command with its instances, which are a range of the culler's buffers.
#[derive(Clone)]
pub struct DirectDraw {
    /// Which of the pass's cameras it is for.
    pub tile: u32,
    pub page: usize,
    pub command: DrawCommand,
    pub instances: Range<u32>,
}

impl DirectDraw {
    /// Each of the culler's buffers that its instances are in, and their range there.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let (Range { start, end }, capacity) = (self.instances.clone(), BUFFER_INSTANCES as u32);
        (start / capacity..end.div_ceil(capacity)).map(move |buffer| {
            let first = buffer * capacity;
            (buffer as usize, start.max(first) - first..(end - first).min(capacity))
        })
    }
}
