//! The `proscenium` program. It uses the library's public API alone.

mod args;
mod bench;
mod demo;
mod game;
mod inspect;
mod interrupt;
mod look;
mod model_show;
mod output;
mod play;
mod render;
mod replay;
mod show;
mod trace;
#[cfg(feature = "window")]
mod viewer;

use std::process::ExitCode;

use anyhow::Result;
use args::{Args, Command, WindowArgs};
use clap::Parser;

#[cfg(not(feature = "window"))]
const NO_WINDOW: &str = "this program was built without its feature `window`";

fn main() -> ExitCode {
    let started = bench::Stamp::now();
    // Without a desktop session, Mesa's layer that orders adapters prints errors that look like ours.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let args = Args::parse();
    interrupt::install();
    let profile = args.gpu().and_then(|gpu| gpu.profile.clone());
    match trace::around(profile.as_deref(), || run(args, started)) {
        Ok(()) if interrupt::has_come() => interrupt::STATUS.into(),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(args: Args, started: bench::Stamp) -> Result<()> {
    match args.command {
        None => open_demo(&args.window),
        Some(Command::View { files, window }) if files.is_empty() => open_demo(&window),
        Some(Command::View { files, window }) => view(&files, &window),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Replay(args)) => replay::run(&args),
        Some(Command::Inspect { file, json, root }) => inspect::print(&file, root.as_deref(), json),
        Some(Command::Bench(bench)) => bench::run(&bench, started),
        Some(Command::Play(args)) => play::play(&args),
        Some(Command::Serve { url, game }) => play::serve(&url, &game),
        Some(Command::Token(args)) => play::token(&args),
    }
}

#[cfg(feature = "window")]
use viewer::open as view;

#[cfg(not(feature = "window"))]
fn view(_: &[std::path::PathBuf], _: &WindowArgs) -> Result<()> {
    anyhow::bail!(NO_WINDOW)
}

#[cfg(feature = "window")]
fn is_no_display(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(proscenium::app::AppError::NoDisplay(_)))
}

fn open_demo(args: &WindowArgs) -> Result<()> {
    #[cfg(feature = "window")]
    match view(&[], args) {
        Err(error) if is_no_display(&error) => {}
        shown => return shown,
    }
    let WindowArgs { screenshot, record, look, gpu, .. } = args.clone();
    let output = screenshot.unwrap_or("demo.png".into());
    output::note(format_args!("There is no display, so the demo is rendered to {}.", output.display()));
    render::run(&render::RenderArgs { file: None, output, turntable: None, fps: None, record, look, gpu })
}
