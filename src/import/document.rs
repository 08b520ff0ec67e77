//! A parsed file, as the steps of a load share it.

use std::sync::Mutex;

use super::{decoding::Decoding, files, json, limits::ImportLimits, progress::Progress};

/// A parsed file with its buffers, shared by the threads that convert it.
pub(super) struct Document<'a> {
    pub json: json::Root,
    pub buffers: Vec<std::borrow::Cow<'a, [u8]>>,
    pub files: &'a files::Files,
    pub decoders: Decoding<'a>,
    pub limits: &'a ImportLimits,
    pub progress: &'a Progress,
    pub warnings: Mutex<Vec<String>>,
}

impl Document<'_> {
    pub(super) fn warn(&self, warning: String) {
        self.warnings.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(warning);
    }
}
