//! The command line.

use std::{path::PathBuf, str::FromStr};

use clap::{Parser, Subcommand};
use proscenium::{
    asset::color,
    command::{Background, ToneMapping},
    glam::{UVec2, Vec3},
    render::{Backend, Culling, RendererOptions, Threading},
};

use crate::{
    bench::BenchArgs,
    look::{DEBUG_VIEWS, Debug, Quality, TONE_MAPPINGS},
    play::{GameArgs, PlayArgs, TokenArgs},
    render::RenderArgs,
    replay::ReplayArgs,
};

/// A wgpu renderer with a game thread and a render thread. With no command, it opens the demo.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = CONTROLS)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArgs,
}

impl Args {
    pub fn gpu(&self) -> Option<&GpuArgs> {
        match &self.command {
            None => Some(&self.window.gpu),
            Some(Command::View { window, .. }) => Some(&window.gpu),
            Some(Command::Render(render)) => Some(&render.gpu),
            Some(Command::Replay(replay)) => Some(&replay.gpu),
            Some(Command::Bench(bench)) => Some(&bench.gpu),
            Some(Command::Play(play)) => Some(&play.gpu),
            Some(Command::Inspect { .. } | Command::Serve { .. } | Command::Token(_)) => None,
        }
    }
}

const CONTROLS: &str = "In a window: drag to orbit; right-, middle- or Shift-drag to pan; scroll to zoom.
Tab hides the panels, H lists the keys, and Escape quits.";

#[derive(Subcommand)]
pub enum Command {
    /// Opens glTF files in a window
    #[command(after_help = CONTROLS)]
    View {
        /// Shown together, and an .hdr as their light; with none, the demo
        files: Vec<PathBuf>,
        #[command(flatten)]
        window: WindowArgs,
    },
    /// Renders a glTF file, or the demo, to a PNG file
    Render(RenderArgs),
    /// Reports what is in a glTF file, without a GPU
    Inspect {
        /// A .gltf or .glb file
        file: PathBuf,
        /// Prints one JSON object
        #[arg(long)]
        json: bool,
        /// The folder whose files the model may read [default: the one above the model's]
        #[arg(long, value_name = "FOLDER")]
        root: Option<PathBuf>,
    },
    /// Measures proxy throughput
    Bench(BenchArgs),
    /// Runs the sample game
    Play(PlayArgs),
    /// Runs the sample game as a dedicated server, without a GPU
    Serve {
        /// A map, with options: Lobby, 'Arena?MaxPlayers=8'
        url: String,
        #[command(flatten)]
        game: GameArgs,
    },
    /// Plays a capture again
    Replay(ReplayArgs),
    /// Makes a connect token for a server that has a key
    Token(TokenArgs),
}

#[derive(Clone, clap::Args)]
pub struct WindowArgs {
    /// Exits after this many frames, each of which then lasts 1/60 s
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Writes the last frame to a PNG file
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
    /// Writes the frames' packets to a capture
    #[arg(long, value_name = "CAPTURE")]
    pub record: Option<PathBuf>,
    /// Whether frames wait for the display
    #[arg(long, default_value = "on", value_parser = choice(&[("on", true), ("off", false)]), action = clap::ArgAction::Set)]
    pub vsync: bool,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct LookArgs {
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The camera around the target, in degrees, degrees and metres [default: frames the model]
    #[arg(long, value_name = "THETA,PHI,RADIUS", value_parser = orbit, allow_hyphen_values = true)]
    pub orbit: Option<Vec3>,
    /// The point looked at [default: the model's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "45", value_parser = |text: &str| number_in(text, 0.001, 179.0))]
    pub fov: f32,
    /// Looks through one of the file's cameras
    #[arg(long, value_name = "NAME_OR_INDEX", conflicts_with_all = ["orbit", "target"])]
    pub camera: Option<String>,
    /// The image-based light [default: studio; for the demo, its sky]
    #[arg(long, value_name = "FILE.hdr|studio|none")]
    pub env: Option<PathBuf>,
    /// What shows behind the model [default: a neutral backdrop]
    #[arg(long, value_name = "env|transparent|RRGGBB", value_parser = background)]
    pub background: Option<Background>,
    /// A linear factor on all light
    #[arg(long, value_name = "X", default_value = "1", value_parser = |text: &str| number_in(text, 0.0, 1e12))]
    pub exposure: f32,
    /// How bright light is fitted to the screen
    #[arg(long, default_value = "neutral", value_parser = choice(TONE_MAPPINGS))]
    pub tonemap: ToneMapping,
    /// The clip to play [default: in a window or with --time, the first]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub animation: Option<String>,
    /// The moment of the clip, or of the demo
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number_in(text, 0.0, 86_400.0))]
    pub time: Option<f32>,
    /// The file's scene to show [default: its own choice]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub scene: Option<String>,
    /// One of the file's sets of materials
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// The share of light that is spread into a glow [default: 0; for the demo, 0.1]
    #[arg(long, value_name = "X", value_parser = |text: &str| number_in(text, 0.0, 1.0))]
    pub bloom: Option<f32>,
    /// [default: default; in a window on a software adapter, fast]
    #[arg(long)]
    pub quality: Option<Quality>,
    /// Shows something else than the lit picture
    #[arg(long, value_name = "VIEW", value_parser = choice(DEBUG_VIEWS))]
    pub debug: Option<Debug>,
    /// The folder whose files the model may read [default: the one above the model's]
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
}

impl LookArgs {
    /// For files that are opened later, in which the names and places on the command line mean nothing.
    #[cfg(feature = "window")]
    pub fn for_other_files(&self) -> Self {
        let (orbit, target, camera, animation, time, scene, variant) = Default::default();
        Self { orbit, target, camera, animation, time, scene, variant, ..self.clone() }
    }

    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }
}

pub const BACKENDS: &[(&str, Backend)] = &[
    ("auto", Backend::Auto),
    ("vulkan", Backend::Vulkan),
    ("metal", Backend::Metal),
    ("dx12", Backend::Dx12),
    ("gl", Backend::Gl),
    ("noop", Backend::Noop),
];
pub const CULLINGS: &[(&str, Culling)] =
    &[("auto", Culling::Auto), ("cpu", Culling::Cpu), ("gpu", Culling::Gpu), ("off", Culling::Off)];
pub const THREADINGS: &[(&str, Threading)] = &[("threaded", Threading::Threaded), ("inline", Threading::Inline)];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "GPU")]
pub struct GpuArgs {
    /// The graphics API; noop runs no shader
    #[arg(long, default_value = "auto", value_parser = choice(BACKENDS))]
    pub backend: Backend,
    /// Where instances are culled
    #[arg(long, default_value = "auto", value_parser = choice(CULLINGS))]
    pub culling: Culling,
    /// Whether there is a render thread
    #[arg(long, default_value = "threaded", value_parser = choice(THREADINGS))]
    pub threading: Threading,
    /// A part of an adapter's name, or its index [default: the fastest]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub adapter: Option<String>,
    /// Skips what is hidden behind other things, when culling on the GPU
    #[arg(long)]
    pub occlusion: bool,
    /// Writes a timeline of both threads and the GPU, for Perfetto or chrome://tracing
    #[arg(long, value_name = "OUT.json")]
    pub profile: Option<PathBuf>,
}

impl GpuArgs {
    pub fn options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        (options.backend, options.culling, options.threading) = (self.backend, self.culling, self.threading);
        options.adapter.clone_from(&self.adapter);
        options.gpu_stats = self.profile.is_some();
        options
    }
}

/// Parses one of a table's names, for a type of the library's.
pub fn choice<T: Copy + Send + Sync + 'static>(
    table: &'static [(&'static str, T)],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let names = PossibleValuesParser::new(table.iter().map(|(name, _)| name));
    names.try_map(|given| table.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or("not a choice"))
}

pub fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, listed)| listed == value).map_or("other", |(name, _)| name)
}

fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub fn size(text: &str) -> Result<UVec2, &'static str> {
    list(text, &['x', 'X', '×'])
        .map(UVec2::from_array)
        .filter(|size| size.min_element() > 0)
        .ok_or("expected a width and a height, such as 1280x720")
}

fn triple(text: &str) -> Result<Vec3, &'static str> {
    list(text, &[','])
        .map(Vec3::from_array)
        .filter(|triple| triple.is_finite())
        .ok_or("expected three numbers, with commas between")
}

fn orbit(text: &str) -> Result<Vec3, &'static str> {
    Some(triple(text)?).filter(|orbit| orbit.z >= 0.0).ok_or("the radius cannot be negative")
}

pub fn number_in(text: &str, least: f32, most: f32) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn background(text: &str) -> Result<Background, &'static str> {
    match text.trim_start_matches('#') {
        "env" => Ok(Background::Environment),
        "transparent" => Ok(Background::Transparent),
        digits => {
            let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6 && !digits.starts_with('+'));
            rgb.map(|rgb| Background::Color(color::hex(rgb)))
                .ok_or("expected env, transparent or six hexadecimal digits")
        }
    }
}
