//! `replay`: a capture as a picture, as a measurement, or in a window.

use std::{
    fs::File,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use proscenium::{capture::Replay, render::Renderer};
use serde_json::json;

use crate::{
    capture::{ReplayArgs, flaw, seek},
    output,
};

pub fn run(args: &ReplayArgs) -> Result<()> {
    let name = || args.capture.display().to_string();
    let mut replay = open(args).with_context(name)?;
    #[cfg(feature = "window")]
    if args.output.is_none() && !args.timings && !args.json {
        match crate::viewer::play_capture(replay, args) {
            Err(error) if crate::display::is_no_display(&error) => replay = Replay::new(File::open(&args.capture)?)?,
            played => return played.with_context(name),
        }
    }
    let mut renderer = Renderer::new(&args.gpu.options())?;
    output::name_software_adapter(renderer.adapter());
    let last = args.frame.unwrap_or(replay.frame_count());
    match &args.output {
        Some(file) => {
            let view = seek(&mut replay, &mut renderer, last).with_context(name)?;
            output::write_png(file, &renderer.read_pixels(&view).with_context(name)?)?;
        }
        None => time(&mut replay, &mut renderer, last, args.json).with_context(name)?,
    }
    renderer.take_errors().into_iter().for_each(|error| output::note(format_args!("warning: {error}")));
    Ok(())
}

fn open(args: &ReplayArgs) -> Result<Replay<File>> {
    let replay = Replay::new(File::open(&args.capture)?)?;
    let count = replay.frame_count();
    ensure!(count > 0, "it has no whole frame");
    if let Some(flaw) = flaw(&replay) {
        output::note(format_args!("warning: {}: {flaw}", args.capture.display()));
    }
    ensure!(args.frame.is_none_or(|frame| frame <= count), "its last frame is {count}");
    Ok(replay)
}

/// Each frame is decoded first, and then has the machine to itself.
fn time(replay: &mut Replay<File>, renderer: &mut Renderer, last: u64, is_json: bool) -> Result<()> {
    let (mut render_times, mut whole_times, progress) = (Vec::new(), Vec::new(), output::Progress::new("Playing"));
    for frame in 1..=last {
        progress.show(frame as f32 / last as f32);
        let view = seek(replay, renderer, frame)?;
        renderer.writer().draw(&view)?;
        let started = Instant::now();
        renderer.flush()?;
        whole_times.push(started.elapsed());
        render_times.push(renderer.stats().render_time);
    }
    drop(progress);
    let slowest = (1..).zip(&render_times).skip(1).max_by_key(|(_, time)| **time).map_or(1, |(frame, _)| frame);
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let (first, worst) = (ms(render_times[0]), ms(render_times[slowest - 1]));
    let [render, whole] = [render_times, whole_times].map(|mut times| {
        times.sort_unstable();
        ms(times[times.len() / 2])
    });
    if is_json {
        return output::result(json!({
            "frames": last, "adapter": renderer.adapter().name, "render_ms_median": render, "render_ms_first": first,
            "render_ms_slowest": worst, "slowest_frame": slowest, "frame_ms_median": whole,
        }));
    }
    output::result(format_args!(
        "{last} frames on {}\nrender thread    {render:.2} ms a frame; the first {first:.2}, the slowest after it {worst:.2} \
         (frame {slowest})\nwith the device  {whole:.2} ms a frame",
        renderer.adapter().name
    ))
}
