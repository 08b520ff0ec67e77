//! What happens where no window can be opened.

#[cfg(not(feature = "window"))]
pub const NO_WINDOW: &str = "this program was built without its feature `window`";

#[cfg(feature = "window")]
pub fn is_no_display(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(proscenium::app::AppError::NoDisplay(_)))
}
