//! Starting and stopping a capture.

use std::io::{self, Write};

use super::{Renderer, frame::Recording};
use crate::capture::{CaptureError, Recorder};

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
