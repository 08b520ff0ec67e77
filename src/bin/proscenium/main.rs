//! The `proscenium` program. It uses the library's public API alone.
#![cfg_attr(not(feature = "window"), allow(dead_code, reason = "what only a window uses"))]

mod args;
mod bench;
mod demo;
mod game;
mod inspect;
mod model_show;
mod output;
mod play;
mod show;
mod trace;
#[cfg(feature = "window")]
mod viewer;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use args::{Args, Command, GpuArgs, LookArgs, WindowArgs};
use clap::Parser;
use proscenium::render::Renderer;
use show::Subject;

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
    let profile = args.gpu().and_then(|gpu| gpu.profile.clone());
    match trace::around(profile.as_deref(), || run(args, started)) {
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
        Some(Command::View { files, window }) => view(Subject::load(&files, &window.look, true)?, &window),
        Some(Command::Render { file, output, look, gpu }) => {
            render(Subject::load(file.as_slice(), &look, false)?, &look, &gpu, &output)
        }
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
fn view(_: Subject, _: &WindowArgs) -> Result<()> {
    anyhow::bail!(NO_WINDOW)
}

fn open_demo(args: &WindowArgs) -> Result<()> {
    let Err(error) = view(Subject::load(&[], &args.look, true)?, args) else { return Ok(()) };
    #[cfg(feature = "window")]
    let Some(proscenium::app::AppError::NoDisplay(_)) = error.downcast_ref() else { return Err(error) };
    drop(error);
    let file = args.screenshot.as_deref().unwrap_or(Path::new("demo.png"));
    output::note(format_args!("There is no display, so the demo is rendered to {}.", file.display()));
    render(Subject::load(&[], &args.look, false)?, &args.look, &args.gpu, file)
}

fn render(subject: Subject, look: &LookArgs, gpu: &GpuArgs, file: &Path) -> Result<()> {
    let mut renderer = Renderer::new(&gpu.options())?;
    output::name_software_adapter(renderer.adapter());
    let quality = look.quality.unwrap_or_default();
    let mut show = subject.stage(renderer.writer(), look, quality, gpu.occlusion, look.size())?;
    let image = show.capture(&mut renderer, look.size())?;
    show.report(&mut renderer);
    output::write_png(file, &image)
}
