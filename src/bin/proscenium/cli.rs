//! The command line: its commands, each with its flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::{
    args::{FolderArgs, GpuArgs, WindowArgs},
    bench::plan::BenchArgs,
    capture::ReplayArgs,
    play::{GameArgs, PlayArgs, TokenArgs},
    render::RenderArgs,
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
    /// Opens models in a window: glTF, STL, OBJ, PLY, COLLADA, URDF or LAS
    #[command(after_help = CONTROLS)]
    View {
        /// Shown together, and an .hdr as their light; with none, the demo
        files: Vec<PathBuf>,
        #[command(flatten)]
        window: WindowArgs,
    },
    /// Renders a model, or the demo, to a PNG file
    Render(RenderArgs),
    /// Reports what is in a model, without a GPU
    Inspect {
        /// A glTF, STL, OBJ, PLY, COLLADA, URDF or LAS file
        file: PathBuf,
        /// Prints one JSON object
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        folders: FolderArgs,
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
