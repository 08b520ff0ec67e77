use std::io;

use crate::{
    capture::Recorder,
    command::{FramePacket, SceneError},
};

/// Whether packets are being written to a capture.
#[derive(Default)]
pub enum Recording {
    #[default]
    Off,
    On(Recorder),
    Failed(io::Error),
}

impl Recording {
    pub fn record(&mut self, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        // A snapshot for a new device is in the file already.
        if let Self::On(recorder) = self
            && packet.frame > 0
            && let Err(error) = recorder.record(packet)
        {
            errors.push(SceneError::RecordingFailed(error.to_string()));
            *self = Self::Failed(error);
        }
    }
}
