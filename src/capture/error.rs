use std::sync::Arc;

use crate::{
    asset::AssetError,
    command::{CommandError, Overlay, Sheet},
};

pub(super) type Result<T> = std::result::Result<T, CaptureError>;

/// Why a capture cannot be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CaptureError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not a capture")]
    NotACapture,
    #[error("it is a capture of version {found}, and this program reads up to {newest}")]
    Version { found: u32, newest: u32 },
    #[error("it needs the feature `{0}`, which this program was built without")]
    MissingFeature(&'static str),
    #[error("one of its frames has {bytes} bytes, and the limit is {limit}")]
    PastLimit { bytes: u64, limit: u64 },
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error(
        "it has a {of} with the tag {tag}, which this program does not know: it is from a later release, or damaged"
    )]
    UnknownTag { of: &'static str, tag: u8 },
}

impl CaptureError {
    pub(super) fn damaged(why: impl ToString) -> Self {
        Self::Damaged(why.to_string())
    }

    /// An overlay has no constructor that would check what was read.
    pub(super) fn check_overlay(overlay: Overlay) -> Result<Arc<Overlay>> {
        let has_indices =
            |sheet: &Sheet| overlay.indices.get(sheet.indices.start as usize..sheet.indices.end as usize).is_some();
        let has_vertices = overlay.indices.iter().all(|&index| (index as usize) < overlay.vertices.len());
        if has_vertices && overlay.sheets.iter().all(has_indices) {
            Ok(Arc::new(overlay))
        } else {
            Err(Self::damaged("an overlay names vertices that it does not have"))
        }
    }
}

impl From<AssetError> for CaptureError {
    fn from(error: AssetError) -> Self {
        Self::damaged(error)
    }
}

impl From<CommandError> for CaptureError {
    fn from(error: CommandError) -> Self {
        Self::damaged(error)
    }
}
