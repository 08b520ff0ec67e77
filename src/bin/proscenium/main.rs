//! The `proscenium` program. It uses the library's public API alone.

mod args;
mod bench;
mod capture;
mod cli;
mod demo;
mod display;
mod game;
mod inspect;
mod inspection;
mod inspection_args;
mod interrupt;
mod lamps;
mod loaded;
mod look;
mod model_show;
mod output;
mod parse;
mod play;
mod render;
mod replay;
mod set;
mod shaders;
mod show;
mod trace;
#[cfg(feature = "window")]
mod viewer;

use std::process::ExitCode;

use anyhow::Result;
use args::WindowArgs;
use clap::Parser;
use cli::{Args, Command};
#[cfg(feature = "window")]
use viewer::open as view;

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
        Some(Command::Inspect { file, json, folders }) => inspect::print(&file, &folders, json),
        Some(Command::Bench(bench)) => bench::run(&bench, started),
        Some(Command::Play(args)) => play::play(&args),
        Some(Command::Serve { url, game }) => play::serve(&url, &game),
        Some(Command::Token(args)) => play::token(&args),
    }
}

#[cfg(not(feature = "window"))]
fn view(_: &[std::path::PathBuf], _: &WindowArgs) -> Result<()> {
    anyhow::bail!(display::NO_WINDOW)
}

fn open_demo(args: &WindowArgs) -> Result<()> {
    #[cfg(feature = "window")]
    match view(&[], args) {
        Err(error) if display::is_no_display(&error) => {}
        shown => return shown,
    }
    let WindowArgs { screenshot, record, look, gpu, .. } = args.clone();
    let output = screenshot.unwrap_or("demo.png".into());
    output::note(format_args!("There is no display, so the demo is rendered to {}.", output.display()));
    render::run(&render::RenderArgs { file: None, output, turntable: None, fps: None, record, look, gpu })
}
