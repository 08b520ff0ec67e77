use std::time::{Duration, Instant};

use glam::UVec2;

use super::{
    EngineError, Launch, LoadingPhase, Project,
    context::{EngineId, context},
    load,
    modules::Modules,
    replays,
    screen::Screen,
    sessions, travel,
};
use crate::{
    class::{ClassError, Classes},
    gameplay::{AudioFrame, GameEvent, InstanceId, LocalPlayerId, Objects, Scope, ViewportId, register_framework},
    input::{Event, TextRequests},
    level::{Levels, MapLibrary},
    net::Net,
    render::Renderer,
    world::{EndPlayReason, World},
};

/// The pace of [`Engine::run`].
const FRAME: Duration = Duration::from_nanos(16_666_667);

/// A longer frame, in seconds, is a stall, and the game does not try to catch up on it.
const LONGEST_FRAME: f32 = 0.5;

/// A running game. Dropping it exits.
pub struct Engine {
    world: World,
    screen: Screen,
    audio: AudioFrame,
    has_exited: bool,
}

impl Engine {
    /// Loads the modules, makes the engine's objects, and browses to the first URL. With no renderer, nothing is drawn.
    pub fn boot(project: Project, launch: &Launch, mut renderer: Option<Renderer>) -> Result<Self, EngineError> {
        let mut world =
            renderer.as_mut().map_or_else(World::without_scene, |renderer| World::new(renderer.writer())).loading();
        world.log_hooks(launch.logs_hooks);
        let mut engine = Self { world, screen: Screen::new(renderer), audio: AudioFrame::default(), has_exited: false };
        pre_init(&mut engine.world, project, launch)?;
        init(&mut engine.world, launch)?;
        engine.check().map(|()| engine)
    }

    /// The current world. One value holds each map in turn.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, to change between frames.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What it draws with.
    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        self.screen.renderer.as_mut()
    }

    /// Takes input, or the screen's new size, for the next frame. The screen has no size until it is told one.
    pub fn handle(&mut self, event: &Event) {
        self.screen.handle(&mut self.world, event);
    }

    /// The screen's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.screen.size
    }

    /// Whether the window is to hide the cursor and hold it now, by the world's [cursor mode](World::cursor_mode).
    pub fn captures_cursor(&self) -> bool {
        self.screen.captures_cursor
    }

    /// What the console's and the HUD's text fields have asked of the window since the last call.
    pub fn take_text_requests(&mut self) -> TextRequests {
        self.screen.interface.take_text_requests()
    }

    /// What is to be heard, as of the last frame.
    pub fn audio(&self) -> &AudioFrame {
        &self.audio
    }

    /// Runs one frame: travel, the network's messages, the world's tick, the network's updates, and the picture. Returns
    /// whether the game goes on.
    pub fn tick(&mut self, seconds: f32) -> Result<bool, EngineError> {
        if self.has_exited {
            return Ok(false);
        }
        let (world, seconds) =
            (&mut self.world, if seconds.is_finite() { seconds.clamp(0.0, LONGEST_FRAME) } else { 0.0 });
        world.broadcast(GameEvent::BeginFrame);
        context(world).engine.tick(world, seconds);
        travel::update(world);
        world.log_call(None, "Engine", "net_receive");
        let game_seconds = replays::update(world, seconds);
        sessions::receive(world, game_seconds);
        world.update_navigation(game_seconds);
        world.tick(game_seconds);
        world.log_call(None, "Engine", "net_send");
        sessions::send(world, seconds);
        world.take_audio(&mut self.audio);
        world.log_call(None, "Engine", "send_render_updates");
        self.screen.draw(world, seconds)?;
        world.take_warnings().into_iter().for_each(|warning| world.print_warning(warning));
        world.resource_mut::<Objects>().free_retired();
        world.broadcast(GameEvent::EndFrame);
        self.check().map(|()| !self.world.game().is_exit_requested)
    }

    /// Ticks at 60 frames a second until the game asks to exit, and exits.
    pub fn run(&mut self) -> Result<(), EngineError> {
        let (mut last, mut due) = (Instant::now() - FRAME, Instant::now());
        let outcome = loop {
            let now = Instant::now();
            match self.tick((now - std::mem::replace(&mut last, now)).as_secs_f32()) {
                Ok(true) => due = (due + FRAME).max(now),
                ended => break ended.map(drop),
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        };
        outcome.and(self.exit())
    }

    /// Ends play, then the local players, the game instance, the engine and the modules, and waits for the renderer.
    pub fn exit(&mut self) -> Result<(), EngineError> {
        if std::mem::replace(&mut self.has_exited, true) {
            return Ok(());
        }
        let world = &mut self.world;
        world.log_call(None, "Engine", "exit");
        world.broadcast(GameEvent::PreExit);
        let drawn = if world.game().screenshots.is_empty() { Ok(()) } else { self.screen.draw(world, 0.0) };
        world.end_recording();
        load::leave_network(world, "the server has shut down");
        load::end_world(world, EndPlayReason::Quit, &Default::default());
        world.local_players().into_iter().rev().for_each(|player| world.remove_local_player(player));
        world.close_scope(Scope::GameInstance);
        world.game().instance.shutdown(world);
        world.close_scope(Scope::Engine);
        context(world).engine.shutdown(world);
        Modules::shut_down(world);
        world.broadcast(GameEvent::PostExit);
        drawn.and(self.screen.finish(world))
    }

    fn check(&mut self) -> Result<(), EngineError> {
        context(&mut self.world).fatal.clone().map_or(Ok(()), |reason| Err(EngineError::NoWorld(reason)))
    }
}

fn pre_init(
    world: &mut World,
    Project { config, modules, maps, subscribers }: Project,
    launch: &Launch,
) -> Result<(), EngineError> {
    world.log_call(None, "Engine", "pre_init");
    subscribers.into_iter().for_each(|subscriber| _ = world.subscribe(subscriber));
    *world.resource_mut() = MapLibrary { folder: config.maps.clone(), listed: maps, limits: config.import_limits };
    let levels = world.resource_mut::<Levels>();
    (levels.budget, levels.on_event) = (config.streaming_budget, sessions::on_level_event);
    let net = world.resource_mut::<Net>();
    (net.options, net.tuning, net.is_dedicated) = (launch.net.clone(), config.net, launch.is_dedicated);
    let game = world.game();
    (game.bindings, game.local_player_class) = (config.input.clone(), config.classes.local_player.clone());
    launch.seed.into_iter().for_each(|seed| game.dice.seed(seed));
    world.set_console_enabled(config.console);
    context(world).config = config;
    world.late_step = Some(|world, seconds| {
        world.update_cameras(seconds);
        world.update_streaming();
    });

    let core = |classes: &mut Classes| {
        classes.engine::<()>("Engine");
        classes.game_instance::<()>("GameInstance");
        classes.viewport_client::<()>("ViewportClient");
        classes.local_player::<()>("LocalPlayer");
    };
    world.resource_mut::<Modules>().waiting = modules;
    Modules::load(world, Box::new(("Core", core)))?;
    Modules::load_through(world, LoadingPhase::PreEarlyLoadingScreen)?;
    Modules::load(world, Box::new(("Framework", register_framework)))?;
    Modules::load_through(world, LoadingPhase::PostDefault)
}

fn init(world: &mut World, launch: &Launch) -> Result<(), EngineError> {
    let config = context(world).config.clone();
    let (names, wrong) = (&config.classes, |key| {
        let file = config.file.clone();
        move |error: ClassError| EngineError::Class { file, key, error }
    });
    let engine = EngineId::create(world, &names.engine).map_err(wrong("engine"))?;
    context(world).engine = engine;
    engine.init(world);
    world.open_scope(Scope::Engine);
    let instance = InstanceId::create(world, &names.game_instance).map_err(wrong("game_instance"))?;
    world.game().instance = instance;
    instance.init(world);
    world.open_scope(Scope::GameInstance);
    if !launch.is_dedicated {
        let viewport = ViewportId::create(world, &names.viewport_client).map_err(wrong("viewport_client"))?;
        world.game().viewport = viewport;
        viewport.init(world);
        // Made only to try its name.
        let trial = LocalPlayerId::create(world, &names.local_player).map_err(wrong("local_player"))?;
        Objects::retire(world, trial.0);
        world.add_local_player().map_err(EngineError::NoWorld)?;
    }
    world.broadcast(GameEvent::PostEngineInit);
    Modules::load_through(world, LoadingPhase::PostEngineInit)?;
    world.class_of_kind(&names.world_settings, "WorldSettings").map_err(wrong("world_settings"))?;
    world.class_of_kind(&names.default_mode, "BaseMode").map_err(wrong("default_mode"))?;
    engine.start(world, launch.url.as_deref().unwrap_or_default());
    Ok(())
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A panic in a hook has left the world in no state for more.
        if !std::thread::panicking() {
            _ = self.exit();
        }
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("map", &self.world.map_name())
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
