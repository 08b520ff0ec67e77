//! The flags of `bench`, and what they come to for one workload.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use proscenium::{command::Lighting, glam::UVec2};

use crate::{args, parse};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Workload {
    /// From the start of the program to its first finished frame
    Startup,
    /// Adds N cubes in one batch, then removes them
    Add,
    /// N cubes, and nothing changes
    Idle,
    /// M of N cubes move each frame
    Move,
    /// The oldest M of N cubes are replaced each frame
    Churn,
    /// N animated characters, each at its own time
    Skinned,
    /// N point lights over a floor
    Lights,
    /// N instances of one component, of which M move
    Instanced,
    /// Like add, but with one call for each cube
    Spawn,
    /// N cubes, each moved by its own tick hook
    Ticking,
    /// N cubes in chains of eight, whose roots turn
    Hierarchy,
    /// M of N cubes fly across the whole grid
    Travel,
    /// N objects of 5,000 meshes and 1,000 materials, of which M move
    Variety,
    /// Like move, with four shadow cascades
    Shadows,
    /// A camera drives through a city of N objects
    City,
    /// M of the 1,000 materials of N objects change each frame
    Materials,
    /// A 1080p texture and a mesh of N vertices are replaced each frame
    Stream,
    /// One emitter with N living particles
    Particles,
    /// N decals on a floor
    Decals,
    /// N cubes in 100 materials, each with a shader of its own, of which M are replaced in every tenth frame
    Shaders,
    /// Like move, with see-through cubes
    Blended,
    /// N text labels, none thinned away
    Labels,
    /// A camera circles a scan of N coloured points
    Points,
    /// The demo's teahouse under its sun and sky, in which N cubes move
    Room,
    /// N shadow casters move, 5 km from 18 lamps with shadows
    Casters,
    /// N objects with a material each, of which 45 are in view
    Unique,
    /// Like unique, and M of them are hidden or shown in each frame
    Hiding,
    /// The only rigid body is replaced in each frame, among N solids
    Body,
    /// N small views under one sun with shadows
    Viewports,
    /// Each frame is the first of a new embed::Scene with N cubes
    Scenes,
    /// N lines, each of its own colour, are replaced in each frame
    Lines,
    /// An overlay of N pieces that alternate two textures
    Overlay,
    /// N components are added to one actor, and destroyed
    Components,
    /// N solids enter or leave one trigger
    Trigger,
    /// N timers of one actor are set, and fire
    Timers,
    /// One actor gets N tick prerequisites anew
    Prerequisites,
    /// Each of a chain's N links is asked for its position, and attached again
    Chain,
    /// N skinned meshes get another material and a pose
    Restyle,
    /// Every other of N skinned meshes is replaced
    Gaps,
    /// Levels of detail are made in the background for a terrain of N triangles
    Lods,
    /// N AI characters walk among steps, walls and each other
    Crowd,
    /// N AI characters find their ways across a maze, and avoid each other
    Maze,
    /// N AI characters press round one who stands still
    Siege,
    /// A server with N replicated actors, and its players over loopback
    Server,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Camera {
    /// Everything is in view
    All,
    /// Nothing is
    Away,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ApiKind {
    /// Through actors and components
    Actors,
    /// Straight to the packet writer
    Packets,
}

pub fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn count(text: &str) -> Result<usize, &'static str> {
    text.replace(['_', ','], "")
        .parse()
        .ok()
        .filter(|count| (1..=1_000_000_000).contains(count))
        .ok_or("expected a whole number from 1 to a billion")
}

#[derive(Clone, clap::Args)]
pub struct BenchArgs {
    /// With none, all but the server, as a table
    pub workload: Option<Workload>,
    /// How many things [default: each workload's own, which its row shows]
    #[arg(long, value_parser = count)]
    pub n: Option<usize>,
    /// Timed frames, or repetitions of add and spawn [default: 100; 5]
    #[arg(long, value_name = "F", value_parser = count)]
    pub frames: Option<usize>,
    /// Stops warming up, and then timing, after about this long [default: no limit; in the table, 2]
    #[arg(long, value_parser = |text: &str| parse::number_in(text, 0.0, 86_400.0))]
    pub seconds: Option<f32>,
    /// How many move [default: all; instanced, variety and shadows 1%; travel 10%; materials 1,000; hiding 1; shaders none]
    #[arg(long, value_name = "M", value_parser = count)]
    pub moving: Option<usize>,
    /// How many are replaced each frame [default: 5,000]
    #[arg(long, value_name = "M", value_parser = count)]
    pub churn: Option<usize>,
    /// How many clients the server has
    #[arg(long, value_name = "N", default_value = "64", value_parser = |text: &str| count(text).and_then(|count| if count <= 1000 { Ok(count) } else { Err("a server takes at most 1,000") }))]
    pub players: usize,
    /// In pixels [default: 256x144; lights, decals, labels, points, city and room 640x360; viewports 64x64]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    pub size: Option<UVec2>,
    /// Where the camera looks
    #[arg(long, default_value = "all")]
    pub camera: Camera,
    /// The character for skinned, modelled in centimetres, with a clip named Run [default: the demo's]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// A shader for the materials of the plain cubes
    #[arg(long, value_name = "FILE.wgsl")]
    pub material: Option<PathBuf>,
    /// Rasterised, or with bounced light in real time
    #[arg(long, default_value = "direct", value_parser = parse::choice(&args::LIGHTINGS[..2]))]
    pub lighting: Lighting,
    /// How changes are made
    #[arg(long, default_value = "actors")]
    pub api: ApiKind,
    /// Runs the workload, or each, at its size and at ten times that, and flags those whose time grows faster
    #[arg(long, conflicts_with = "screenshot")]
    pub scaling: bool,
    /// Prints one line of JSON for each workload
    #[arg(long)]
    pub json: bool,
    /// Writes one untimed frame to a PNG file
    #[arg(long, value_name = "OUT.png", requires = "workload")]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    pub gpu: args::GpuArgs,
}

/// One workload, with its defaults filled in.
pub struct Plan<'a> {
    pub args: &'a BenchArgs,
    pub workload: Workload,
    pub n: usize,
    /// How many move, or are replaced, each frame.
    pub changing: usize,
    pub frames: usize,
    pub size: UVec2,
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a BenchArgs, workload: Workload) -> Self {
        use Workload::*;
        let n = args.n.unwrap_or(match workload {
            Startup | Room | Scenes => 1,
            Viewports => 30,
            Casters => 520,
            Body | Overlay => 30_000,
            Unique | Hiding => 50_000,
            Lines | Components | Trigger | Timers | Prerequisites | Chain | Restyle | Gaps => 10_000,
            Skinned => 500,
            Lights | Decals | Shaders | Labels => 10_000,
            Points => 5_000_000,
            Crowd | Maze => 1000,
            Siege => 100,
            Server => 5000,
            Instanced | Lods => 1_000_000,
            _ => 100_000,
        });
        let changing = match workload {
            Move | Blended => args.moving.unwrap_or(n),
            Instanced | Variety | Shadows => args.moving.unwrap_or(n.div_ceil(100)),
            Travel => args.moving.unwrap_or(n.div_ceil(10)),
            Churn => args.churn.unwrap_or(n.min(5000)),
            Materials => args.moving.unwrap_or(n.min(1000)),
            Hiding => args.moving.unwrap_or(1),
            Shaders => args.moving.unwrap_or(0),
            Ticking | Hierarchy | Stream | Room => n,
            _ => 0,
        };
        let frames = args.frames.unwrap_or(if matches!(workload, Add | Spawn) { 5 } else { 100 });
        let size = args.size.unwrap_or(if matches!(workload, Lights | Decals | Labels | Points | City | Room) {
            UVec2::new(640, 360)
        } else if workload == Viewports {
            UVec2::splat(64)
        } else {
            UVec2::new(256, 144)
        });
        Self { args, workload, n, changing, frames, size }
    }

    pub fn wrong_usage(&self) -> Option<String> {
        if self.changing > self.n {
            return Some(format!("{} cannot change when there are only {}", self.changing, self.n));
        }
        let needs_actors = matches!(
            self.workload,
            Workload::Ticking
                | Workload::Hierarchy
                | Workload::Particles
                | Workload::Decals
                | Workload::Points
                | Workload::Room
                | Workload::Unique
                | Workload::Hiding
                | Workload::Body
                | Workload::Components
                | Workload::Trigger
                | Workload::Timers
                | Workload::Prerequisites
                | Workload::Chain
                | Workload::Crowd
                | Workload::Maze
                | Workload::Siege
                | Workload::Server
        );
        (needs_actors && self.args.api == ApiKind::Packets)
            .then(|| format!("{} needs --api actors", name_of(self.workload)))
    }
}
