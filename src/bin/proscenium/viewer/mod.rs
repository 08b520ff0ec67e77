//! The window of the demo and of `view`.
//!
//! The scene is drawn into a viewport, and only when it has changed; the panels are drawn around that picture. When
//! neither has anything new, the game thread sleeps and no packet is sent.

mod camera;
mod detail;
mod dialog;
mod handling;
mod keys;
mod main_loop;
mod messages;
mod opening;
mod panels;
mod playback;
mod state;
mod swarm;
mod theme;
mod timeline;
mod tree;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
pub use playback::play_capture;
use proscenium::app::{self, WindowOptions};

use crate::{args::WindowArgs, look::Look, output};

/// A file that fails within this time is one message, and no window.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn open(files: &[PathBuf], args: &WindowArgs) -> Result<()> {
    let mut args = args.clone();
    let (skies, models): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| opening::is_environment(file));
    args.look.env = skies.last().cloned().or(args.look.env);
    let mut options = WindowOptions::new(state::title(&models));
    (options.size, options.is_size_scaled) = (args.look.size(), args.look.size.is_none());
    options.renderer = args.gpu.window_options();
    (options.renderer.vsync, options.renderer.gpu_stats) = (args.vsync, true);

    let look = Look::new(&args.look, models.is_empty(), args.gpu.occlusion)?;
    let first = opening::First::start(models, &args.look, args.frames.is_none().then_some(PATIENCE))?;
    app::run(&options, move |mut stage| {
        output::name_software_adapter(stage.renderer.adapter());
        let run = |stage: &mut app::Stage| main_loop::run(stage, first, look, &args);
        output::recording(args.record.as_deref(), &mut stage, |stage| &mut stage.renderer, run)
    })?
}
