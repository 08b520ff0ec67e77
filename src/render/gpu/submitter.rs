use std::sync::{Arc, OnceLock};

use crate::render::RenderError;

/// The only user of the queue. On our own device the render thread has it, and on a lent one the host's thread.
pub(in crate::render) struct Submitter {
    pub queue: wgpu::Queue,
    device: wgpu::Device,
    last: Option<wgpu::SubmissionIndex>,
    /// The first error that the device reported, if it is ours to listen to.
    failure: Arc<OnceLock<String>>,
}

impl Submitter {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, failure: Arc<OnceLock<String>>) -> Self {
        Self { queue, device, last: None, failure }
    }

    pub fn submit(&mut self, frame: u64, commands: wgpu::CommandBuffer) {
        self.last = Some(tracing::info_span!("submit", frame).in_scope(|| self.queue.submit([commands])));
    }

    /// Until the device has finished all that was submitted.
    pub fn wait(&mut self) -> Result<(), RenderError> {
        let Some(last) = self.last.take() else { return Ok(()) };
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index: Some(last), timeout: None });
        self.check().and(polled.map(drop).map_err(|error| RenderError::Device(error.to_string())))
    }

    pub fn check(&self) -> Result<(), RenderError> {
        self.failure.get().map_or(Ok(()), |failure| Err(RenderError::Device(failure.clone())))
    }
}
