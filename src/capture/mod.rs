//! Frames in a file: [`Renderer::record`](crate::render::Renderer::record) writes them with their assets, and [`Replay`]
//! writes them to a renderer again. `docs/captures.md` has the format.
//!
//! ```no_run
//! use proscenium::{capture::Replay, render::Renderer};
//!
//! let mut renderer = Renderer::new(&Default::default())?;
//! let mut replay = Replay::new(std::fs::File::open("bug.capture")?)?;
//! while let Some(view) = replay.next_frame(renderer.writer())? {
//!     let picture = renderer.read_pixels(&view)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunks;
mod command;
mod error;
mod input;
mod playback;
mod recorder;
mod replay;
mod v1;
mod v2;

pub use error::CaptureError;
pub(crate) use recorder::Recorder;
pub use replay::{Ending, Replay};
