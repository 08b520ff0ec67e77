use super::Backend;
use crate::command::CommandError;

const REMEDY: &str = if cfg!(target_os = "linux") {
    "install your GPU's Vulkan driver, or Mesa's software one (Debian and Ubuntu: mesa-vulkan-drivers and libvulkan1)"
} else if cfg!(target_family = "wasm") {
    "use a browser that has WebGPU, with its graphics acceleration turned on"
} else {
    "install or update your GPU's driver"
};

/// Why a renderer cannot start, or cannot go on.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RenderError {
    #[error(
        "found no graphics adapter (backend: {backend:?}{}): {REMEDY}",
        surface_error.as_ref().map(|error| format!("; {error}")).unwrap_or_default()
    )]
    NoAdapter { backend: Backend, surface_error: Option<String> },
    #[error("no graphics adapter matches {asked:?}; there is {}", offered.join(", "))]
    UnknownAdapter { asked: String, offered: Vec<String> },
    #[error("the adapter {adapter} lacks {lacks}: choose another backend, or {REMEDY}")]
    Unsupported { adapter: String, lacks: &'static str },
    #[error("cannot draw to the window: {0}")]
    Surface(String),
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The renderer goes on, with its scenes whole.
    #[error("the graphics device has no memory left for the picture")]
    OutOfMemory,
    /// The renderer goes on, and answers once it has been lent another.
    #[error("the lent graphics device is lost")]
    DeviceLost,
    #[error("the render thread stopped: {0}")]
    ThreadStopped(String),
    #[error(transparent)]
    Command(#[from] CommandError),
    /// The renderer goes on.
    #[error("the texture cannot be shown: {0}")]
    HostTexture(String),
}
