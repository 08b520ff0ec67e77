use crate::{class::ClassError, command::CommandError, render::RenderError};

/// Why the engine did not start, or has stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum EngineError {
    #[error("the module {module}: {error}")]
    Module { module: &'static str, error: ClassError },
    #[error("{0}")]
    UnknownModule(String),
    /// `file` is the config's.
    #[error("{file}: classes.{key}: {error}")]
    Class { file: String, key: &'static str, error: ClassError },
    /// There is no map to be in, for this reason.
    #[error("{0}")]
    NoWorld(String),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Command(#[from] CommandError),
}
