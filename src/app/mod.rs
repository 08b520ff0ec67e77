//! A window with a game thread behind it.
//!
//! The window system keeps the main thread and only forwards input, so dragging the window stops nothing. The game
//! runs on a thread of its own, and the renderer on a third.

#[cfg(feature = "gamepad")]
mod gamepads;
mod keyboard;
#[cfg(feature = "gameplay")]
mod play;
#[cfg(feature = "sound")]
mod speakers;
mod stage;
mod text;
mod translate;
mod window;

#[cfg(feature = "gameplay")]
pub use play::play;
#[cfg(feature = "sound")]
pub use speakers::load_sound;
pub use stage::{EventSender, Stage};
pub use window::{AppError, WindowOptions, run};
