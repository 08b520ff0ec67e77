//! Loading in the background.

use std::{path::PathBuf, sync::Arc, thread::JoinHandle};

use super::{Import, ImportError, ImportOptions, model::load_counting, progress::Progress};

/// A model that is loading on a thread of its own. Dropping it lets the load run out unseen.
#[derive(Debug)]
pub struct Loading {
    progress: Arc<Progress>,
    thread: Result<JoinHandle<Result<Import, ImportError>>, ImportError>,
}

impl Loading {
    /// Starts [`load_model`](super::load_model), and returns at once.
    pub fn start(path: impl Into<PathBuf>, options: &ImportOptions) -> Self {
        let (file, options, progress) = (path.into(), options.clone(), Arc::<Progress>::default());
        let (path, counted) = (file.clone(), progress.clone());
        let thread =
            std::thread::Builder::new().name("load".into()).spawn(move || load_counting(&path, &options, &counted));
        Self { progress, thread: thread.map_err(|error| ImportError::Io { file, error }) }
    }

    /// From 0 to 1. It is 1 when [`finish`](Self::finish) would not wait, and not before.
    pub fn progress(&self) -> f32 {
        if self.thread.as_ref().is_ok_and(|thread| !thread.is_finished()) { self.progress.fraction() } else { 1.0 }
    }

    /// Waits for the load to end.
    pub fn finish(self) -> Result<Import, ImportError> {
        self.thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
