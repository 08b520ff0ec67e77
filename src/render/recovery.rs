//! Recovery from device loss or out of memory: all scenes are snapshotted into one packet, and a new frame runner
//! rebuilds its GPU state from it.

use std::time::{Duration, Instant};

use super::{
    RenderError, Renderer,
    device::{Connection, Fault, Submitter},
    frame::{FrameRunner, Presenter},
    link::{Link, stopped},
};
use crate::command::SceneError;

/// A device that is lost more often than this in that time is given up.
const MAX_LOSSES: usize = 3;
const LOSS_MEMORY: Duration = Duration::from_secs(60);

/// A driver that is resetting offers no device for a moment.
const RETRIES: [Duration; 4] =
    [Duration::ZERO, Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(3)];

/// If the scenes do not fit even when rebuilt, their textures are held to the first size, and then halved to the second.
const REDUCED_TEXTURES: u32 = 2048;
const SMALLEST_TEXTURES: u32 = 256;

impl Renderer {
    /// Moves to a device that the host lends, as it must once its last one is lost. Every handle stays good, viewports are
    /// drawn again into new textures, and open requests are answered. Until then, frames are applied but not drawn.
    ///
    /// A renderer with a window or a swapchain keeps to its own device, and refuses.
    pub fn set_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), RenderError> {
        let connection = Connection::lent(device, queue, &self.options)?;
        if self.between_frames(|runner| runner.presenter.is_some())? {
            return Err(RenderError::Surface("a renderer that presents cannot be lent a device".into()));
        }
        self.rebuild(Some(connection))?;
        self.recover()
    }

    pub(super) fn note_fault(&mut self, fault: Fault) {
        match fault {
            Fault::Refused(why) => self.failure = Some(RenderError::Device(why)),
            _ if self.recovery.awaits_device || self.recovery.fault == Some(Fault::Lost) => {}
            fault => self.recovery.fault = Some(fault),
        }
    }

    pub(super) fn recover(&mut self) -> Result<(), RenderError> {
        let mut is_rebuilt = false;
        while self.failure.is_none() && self.recovery.fault.is_some() {
            self.receive_all();
            let outcome = match self.recovery.fault.take() {
                Some(Fault::Lost) => self.replace_device(),
                // Frames then fail until the caller has released enough.
                _ if is_rebuilt && self.connection.caps.material_size <= SMALLEST_TEXTURES => Ok(()),
                _ => {
                    if std::mem::replace(&mut is_rebuilt, true) {
                        let size = &mut self.connection.caps.material_size;
                        *size = (*size / 2).min(REDUCED_TEXTURES);
                    }
                    self.report(SceneError::OutOfMemory("a frame"));
                    self.rebuild(None)
                }
            };
            self.failure = self.failure.take().or(outcome.err());
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn replace_device(&mut self) -> Result<(), RenderError> {
        let why = self
            .connection
            .loss
            .get()
            .filter(|why| !why.is_empty())
            .map_or("no reason was given", |why| why)
            .to_owned();
        let Some((instance, adapter)) = self.connection.origin.clone() else {
            self.recovery.awaits_device = true;
            self.report(SceneError::DeviceLost(why));
            return Ok(());
        };
        let losses = &mut self.recovery.losses;
        losses.retain(|loss| loss.elapsed() < LOSS_MEMORY);
        losses.push(Instant::now());
        if losses.len() > MAX_LOSSES {
            return Err(RenderError::Device(format!("it was lost {} times in a minute ({why})", losses.len())));
        }
        let mut opened = Err(stopped());
        for pause in RETRIES {
            opened = opened.or_else(|_| {
                std::thread::sleep(pause);
                Connection::reopen(&instance, &adapter, &self.options)
            });
        }
        let opened = opened
            .map_err(|error| RenderError::Device(format!("it was lost ({why}), and there is no other: {error}")))?;
        self.report(SceneError::DeviceLost(why));
        self.rebuild(Some(opened))
    }

    /// Rebuilds all GPU state on a new device, or with `None` on the current one. No packet may be in flight.
    fn rebuild(&mut self, connection: Option<Connection>) -> Result<(), RenderError> {
        let mut old = self.link.take_runner().ok_or_else(stopped)?;
        let mut packet = old.snapshot();
        old.snapshot_views(&mut packet);
        let presenter = old.presenter.take().map(Presenter::reset);
        #[cfg(feature = "capture")]
        let recording = std::mem::take(&mut old.recording);
        // Its memory goes first.
        drop(old);
        self.textures.clear();
        self.recovery.unread.extend(self.readings.drain(..).map(|reading| reading.read));
        _ = super::device::poll(&self.connection.device, wgpu::PollType::wait_indefinitely());

        if let Some(connection) = connection {
            (self.writer.texture_size, self.recovery.awaits_device) = (connection.caps.texture_size, false);
            self.connection = connection;
        }
        self.submitter = self.connection.origin.is_none().then(|| Submitter::new(&self.connection));
        let runner = FrameRunner::new(&self.connection, presenter);
        #[cfg(feature = "capture")]
        let runner = {
            let mut runner = runner;
            runner.recording = recording;
            runner
        };
        self.link = Link::new(runner, self.options.threading)?;
        (packet.reads, packet.waits_for_device) = (std::mem::take(&mut self.recovery.unread), true);
        self.link.send(packet);
        let (mut packet, recorded) = self.link.receive(None).ok_or_else(stopped)??;
        packet.feedback.errors.drain(..).for_each(|error| self.report(error));
        self.take_recorded(recorded);
        Ok(())
    }
}
