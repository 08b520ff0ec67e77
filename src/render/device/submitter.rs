use std::collections::VecDeque;

use super::{Connection, Fault, poll, with_error_scopes};

/// A frame's commands. The parts after the first are finished one by one, as they are submitted.
pub struct Commands {
    pub first: wgpu::CommandBuffer,
    pub rest: Vec<wgpu::CommandEncoder>,
}

/// The only user of the queue. On our own device the render thread has it, and on a lent one the host's thread.
pub struct Submitter {
    connection: Connection,
    /// The last submission of each call that has not been waited for.
    unfinished: VecDeque<wgpu::SubmissionIndex>,
}

impl Submitter {
    pub fn new(connection: &Connection) -> Self {
        Self { connection: connection.clone(), unfinished: VecDeque::new() }
    }

    pub fn submit(&mut self, frame: u64, Commands { first, rest }: Commands) -> Result<(), Fault> {
        let _span = tracing::info_span!("submit", frame).entered();
        let mut last = self.with_queue(|queue| queue.submit([first]))?;
        for part in rest {
            last = self.with_queue(|queue| queue.submit([part.finish()]))?;
        }
        self.unfinished.push_back(last);
        Ok(())
    }

    pub fn with_queue<T>(&self, work: impl FnOnce(&wgpu::Queue) -> T) -> Result<T, Fault> {
        let Connection { device, queue, loss, .. } = &self.connection;
        with_error_scopes(device, || work(queue)).and_then(|result| loss.get().map_or(Ok(result), |_| Err(Fault::Lost)))
    }

    /// Until the device has finished all that was submitted, but for the latest calls, of which it leaves this many.
    pub fn wait(&mut self, left: usize) -> Result<(), Fault> {
        let Some(last) = self.unfinished.drain(..self.unfinished.len().saturating_sub(left)).next_back() else {
            return Ok(());
        };
        poll(&self.connection.device, wgpu::PollType::Wait { submission_index: Some(last), timeout: None })
    }
}
