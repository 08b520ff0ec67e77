/// Why data does not make an asset.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum AssetError {
    #[error("{what} has {found} values where {expected} are needed")]
    WrongLength { what: &'static str, found: usize, expected: usize },
    #[error("{what} is {index}, but there are only {count}")]
    OutOfRange { what: &'static str, index: usize, count: usize },
    #[error("{what} {index} is not a finite number")]
    NotFinite { what: &'static str, index: usize },
    #[error("{0} is empty")]
    Empty(&'static str),
    #[error("{0} are out of order")]
    Unordered(&'static str),
    #[error("a mesh has {found} levels of detail, and the limit is {limit}")]
    TooManyLods { found: usize, limit: usize },
    #[error("the picture is damaged: {0}")]
    Damaged(String),
    #[error("node {0} is its own ancestor")]
    NodeCycle(usize),
    /// In a shader or a colour table. Lines and columns count from 1.
    #[error("{file}:{line}:{column}: {message}")]
    Syntax { file: String, line: usize, column: usize, message: String },
    #[error("{owner} has no {what} named {name:?}; it has {}", listed(known))]
    UnknownName { owner: String, what: &'static str, name: String, known: Vec<String> },
    #[error("{name} of {owner} cannot be {found}; it has {}", listed(known))]
    WrongType { owner: String, name: String, found: String, known: Vec<String> },
    #[error("it is not a TrueType or OpenType font with outlines")]
    NotAFont,
}

fn listed(names: &[String]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

impl AssetError {
    /// A mistake at this byte of a text.
    pub(super) fn in_text(file: &str, text: &str, at: usize, message: String) -> Self {
        let before = &text[..text.floor_char_boundary(at)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self::Syntax { file: file.into(), line: before.matches('\n').count() + 1, column, message }
    }

    pub(super) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::WrongLength { what, found, expected }) }
    }

    pub(super) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index < count { Ok(()) } else { Err(Self::OutOfRange { what, index, count }) }
    }

    pub(super) fn check_finite(what: &'static str, mut finite: impl Iterator<Item = bool>) -> Result<(), Self> {
        finite.position(|finite| !finite).map_or(Ok(()), |index| Err(Self::NotFinite { what, index }))
    }
}
