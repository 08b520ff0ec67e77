//! The commands of one frame, in parts that every backend can take.

use std::ops::{Deref, DerefMut};

use crate::render::device::Commands;

/// wgpu makes up to three Metal command buffers of each pass, and calls the device lost when 4,096 are finished but not
/// submitted. A frame with many views and shadow maps has more, so it is finished and submitted in parts.
const PASSES_A_PART: u32 = 256;

/// For a device that writes timestamps only where a pass begins or ends, as Apple's do.
pub(super) struct PassTimestamps {
    pub set: wgpu::QuerySet,
    /// The first pass writes query 0 as it begins.
    pub has_begun: bool,
    /// Each pass writes this query as it ends.
    pub end: u32,
    pub is_end_written: bool,
}

impl PassTimestamps {
    fn next(&mut self) -> (&wgpu::QuerySet, Option<u32>, Option<u32>) {
        self.is_end_written = true;
        (&self.set, (!std::mem::replace(&mut self.has_begun, true)).then_some(0), Some(self.end))
    }
}

/// Records copies as a `CommandEncoder` does. Passes begin through its own methods.
pub struct FrameEncoder {
    device: wgpu::Device,
    full: Vec<wgpu::CommandEncoder>,
    current: wgpu::CommandEncoder,
    passes: u32,
    pub(super) timestamps: Option<PassTimestamps>,
}

fn new_part(device: &wgpu::Device) -> wgpu::CommandEncoder {
    device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") })
}

impl FrameEncoder {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), full: Vec::new(), current: new_part(device), passes: 0, timestamps: None }
    }

    pub(super) fn begin_render_pass(&mut self, descriptor: wgpu::RenderPassDescriptor<'_>) -> wgpu::RenderPass<'_> {
        self.count_pass();
        let timestamp_writes = self.timestamps.as_mut().map(PassTimestamps::next).map(|(query_set, beginning, end)| {
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: beginning,
                end_of_pass_write_index: end,
            }
        });
        self.current.begin_render_pass(&wgpu::RenderPassDescriptor { timestamp_writes, ..descriptor })
    }

    pub(super) fn begin_compute_pass(&mut self, label: &str) -> wgpu::ComputePass<'_> {
        self.count_pass();
        let timestamp_writes = self.timestamps.as_mut().map(PassTimestamps::next).map(|(query_set, beginning, end)| {
            wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: beginning,
                end_of_pass_write_index: end,
            }
        });
        self.current.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    fn count_pass(&mut self) {
        if self.passes == PASSES_A_PART {
            self.full.push(std::mem::replace(&mut self.current, new_part(&self.device)));
            self.passes = 0;
        }
        self.passes += 1;
    }

    /// Ends the frame, and starts the next.
    pub(super) fn finish(&mut self) -> Commands {
        let (mut rest, last) =
            (std::mem::take(&mut self.full), std::mem::replace(&mut self.current, new_part(&self.device)));
        self.passes = 0;
        if rest.is_empty() {
            return Commands { first: last.finish(), rest };
        }
        rest.push(last);
        Commands { first: rest.remove(0).finish(), rest }
    }
}

impl Deref for FrameEncoder {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.current
    }
}

impl DerefMut for FrameEncoder {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.current
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_frame_leaves_all_but_its_first_part_unfinished() {
        let (device, _queue) = wgpu::Device::noop(&Default::default());
        let mut encoder = FrameEncoder::new(&device);
        for (passes, unfinished) in [(2000, 7), (PASSES_A_PART, 0)] {
            (0..passes).for_each(|_| drop(encoder.begin_compute_pass("test")));
            assert_eq!(encoder.finish().rest.len(), unfinished);
        }
    }
}
