//! `play`, `serve` and `token`: the sample game from a command line.

use std::{
    fs::File,
    io::{BufWriter, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use proscenium::{
    engine::{Config, Engine, Launch, Project},
    gameplay::GameEvent,
    glam::UVec2,
    input::Event,
    net::{self, NetMode, ReplayError},
    render::Renderer,
    world::{Object, World},
};
use serde_json::json;

use crate::{args, game, interrupt, output, parse};

const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(Clone, clap::Args)]
pub struct GameArgs {
    /// Where a server listens; port 0 picks one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7777")]
    bind: SocketAddr,
    /// Exits after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Runs a console command at the start of a frame; may repeat
    #[arg(long, value_name = "FRAME:COMMAND", value_parser = timed_command)]
    exec: Vec<(u64, String)>,
    /// Writes a line of JSON for each hook
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Loses this share of packets, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = |text: &str| parse::number_in(text, 0.0, 100.0))]
    net_loss: f32,
    /// Adds this much to a round trip
    #[arg(long, value_name = "MS", default_value = "0", value_parser = |text: &str| parse::number_in(text, 0.0, 60_000.0))]
    net_lag: f32,
    /// A folder whose glTF files are maps too
    #[arg(long, value_name = "FOLDER")]
    maps: Option<PathBuf>,
    /// A project file in place of the game's own
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Takes only clients with a token that was made with this file of 32 secret bytes
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// An address that tokens name, if it is not the one that is bound
    #[arg(long, value_name = "ADDRESS:PORT", requires = "key")]
    public_address: Vec<SocketAddr>,
    /// Makes the game's dice repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Opens no window, and runs at 60 frames a second, as a server does
    #[arg(long)]
    headless: bool,
    /// Records the match that this server runs, for play --replay
    #[arg(long, value_name = "FILE")]
    record_match: Option<PathBuf>,
    /// The local player plays by itself
    #[arg(long)]
    bot: bool,
}

#[derive(Clone, clap::Args)]
pub struct PlayArgs {
    /// A map or a server: Arena, 'Arena?listen', 127.0.0.1:7777 [default: Lobby]
    url: Option<String>,
    /// Joins with the connect token in this file
    #[arg(long, value_name = "FILE")]
    token: Option<PathBuf>,
    /// In pixels [default: 1280x720, which a window multiplies by its screen's scale]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    size: Option<UVec2>,
    /// Writes the last frame to a PNG file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Writes the frames' packets to a capture
    #[arg(long, value_name = "CAPTURE")]
    record: Option<PathBuf>,
    /// Watches a match that --record-match wrote, with a free camera
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "record_match"])]
    replay: Option<PathBuf>,
    /// Covers the screen
    #[arg(long, conflicts_with = "headless")]
    fullscreen: bool,
    /// Whether frames wait for the display
    #[arg(long, default_value = "on", value_parser = parse::choice(&[("on", true), ("off", false)]), action = clap::ArgAction::Set)]
    vsync: bool,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    pub gpu: args::GpuArgs,
}

#[derive(Clone, clap::Args)]
pub struct TokenArgs {
    /// The server that it is for
    server: SocketAddr,
    /// The server's file of 32 secret bytes
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The player's unique id
    #[arg(long, value_name = "N")]
    id: u64,
    /// How long it is good for
    #[arg(long, default_value = "3600")]
    seconds: u32,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn timed_command(text: &str) -> Result<(u64, String), &'static str> {
    let parsed = text
        .split_once(':')
        .and_then(|(frame, command)| Some((frame.trim().parse::<u64>().ok()?.max(1), command.into())));
    parsed.ok_or("expected a frame, a colon and a command, such as 60:quit")
}

fn read(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).with_context(|| file.display().to_string())
}

fn read_key(file: &Path) -> Result<[u8; 32]> {
    read(file)?
        .try_into()
        .map_err(|bytes: Vec<u8>| anyhow!("{}: a key has 32 bytes, and this has {}", file.display(), bytes.len()))
}

pub fn token(args: &TokenArgs) -> Result<()> {
    output::write_whole(&args.output, &net::issue_token(&read_key(&args.key)?, args.id, args.server, args.seconds)?)
}

pub fn serve(url: &str, args: &GameArgs) -> Result<()> {
    let mut launch = args.launch(Some(url))?;
    launch.is_dedicated = true;
    let (project, watch) = args.project(None, false)?;
    let ran = Engine::boot(project, &launch, None).and_then(|mut engine| engine.run());
    watch.take().and(Ok(ran?))
}

pub fn play(args: &PlayArgs) -> Result<()> {
    let mut launch = args.game.launch(args.url.as_deref())?;
    launch.net.token = args.token.as_deref().map(read).transpose()?;
    if !args.game.headless {
        return play_in_window(args.clone(), launch);
    }
    let is_drawn = args.screenshot.is_some() || args.record.is_some();
    let (project, watch) = args.project(is_drawn)?;
    let mut renderer = is_drawn.then(|| Renderer::new(&args.gpu.options())).transpose()?;
    renderer.as_mut().zip(args.record.as_ref()).map(|(renderer, file)| watch.record(renderer, file)).transpose()?;
    let ran = Engine::boot(project, &launch, renderer).and_then(|mut engine| {
        engine.handle(&Event::Resized(args.size.unwrap_or(DEFAULT_SIZE)));
        engine.run()
    });
    watch.take().and(Ok(ran?))
}

#[cfg(feature = "window")]
fn play_in_window(args: PlayArgs, launch: Launch) -> Result<()> {
    let mut window = proscenium::app::WindowOptions::new("Proscenium");
    (window.size, window.is_size_scaled) = (args.size.unwrap_or(DEFAULT_SIZE), args.size.is_none());
    window.renderer = args.gpu.window_options();
    window.renderer.vsync = args.vsync;
    proscenium::app::run(&window, move |mut stage| {
        output::name_software_adapter(stage.renderer.adapter());
        let (project, watch) = args.project(true)?;
        args.record.map(|file| watch.record(&mut stage.renderer, &file)).transpose()?;
        let ran = stage.play(project, &launch);
        watch.take().and(Ok(ran?))
    })?
}

#[cfg(not(feature = "window"))]
fn play_in_window(_: PlayArgs, _: Launch) -> Result<()> {
    Err(anyhow!("{}; try --headless", crate::display::NO_WINDOW))
}

/// What has gone wrong around the game, to be the program's own failure.
#[derive(Clone, Default)]
struct Watch(Arc<Mutex<Option<anyhow::Error>>>);

impl Watch {
    fn note(&self, outcome: Result<()>) -> bool {
        let Err(error) = outcome else { return false };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        true
    }

    /// Ends the game if this fails.
    fn require(&self, world: &mut World, step: impl FnOnce(&mut World) -> Result<(), ReplayError>) {
        if self.note(step(world).map_err(Into::into)) {
            world.request_exit();
        }
    }

    fn take(&self) -> Result<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    /// The engine keeps its renderer to the end, so the file itself must tell of a failure.
    fn record(&self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        let cannot = format!("cannot write {}", path.display());
        let file = WatchedFile(File::create(path).context(cannot.clone())?, cannot.clone(), self.clone());
        renderer.record(file).context(cannot)
    }
}

struct WatchedFile(File, String, Watch);

impl Write for WatchedFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes).inspect_err(|error| _ = self.2.note(Err(anyhow!("{}: {error}", self.1))))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

impl PlayArgs {
    fn project(&self, is_drawn: bool) -> Result<(Project, Watch)> {
        let (project, watch) = self.game.project(self.screenshot.clone(), is_drawn)?;
        let (replay, is_fullscreen, own_watch) = (self.replay.clone(), self.fullscreen, watch.clone());
        let start = move |world: &mut World, event: &GameEvent| {
            if *event == GameEvent::PostEngineInit {
                world.set_fullscreen(is_fullscreen);
                own_watch.require(world, |world| replay.iter().try_for_each(|file| world.play_replay(file)));
            }
        };
        Ok((project.with_subscriber(start), watch))
    }
}

impl GameArgs {
    fn launch(&self, url: Option<&str>) -> Result<Launch> {
        let mut launch = Launch::default();
        (launch.url, launch.logs_hooks, launch.seed) = (url.map(Into::into), self.trace.is_some(), self.seed);
        (launch.net.bind, launch.net.key) = (self.bind, self.key.as_deref().map(read_key).transpose()?);
        launch.net.public_addresses.clone_from(&self.public_address);
        let conditions = &mut launch.net.conditions;
        (conditions.loss, conditions.lag) = (self.net_loss / 100.0, self.net_lag / 1000.0);
        conditions.seed = self.seed.unwrap_or(std::process::id().into());
        Ok(launch)
    }

    fn project(&self, screenshot: Option<PathBuf>, is_drawn: bool) -> Result<(Project, Watch)> {
        let mut config = self.config.as_ref().map_or_else(game::config, |file| Ok(Config::load(file)?))?;
        if let Some(folder) = &self.maps {
            folder.read_dir().with_context(|| folder.display().to_string())?;
            config.maps = Some(folder.clone());
        }
        let create = |file: &PathBuf| File::create(file).with_context(|| format!("cannot write {}", file.display()));
        let trace = self.trace.as_ref().map(create).transpose()?.map(BufWriter::new);
        let mut reporter = Reporter {
            args: self.clone(),
            screenshot,
            trace,
            watch: Watch::default(),
            listening: None,
            has_had_a_map: false,
        };
        interrupt::listen();
        let watch = reporter.watch.clone();
        let project = game::project(config, self.bot, is_drawn)?;
        Ok((project.with_subscriber(move |world, event| reporter.handle(world, event)), watch))
    }
}

struct Reporter {
    args: GameArgs,
    screenshot: Option<PathBuf>,
    trace: Option<BufWriter<File>>,
    watch: Watch,
    listening: Option<SocketAddr>,
    has_had_a_map: bool,
}

impl Reporter {
    fn handle(&mut self, world: &mut World, event: &GameEvent) {
        let name_of = |player: &proscenium::gameplay::ControllerId| {
            player.player_state(world).and_then(|state| state.get(world)).map(|state| state.name.clone())
        };
        let line = |text: &str| output::note(text.replace('\n', " "));
        match event {
            GameEvent::BeginFrame => {
                let due = self.args.exec.iter().filter(|(frame, _)| *frame == world.frame() + 1);
                // An error has been printed.
                due.collect::<Vec<_>>().into_iter().for_each(|(_, command)| _ = world.exec(command));
            }
            GameEvent::EndFrame | GameEvent::PostExit => {
                let has_failed = self.watch.note(write_trace(&mut self.trace, world));
                if has_failed || interrupt::has_come() || self.args.frames == Some(world.frame()) {
                    world.request_exit();
                }
            }
            GameEvent::PreExit => {
                self.watch.require(world, World::stop_recording);
                let watch = self.watch.clone();
                if let Some(file) = self.screenshot.take() {
                    world.request_screenshot(move |image| _ = watch.note(output::write_png(&file, &image)));
                }
            }
            GameEvent::PostLoadMap(map) => {
                if std::mem::replace(&mut self.listening, world.listen_address()) != self.listening {
                    self.listening
                        .map(|address| self.watch.note(output::result(format_args!("Listening on {address}"))));
                }
                if let Some(file) = self.args.record_match.take() {
                    self.watch.require(world, |world| world.start_recording(file));
                }
                self.has_had_a_map = true;
                line(&format!("Entered {map}."));
            }
            GameEvent::PostLogin(player) if world.net_mode() != NetMode::Standalone => {
                line(&format!("{:?} has joined.", name_of(player).unwrap_or_default()))
            }
            GameEvent::Logout(player) if world.net_mode() != NetMode::Standalone => {
                line(&format!("{:?} has left.", name_of(player).unwrap_or_default()))
            }
            // A server that was asked for one map is of no use in another.
            GameEvent::Failure(reason) if !self.has_had_a_map && world.net_mode() == NetMode::DedicatedServer => {
                self.watch.note(Err(anyhow!("{reason}")));
                world.request_exit();
            }
            GameEvent::Failure(text) | GameEvent::Warning(text) => line(&format!("warning: {text}")),
            GameEvent::Message(text) => line(text),
            _ => {}
        }
    }
}

fn write_trace(trace: &mut Option<BufWriter<File>>, world: &mut World) -> Result<()> {
    let Some(trace) = trace else { return Ok(()) };
    let mut lines = world.take_hook_log().into_iter().map(|call| {
        let actor = call.actor.map(|actor| actor.to_string());
        let is_component = matches!(call.object, Some(Object::Component(_)));
        json!({ "frame": call.frame, "hook": call.hook, "actor": actor, "class": call.class, "component": is_component })
    });
    lines.try_for_each(|line| writeln!(trace, "{line}")).and_then(|()| trace.flush()).context("cannot write the trace")
}
