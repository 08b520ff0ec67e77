//! The engine's loop in a window.

use super::{AppError, Stage, WindowOptions, run, stage::ToWindow};
use crate::{
    engine::{Engine, EngineError, Launch, Project},
    input::Event,
};

/// Opens a window and runs a game in it until it exits. The project is made on the game's own thread.
pub fn play<E>(
    window: &WindowOptions,
    launch: Launch,
    project: impl FnOnce() -> Result<Project, E> + Send + 'static,
) -> Result<(), E>
where
    E: From<AppError> + From<EngineError> + Send + 'static,
{
    run(window, move |stage| Ok(stage.play(project()?, &launch)?))?
}

impl Stage {
    /// Boots a project and runs it until it exits, with gamepads and sound if those features are on.
    pub fn play(self, project: Project, launch: &Launch) -> Result<(), EngineError> {
        let Self { renderer, mut input } = self;
        let mut engine = Engine::boot(project, launch, Some(renderer))?;
        #[cfg(feature = "gamepad")]
        let mut gamepads = super::gamepads::Gamepads::open();
        #[cfg(feature = "sound")]
        let mut speakers = super::speakers::open_default()
            .map_err(|why| engine.world_mut().print_warning(format_args!("there is no sound: {why}")))
            .ok();
        let (mut is_captured, mut is_fullscreen) = (false, false);
        while let Some(seconds) = engine.renderer().and_then(|renderer| input.next_frame(renderer.stats())) {
            engine.handle(&Event::Resized(input.size));
            input.events.iter().for_each(|event| engine.handle(event));
            #[cfg(feature = "gamepad")]
            gamepads.iter_mut().for_each(|gamepads| gamepads.poll(|event| engine.handle(&event)));
            if !engine.tick(seconds)? {
                break;
            }
            input.serve_text(engine.take_text_requests());
            #[cfg(feature = "sound")]
            speakers.iter_mut().for_each(|speakers| speakers.play(engine.audio()));
            if std::mem::replace(&mut is_captured, engine.captures_cursor()) != is_captured {
                (input.tell_window)(ToWindow::CaptureCursor(is_captured));
            }
            if std::mem::replace(&mut is_fullscreen, engine.world().is_fullscreen()) != is_fullscreen {
                (input.tell_window)(ToWindow::Fullscreen(is_fullscreen));
            }
        }
        engine.exit()
    }
}
