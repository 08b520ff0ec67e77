//! The command line. Every tuning flag defaults to what stock Bevy does.

use std::{path::PathBuf, str::FromStr};

pub const USAGE: &str = "\
usage: peer-bevy startup|add|idle|move|churn|skinned|lights [options]
  --n N              cubes, characters or lights (default 100000, 500, 10000)
  --frames F         timed frames (default 100); for add, repetitions (default 5)
  --warmup F         untimed frames once the pipelines are ready (default 10)
  --size WxH         target size (default 256x144; lights 640x360)
  --camera all|away  everything in view, or everything culled (default all)
  --moving M         move: cubes that move (default all)
  --churn M          churn: cubes replaced per frame (default 5000)
  --model FILE       skinned: a character in centimetres with a clip named Run (default: the demo's)
  --screenshot FILE  write one untimed frame as PNG
  --backend auto|vulkan|metal|dx12|gl|noop   (gl: build with --features gl)
tuning:
  --draw cpu|direct|indirect|gpu-cull   (default indirect)
  --clustering gpu|cpu|none             (default gpu)
  --z-slices K       depth slices among the 4096 light clusters (default 24)
  --threads T        compute pool threads (default: Bevy's choice)
  --preset-bounds    cubes spawn with their Aabb; characters keep bind-pose bounds
  --no-static-opt    turn off static transform tree tracking";

/// Declares an enum whose variants are chosen by name on the command line.
macro_rules! choice {
    ($name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant),+ }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl FromStr for $name {
            type Err = ();
            fn from_str(text: &str) -> Result<Self, ()> {
                match text { $($text => Ok(Self::$variant),)+ _ => Err(()) }
            }
        }
    };
}

choice!(Workload {
    Startup = "startup",
    Add = "add",
    Idle = "idle",
    Move = "move",
    Churn = "churn",
    Skinned = "skinned",
    Lights = "lights",
});
choice!(View { All = "all", Away = "away" });
choice!(Backend { Auto = "auto", Vulkan = "vulkan", Metal = "metal", Dx12 = "dx12", Gl = "gl", Noop = "noop" });
choice!(Clustering { Gpu = "gpu", Cpu = "cpu", None = "none" });
choice!(Draw {
    /// Instance data built on the CPU, direct draws.
    Cpu = "cpu",
    /// Instance data built by a compute pass, direct draws.
    Direct = "direct",
    /// Compute pass and indirect draws, after CPU culling.
    Indirect = "indirect",
    /// As `Indirect`, but cubes skip CPU culling.
    GpuCull = "gpu-cull",
});

pub struct Options {
    pub workload: Workload,
    pub n: usize,
    pub frames: usize,
    pub warmup: usize,
    pub size: (u32, u32),
    pub view: View,
    /// Cubes that change each frame in `move` and `churn`; otherwise 0.
    pub changing: usize,
    pub model: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    pub backend: Backend,
    pub draw: Draw,
    pub clustering: Clustering,
    pub z_slices: u32,
    pub threads: Option<usize>,
    pub preset_bounds: bool,
    pub static_opt: bool,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let workload = value("workload", args.next())?;
        let mut o = Self {
            workload,
            n: match workload {
                Workload::Startup => 1,
                Workload::Skinned => 500,
                Workload::Lights => 10_000,
                _ => 100_000,
            },
            frames: match workload {
                Workload::Startup => 1,
                Workload::Add => 5,
                _ => 100,
            },
            warmup: 10,
            size: if workload == Workload::Lights { (640, 360) } else { (256, 144) },
            view: View::All,
            changing: 0,
            model: None,
            screenshot: None,
            backend: Backend::Auto,
            draw: Draw::Indirect,
            clustering: Clustering::Gpu,
            z_slices: 24,
            threads: None,
            preset_bounds: false,
            static_opt: true,
        };
        let (mut moving, mut churn) = (None, 5000);
        while let Some(flag) = args.next() {
            match flag.as_str() {
                "--n" => o.n = value(&flag, args.next())?,
                "--frames" => o.frames = value(&flag, args.next())?,
                "--warmup" => o.warmup = value(&flag, args.next())?,
                "--size" => {
                    let text: String = value(&flag, args.next())?;
                    let mut parts = text.splitn(2, 'x').map(String::from);
                    o.size = (value(&flag, parts.next())?, value(&flag, parts.next())?);
                }
                "--camera" => o.view = value(&flag, args.next())?,
                "--moving" => moving = Some(value(&flag, args.next())?),
                "--churn" => churn = value(&flag, args.next())?,
                "--model" => o.model = Some(value(&flag, args.next())?),
                "--screenshot" => o.screenshot = Some(value(&flag, args.next())?),
                "--backend" => o.backend = value(&flag, args.next())?,
                "--draw" => o.draw = value(&flag, args.next())?,
                "--clustering" => o.clustering = value(&flag, args.next())?,
                "--z-slices" => o.z_slices = value(&flag, args.next())?,
                "--threads" => o.threads = Some(value(&flag, args.next())?),
                "--preset-bounds" => o.preset_bounds = true,
                "--no-static-opt" => o.static_opt = false,
                _ => return Err(format!("unknown option {flag}")),
            }
        }
        o.changing = match workload {
            Workload::Move => moving.unwrap_or(o.n),
            Workload::Churn => churn,
            _ => 0,
        };

        let changes = matches!(workload, Workload::Move | Workload::Churn);
        let problem = if o.n == 0 || o.frames == 0 || o.size.0 == 0 || o.size.1 == 0 {
            "--n, --frames and --size must be positive"
        } else if changes && !(1..=o.n).contains(&o.changing) {
            "--moving and --churn must be between 1 and --n"
        } else if o.backend == Backend::Gl && !cfg!(feature = "gl") {
            "--backend gl needs a build with --features gl"
        } else if workload == Workload::Lights && o.clustering == Clustering::None {
            "--clustering none would switch the point lights off"
        } else if o.z_slices < if o.clustering == Clustering::Gpu { 2 } else { 1 } {
            // With one slice, Bevy 0.19.1's GPU clustering drew no point lights on lavapipe.
            "--z-slices must be at least 1, and at least 2 with GPU clustering"
        } else if o.backend == Backend::Noop && o.screenshot.is_some() {
            "the noop backend draws nothing to take a screenshot of"
        } else {
            return Ok(o);
        };
        Err(problem.into())
    }
}

fn value<T: FromStr>(what: &str, text: Option<String>) -> Result<T, String> {
    let text = text.ok_or_else(|| format!("{what}: value missing"))?;
    text.parse().map_err(|_| format!("{what}: bad value {text:?}"))
}
