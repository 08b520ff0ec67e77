//! Starting and stopping a capture.

use std::io::{self, Write};

use super::Renderer;
use crate::{
    capture::{CaptureError, Recorder},
    command::{FramePacket, SceneError},
};

/// The frame runner's side.
#[derive(Default)]
pub(super) enum Recording {
    #[default]
    Off,
    On(Recorder),
    Failed(io::Error),
}

impl Recording {
    pub fn record(&mut self, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        // What is restated for a new device is in the file already.
        if let Self::On(recorder) = self
            && packet.frame > 0
            && let Err(error) = recorder.record(packet)
        {
            errors.push(SceneError::RecordingFailed(error.to_string()));
            *self = Self::Failed(error);
        }
    }
}

impl Renderer {
    /// Writes all that the renderer holds to a [capture](crate::capture), and then each frame from the one that is being
    /// written on. It waits for the frames in flight, and ends a recording that is under way.
    ///
    /// Dropping the renderer ends the file too. If it fails, frames go on, and [`take_errors`](Self::take_errors) tells.
    pub fn record(&mut self, file: impl Write + Send + 'static) -> Result<(), CaptureError> {
        let mut recorder = Recorder::start(file)?;
        let started = self.between_frames(|runner| {
            recorder.record(&runner.snapshot()).map(|()| runner.recording = Recording::On(recorder))
        });
        Ok(started.map_err(io::Error::other)??)
    }

    /// Ends the capture after the frames that have been sent. The error is why not all of them were written.
    pub fn stop_recording(&mut self) -> Result<(), CaptureError> {
        match self.between_frames(|runner| std::mem::take(&mut runner.recording)).map_err(io::Error::other)? {
            Recording::Off => Ok(()),
            Recording::On(mut recorder) => Ok(recorder.finish()?),
            Recording::Failed(error) => Err(error.into()),
        }
    }
}
