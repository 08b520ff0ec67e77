use crossbeam_channel::{Receiver, Sender};

/// A buffer that no read has needed for this many frames is freed.
const IDLE_FRAMES: u64 = 16;

/// The buffers of reads that have been taken in. A new one would cost its page faults again in each frame.
pub(super) struct ReadbackPool {
    /// Still mapped, with the frame in which each came back.
    free: Vec<(wgpu::Buffer, u64)>,
    returning: (Sender<wgpu::Buffer>, Receiver<wgpu::Buffer>),
}

impl ReadbackPool {
    pub fn new() -> Self {
        Self { free: Vec::new(), returning: crossbeam_channel::unbounded() }
    }

    /// Where to send a buffer that has been read.
    pub fn returns(&self) -> Sender<wgpu::Buffer> {
        self.returning.0.clone()
    }

    pub fn begin_frame(&mut self, frame: u64) {
        self.free.extend(self.returning.1.try_iter().map(|buffer| (buffer, frame)));
        self.free.retain(|(_, since)| frame.saturating_sub(*since) <= IDLE_FRAMES);
    }

    pub fn take(&mut self, bytes: u64) -> Option<wgpu::Buffer> {
        let index = self.free.iter().position(|(buffer, _)| (bytes..=bytes * 2).contains(&buffer.size()))?;
        let (buffer, _) = self.free.swap_remove(index);
        buffer.unmap();
        Some(buffer)
    }
}
