use crate::{asset::AssetError, command::CommandError};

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
}

impl CaptureError {
    pub(super) fn damaged(why: impl ToString) -> Self {
        Self::Damaged(why.to_string())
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
