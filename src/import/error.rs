use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

/// Why a file did not load.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ImportError {
    #[error("{}: {error}", file.display())]
    Io { file: PathBuf, error: std::io::Error },
    /// It is another kind of file, or needs something that is not supported.
    #[error("{}: {why}", file.display())]
    Unsupported { file: PathBuf, why: String },
    /// It is damaged, or breaks the specification. `place` is a path in its JSON, such as `meshes[2].primitives[0]`.
    #[error("{}: {place}: {why}", file.display())]
    Invalid { file: PathBuf, place: String, why: String },
    /// It asks for more than the [`ImportLimits`](super::ImportLimits) allow.
    #[error("{}: it has {found} {what}, and the limit is {limit}", file.display())]
    PastLimit { file: PathBuf, what: String, found: u64, limit: u64 },
    /// A mistake in a shader or a colour table.
    #[error(transparent)]
    Asset(#[from] crate::asset::AssetError),
}

/// An error that does not know its file yet.
#[derive(Debug)]
pub(super) enum Fault {
    Io(std::io::Error),
    Unsupported(String),
    Invalid { place: String, why: String },
    PastLimit { what: String, found: u64, limit: u64 },
}

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn at(place: impl Display, why: impl Display) -> Self {
        Self::Invalid { place: place.to_string(), why: why.to_string() }
    }

    pub fn in_file(self, file: &Path) -> ImportError {
        let file = file.to_owned();
        match self {
            Self::Io(error) => ImportError::Io { file, error },
            Self::Unsupported(why) => ImportError::Unsupported { file, why },
            Self::Invalid { place, why } => ImportError::Invalid { file, place, why },
            Self::PastLimit { what, found, limit } => ImportError::PastLimit { file, what, found, limit },
        }
    }
}

/// Follows a reference from `place` into the list named `list`.
pub(super) fn look_up<'a, T>(items: &'a [T], list: &str, index: usize, place: impl Display) -> Result<&'a T> {
    items.get(index).ok_or_else(|| {
        Fault::at(place, format_args!("it refers to {list}[{index}], and there are only {}", items.len()))
    })
}
