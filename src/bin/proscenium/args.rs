//! The flags that several commands share.

use std::path::PathBuf;

use clap::ValueEnum;
use proscenium::{
    asset::AlphaMode,
    command::{Background, DebugView, Lighting, ToneMapping},
    embed::Side,
    glam::{DVec3, UVec2, Vec3},
    render::{Backend, Culling, RendererOptions, Threading},
};

use crate::inspection_args::Inspection;
use crate::parse::{background, choice, named_file, named_numbers, number_in, one_or_two, orbit, size, triple};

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
    /// A standard view of the model
    #[arg(long, value_parser = choice(Side::ALL), conflicts_with_all = ["orbit", "camera"])]
    pub side: Option<Side>,
    /// The point looked at [default: the model's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "45", value_parser = |text: &str| number_in(text, 0.001, 179.0))]
    pub fov: f32,
    /// Looks through one of the file's cameras, or into the demo's `teahouse`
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
    /// The moment of the clip or of the demo, and the shaders' time
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number_in(text, 0.0, 86_400.0))]
    pub time: Option<f32>,
    /// The file's scene to show [default: its own choice]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub scene: Option<String>,
    /// One of the file's sets of materials
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// The share of light that is spread into a glow [default: 0; for the demo, 0.16]
    #[arg(long, value_name = "X", value_parser = |text: &str| number_in(text, 0.0, 1.0))]
    pub bloom: Option<f32>,
    /// [default: default; in a window on a software adapter, fast]
    #[arg(long)]
    pub quality: Option<Quality>,
    /// Rasterised; with bounced light in real time; or path-traced [default: direct; at the best quality, traced]
    #[arg(long, value_parser = choice(LIGHTINGS))]
    pub lighting: Option<Lighting>,
    /// Paths a pixel, when it is traced
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=65_536))]
    pub samples: u32,
    /// Whether a traced picture's noise is filtered out
    #[arg(long, default_value = "on", action = clap::ArgAction::Set, value_parser = choice(&[("on", true), ("off", false)]))]
    pub denoise: bool,
    /// How edges are smoothed [default: msaa, or none at --quality fast]
    #[arg(long, value_name = "KIND", value_parser = choice(ANTIALIASINGS))]
    pub antialiasing: Option<Antialiasing>,
    /// Shows something else than the lit picture
    #[arg(long, value_name = "VIEW", value_parser = choice(DEBUG_VIEWS))]
    pub debug: Option<Debug>,
    /// The world's up, for the camera and the sky [default: z for STL, PLY, LAS and URDF, else as the file says, or y]
    #[arg(long, value_name = "AXIS", value_parser = choice(&[("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)]))]
    pub up: Option<Vec3>,
    #[command(flatten)]
    pub folders: FolderArgs,
    #[command(flatten)]
    pub effects: EffectArgs,
    #[command(flatten)]
    pub inspection: Inspection,
}

/// Where a model's other files are.
#[derive(Clone, Default, clap::Args)]
pub struct FolderArgs {
    /// The folder whose files the model may read [default: the one above the model's, and a robot's packages]
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
    /// The folder that a robot's package://NAME stands for. It may repeat [default: looked for above the robot]
    #[arg(long, value_name = "NAME=FOLDER", value_parser = named_file)]
    pub package: Vec<(String, PathBuf)>,
}

const ALPHA_MODES: &[(&str, AlphaMode)] = &[
    ("opaque", AlphaMode::Opaque),
    ("mask", AlphaMode::Mask(0.5)),
    ("blend", AlphaMode::Blend),
    ("add", AlphaMode::Add),
    ("multiply", AlphaMode::Multiply),
];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Shaders and effects")]
pub struct EffectArgs {
    /// A shader for every material of the model
    #[arg(long, value_name = "FILE.wgsl")]
    pub material: Option<PathBuf>,
    /// How those materials use their alpha [default: as the file says]
    #[arg(long, value_name = "MODE", value_parser = choice(ALPHA_MODES), requires = "material")]
    pub alpha_mode: Option<AlphaMode>,
    /// A post effect. It may repeat, and they apply in order
    #[arg(long, value_name = "FILE.wgsl")]
    pub effect: Vec<PathBuf>,
    /// Sets a parameter in each of those shaders that has it
    #[arg(long, value_name = "NAME=X[,Y,Z,W]", value_parser = named_numbers)]
    pub param: Vec<(String, Vec<f64>)>,
    /// The same for a texture. Its values are read as they are stored, with no sRGB decoding
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub texture: Vec<(String, PathBuf)>,
    /// Lights the scene with a physical sky and a sun, in degrees up from the horizon and around from +Z
    #[arg(long, value_name = "ELEVATION[,AZIMUTH]", value_parser = |text: &str| one_or_two(text, -360.0), allow_hyphen_values = true, conflicts_with = "env")]
    pub sky: Option<(f32, Option<f32>)>,
    /// Fog that takes this much light a metre, and thins by e over this many metres up [default: it is even, and hides the sky]
    #[arg(long, value_name = "DENSITY[,THICKNESS]", value_parser = |text: &str| one_or_two(text, 0.0))]
    pub fog: Option<(f32, Option<f32>)>,
    /// Depth of field, in metres [default aperture: a 30th of the distance]
    #[arg(long, value_name = "DISTANCE[,APERTURE]", value_parser = |text: &str| one_or_two(text, 1e-6))]
    pub focus: Option<(f32, Option<f32>)>,
    /// Meters the picture, and exposes it for middle grey
    #[arg(long)]
    pub auto_exposure: bool,
    /// Grades the picture's colours
    #[arg(long, value_name = "FILE.cube")]
    pub lut: Option<PathBuf>,
}

impl LookArgs {
    /// For files that are opened later, in which the names and places on the command line mean nothing.
    #[cfg(feature = "window")]
    pub fn for_other_files(&self) -> Self {
        let (orbit, target, camera, animation, time, scene, variant) = Default::default();
        Self {
            orbit,
            target,
            camera,
            animation,
            time,
            scene,
            variant,
            inspection: self.inspection.for_other_files(),
            ..self.clone()
        }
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

    /// The same, with pipelines kept in the user's cache folder.
    #[cfg(feature = "window")]
    pub fn window_options(&self) -> RendererOptions {
        let mut options = self.options();
        options.pipeline_cache = dirs::cache_dir().map(|folder| folder.join("proscenium"));
        options
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Quality {
    /// No anti-aliasing or ambient occlusion, and coarse shadows
    Fast,
    /// Four samples a pixel, and ambient occlusion
    #[default]
    Default,
    /// For stills: path-traced, or else supersampled with finer shadows
    Best,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Debug {
    View(DebugView),
    Skeleton,
    Frustum,
}

pub const DEBUG_VIEWS: &[(&str, Debug)] = &[
    ("base-color", Debug::View(DebugView::BaseColor)),
    ("normals", Debug::View(DebugView::Normals)),
    ("roughness", Debug::View(DebugView::Roughness)),
    ("metalness", Debug::View(DebugView::Metalness)),
    ("uvs", Debug::View(DebugView::Uvs)),
    ("wireframe", Debug::View(DebugView::Wireframe)),
    ("bounds", Debug::View(DebugView::Bounds)),
    ("skeleton", Debug::Skeleton),
    ("lod", Debug::View(DebugView::Lod)),
    ("clusters", Debug::View(DebugView::LightClusters)),
    ("cascades", Debug::View(DebugView::ShadowCascades)),
    ("frustum", Debug::Frustum),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Antialiasing {
    None,
    Msaa,
    Temporal,
}

pub const ANTIALIASINGS: &[(&str, Antialiasing)] =
    &[("none", Antialiasing::None), ("msaa", Antialiasing::Msaa), ("temporal", Antialiasing::Temporal)];

pub const LIGHTINGS: &[(&str, Lighting)] =
    &[("direct", Lighting::Direct), ("bounced", Lighting::Bounced), ("traced", Lighting::Traced)];

pub const TONE_MAPPINGS: &[(&str, ToneMapping)] = &[
    ("neutral", ToneMapping::Neutral),
    ("aces", ToneMapping::Aces),
    ("agx", ToneMapping::Agx),
    ("none", ToneMapping::None),
];
