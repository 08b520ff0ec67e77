//! The `proscenium` program. It uses the library's public API alone.

mod args;
mod bench;
mod demo;
mod inspect;
mod model_show;
mod output;
mod show;
mod trace;
mod viewer;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use args::{Args, Command, GpuArgs, LookArgs, WindowArgs};
use clap::Parser;
use proscenium::{app::AppError, render::Renderer};
use show::Subject;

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
        Some(Command::View { files, window }) => viewer::open(Subject::load(&files, &window.look, true)?, &window),
        Some(Command::Render { file, output, look, gpu }) => {
            render(Subject::load(file.as_slice(), &look, false)?, &look, &gpu, &output)
        }
        Some(Command::Inspect { file, json, root }) => inspect::print(&file, root.as_deref(), json),
        Some(Command::Bench(bench)) => bench::run(&bench, started),
    }
}

fn open_demo(args: &WindowArgs) -> Result<()> {
    let Err(error) = viewer::open(Subject::load(&[], &args.look, true)?, args) else { return Ok(()) };
    let Some(AppError::NoDisplay(_)) = error.downcast_ref() else { return Err(error) };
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
