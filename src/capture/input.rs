use std::{any::Any, sync::Arc};

use rustc_hash::FxHashMap;

use super::{CaptureError, error::Result};

/// The commands of the chunk that is being read, and the assets that earlier commands defined.
#[derive(Default)]
pub(super) struct Input {
    bytes: Vec<u8>,
    at: usize,
    /// By the number that the file gives each.
    pub assets: FxHashMap<u64, Arc<dyn Any + Send + Sync>>,
}

impl Input {
    pub fn load(&mut self, bytes: Vec<u8>) {
        (self.bytes, self.at) = (bytes, 0);
    }

    pub fn is_empty(&self) -> bool {
        self.at == self.bytes.len()
    }

    pub fn take(&mut self, count: usize) -> Result<&[u8]> {
        let taken = self.bytes[self.at..].get(..count).ok_or_else(|| CaptureError::damaged("a command ends early"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn asset<T: Any + Send + Sync>(&self, number: u64) -> Result<Arc<T>> {
        let known = self.assets.get(&number).and_then(|asset| asset.clone().downcast().ok());
        known.ok_or_else(|| CaptureError::damaged("a command names an asset that is not there"))
    }
}
