//! What `replay` needs with a window and without: its flags, and seeking in a capture.

use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result};
use proscenium::{
    capture::{Ending, Replay},
    command::View,
    render::Renderer,
};

use crate::{args::GpuArgs, output};

#[derive(Clone, clap::Args)]
pub struct ReplayArgs {
    /// A file that --record wrote
    pub capture: PathBuf,
    /// Renders the last frame, or that of --frame, to a PNG file
    #[arg(short, long, value_name = "OUT.png")]
    pub output: Option<PathBuf>,
    /// The frame to stop at, from 1
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..))]
    pub frame: Option<u64>,
    /// Opens no window, and times the render thread alone
    #[arg(long, conflicts_with = "output")]
    pub timings: bool,
    /// The same, as one JSON object
    #[arg(long, conflicts_with = "output")]
    pub json: bool,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

pub fn flaw(replay: &Replay<File>) -> Option<String> {
    let what = match replay.ending() {
        Ending::Complete => return None,
        Ending::CutShort => "cut short",
        _ => "damaged",
    };
    Some(format!("it is {what}, and plays up to frame {}", replay.frame_count()))
}

/// Writes all up to this frame, and returns its view. None of those before it is drawn.
pub fn seek(replay: &mut Replay<File>, renderer: &mut Renderer, frame: u64) -> Result<View> {
    if frame <= replay.frame() {
        replay.rewind(renderer.writer())?;
    }
    let progress = output::Progress::new("Seeking");
    while replay.frame() + 1 < frame {
        progress.show(replay.frame() as f32 / frame as f32);
        replay.skip_frame(renderer.writer())?.context("it ends early")?;
        renderer.end_frame()?;
    }
    replay.next_frame(renderer.writer())?.context("it ends early")
}
