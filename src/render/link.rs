//! The way from the game thread to the frame runner and back: two bounded channels, or a plain call.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread::JoinHandle,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use web_time::Instant;

use super::{
    RenderError, Threading,
    frame::{FrameRunner, Recorded},
    resources::HostTextures,
};
use crate::command::FramePacket;

/// One packet is being drawn while one waits.
const MAX_IN_FLIGHT: usize = 2;

/// A packet is plain data, so the host's textures go beside it when they have changed.
type Sent = (Box<FramePacket>, Option<HostTextures>);
type Returned = Result<(Box<FramePacket>, Recorded), RenderError>;

pub(super) enum Link {
    Inline {
        runner: Box<FrameRunner>,
        returned: Box<Option<Returned>>,
    },
    Threaded(RenderThread),
    /// While the runner is out, and for good if its thread could not be started again.
    Broken,
}

pub(super) struct RenderThread {
    packets: Option<Sender<Sent>>,
    returns: Receiver<Returned>,
    /// It hands the runner back, so that the window in it is dropped by the renderer's owner.
    thread: Option<JoinHandle<Box<FrameRunner>>>,
}

impl Link {
    pub fn new(mut runner: Box<FrameRunner>, threading: Threading) -> Result<Self, RenderError> {
        if threading == Threading::Inline {
            return Ok(Self::Inline { runner, returned: Box::new(None) });
        }
        let (packets, inbox) = crossbeam_channel::bounded(MAX_IN_FLIGHT);
        let (outbox, returns) = crossbeam_channel::bounded(MAX_IN_FLIGHT);
        let thread = std::thread::Builder::new().name("render".into()).spawn(move || {
            for packet in inbox {
                let returned = run(&mut runner, packet);
                let has_failed = returned.is_err();
                if outbox.send(returned).is_err() || has_failed {
                    break;
                }
            }
            runner
        });
        let thread = thread.map_err(|error| RenderError::ThreadStopped(format!("it could not be started: {error}")))?;
        Ok(Self::Threaded(RenderThread { packets: Some(packets), returns, thread: Some(thread) }))
    }

    /// Stops the thread, if there is one. No packet may be in flight.
    pub fn take_runner(&mut self) -> Option<Box<FrameRunner>> {
        match std::mem::replace(self, Self::Broken) {
            Self::Inline { runner, .. } => Some(runner),
            Self::Threaded(mut thread) => thread.stop(),
            Self::Broken => None,
        }
    }

    pub fn send(&mut self, packet: Sent) {
        match self {
            Self::Inline { runner, returned } => **returned = Some(run(runner, packet)),
            // If the thread has stopped, the next receive says why.
            Self::Threaded(thread) => _ = thread.packets.as_ref().map(|packets| packets.send(packet)),
            Self::Broken => {}
        }
    }

    /// The oldest packet in flight; `None` if it is not back by the deadline.
    pub fn receive(&mut self, deadline: Option<Instant>) -> Option<Returned> {
        let returns = match self {
            Self::Inline { returned, .. } => return returned.take(),
            Self::Threaded(thread) => &thread.returns,
            Self::Broken => return Some(Err(stopped())),
        };
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        match left.map_or_else(|| returns.recv().map_err(Into::into), |left| returns.recv_timeout(left)) {
            Ok(returned) => Some(returned),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(stopped())),
        }
    }
}

pub(super) fn stopped() -> RenderError {
    RenderError::ThreadStopped("it gave no reason".into())
}

impl RenderThread {
    /// Lets the thread finish what it was sent, then joins it.
    fn stop(&mut self) -> Option<Box<FrameRunner>> {
        self.packets = None;
        self.returns.iter().for_each(drop);
        self.thread.take()?.join().ok()
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        self.stop();
    }
}

/// After a panic the runner is never run again, so its broken state is never seen.
fn run(runner: &mut FrameRunner, (mut packet, host_textures): Sent) -> Returned {
    let outcome = catch_unwind(AssertUnwindSafe(|| runner.run(&mut packet, host_textures))).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        RenderError::ThreadStopped(format!("it panicked: {}", message.unwrap_or("no message")))
    });
    outcome.map(|recorded| (packet, recorded))
}
