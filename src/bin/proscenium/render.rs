//! `render`: one picture, or a numbered sequence.

use std::{
    f32::consts::TAU,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use proscenium::{animation::Animator, render::Renderer};

use crate::{
    args::{GpuArgs, LookArgs},
    interrupt,
    look::Look,
    output, parse,
    show::{Show, Subject},
};

const MOST_FRAMES: u32 = 1_000_000;

#[derive(Clone, clap::Args)]
pub struct RenderArgs {
    /// With none, the demo
    pub file: Option<PathBuf>,
    /// The PNG file to write. A sequence's numbers replace a run of #, or else end its name
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Writes this many frames, once around the model
    #[arg(long, value_name = "N", conflicts_with = "camera", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    pub turntable: Option<u32>,
    /// Writes the clip as frames, this many to a second; with --turntable, plays it meanwhile
    #[arg(long, value_name = "RATE", value_parser = |text: &str| parse::number_in(text, 0.01, 1000.0))]
    pub fps: Option<f32>,
    /// Writes the frames' packets to a capture
    #[arg(long, value_name = "CAPTURE")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let subject = Subject::load(args.file.as_slice(), &args.look)?;
    let look = Look::new(&args.look, args.file.is_none(), args.gpu.occlusion)?;
    let mut renderer = Renderer::new(&args.gpu.options())?;
    output::name_software_adapter(renderer.adapter());
    let mut show = subject.stage(renderer.writer(), &args.look, look, args.fps.is_some(), args.look.size())?;
    output::recording(
        args.record.as_deref(),
        &mut renderer,
        |own| own,
        |renderer| write_frames(args, &mut show, renderer),
    )
}

fn write_frames(args: &RenderArgs, show: &mut Show, renderer: &mut Renderer) -> Result<()> {
    let sequence = args.turntable.map(Ok).or_else(|| args.fps.map(|rate| frames_of_clip(show, rate))).transpose()?;
    let (count, start) = (sequence.unwrap_or(1), show.set.orbit.theta);
    if args.turntable.is_some() && args.look.orbit.is_none() && !show.is_demo {
        fit_all_around(args, show);
    }
    let (progress, mut warnings) = (output::Progress::new("Rendering"), output::Warnings::default());
    for frame in (0..count).take_while(|_| !interrupt::has_come()) {
        let show_progress = |share| progress.show((frame as f32 + share) / count as f32);
        show_progress(0.0);
        if args.turntable.is_some() {
            show.set.orbit.theta = start + TAU * frame as f32 / count as f32;
        }
        let image = show.picture(renderer, args.look.size(), show_progress)?;
        show.report(renderer, &mut warnings);
        output::write_png(&sequence.map_or(args.output.clone(), |_| numbered(&args.output, frame + 1)), &image)?;
        args.fps.into_iter().for_each(|rate| show.world.tick(rate.recip()));
    }
    Ok(())
}

/// Up to its end, but without that moment, so that the frames loop.
fn frames_of_clip(show: &Show, rate: f32) -> Result<u32> {
    let player = show.set.players.first().context("the demo has no clip: give --turntable too")?;
    let playback = show.world.component::<Animator>(player.actor)?.playback();
    let playback = playback.with_context(|| format!("{}: it has no clip", player.loaded.file.display()))?;
    Ok((((playback.clip.duration() - playback.time) * rate).round() as u32).clamp(1, MOST_FRAMES))
}

fn fit_all_around(args: &RenderArgs, show: &mut Show) {
    let radii = (0..64).map(|step| {
        let mut orbit = show.set.orbit;
        orbit.theta = TAU * step as f32 / 64.0;
        orbit.fit(show.set.bounds, show.look.fov.to_radians(), crate::show::aspect(args.look.size()));
        orbit.radius
    });
    show.set.orbit.radius = radii.fold(0.0, f32::max);
}

fn numbered(pattern: &Path, number: u32) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    pattern.with_file_name(match name.rsplit_once('#') {
        Some((before, after)) => {
            let stem = before.trim_end_matches('#');
            format!("{stem}{number:0width$}{after}", width = before.len() - stem.len() + 1)
        }
        None => format!("{}-{number:04}.png", pattern.file_stem().unwrap_or_default().display()),
    })
}
