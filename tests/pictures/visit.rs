//! Plays the project that `museum.rs` writes. The test of stored files runs this too.

use std::{cell::Cell, error::Error, path::Path, rc::Rc};

use proscenium::{
    class::Classes,
    command::Image,
    engine::{Config, Engine, GameEngine, Launch, Project},
    gameplay::{GameInstance, LocalPlayer, ViewportClient},
    input::Event,
    level::LevelState,
    render::Renderer,
    world::Actor,
};

#[derive(Clone, Default)]
pub struct Exhibit {
    pub caption: String,
    pub year: u16,
}

impl Actor for Exhibit {}

#[derive(Default)]
struct Plain;

impl GameEngine for Plain {}
impl GameInstance for Plain {}
impl ViewportClient for Plain {}
impl LocalPlayer for Plain {}

fn register(classes: &mut Classes) {
    let exhibit =
        classes.actor::<Exhibit>("Exhibit", "Actor").property("caption", |own: &mut Exhibit| &mut own.caption);
    exhibit.property("year", |own: &mut Exhibit| &mut own.year);
    classes.engine::<Plain>("MuseumEngine");
    classes.game_instance::<Plain>("MuseumInstance");
    classes.viewport_client::<Plain>("MuseumViewport");
    classes.local_player::<Plain>("Visitor");
    classes.variant("MuseumSettings", "WorldSettings");
    classes.variant("Closed", "BaseMode");
    classes.variant("Tour", "BaseMode");
}

/// Plays until the streamed level is shown and all has come to rest, then takes the player's picture.
pub fn visit(folder: &Path) -> Result<(Engine, Image), Box<dyn Error>> {
    let project = Project::new(Config::load(folder.join("project.toml"))?).with_module(("Museum", register));
    let mut engine = Engine::boot(project, &Launch::default(), Some(Renderer::new(&Default::default())?))?;
    engine.handle(&Event::Resized([240, 135].into()));
    // The moving part is at the same place only if loading takes no game time.
    engine.world_mut().stream_level("Cellar", LevelState::Visible)?;
    while engine.world().level_state("Cellar").ok_or("there is no cellar")? != LevelState::Visible {
        engine.tick(0.0)?;
    }
    (0..10).try_for_each(|_| engine.tick(0.025).map(drop))?;
    let picture = Rc::new(Cell::new(None));
    let taken = picture.clone();
    engine.world_mut().request_screenshot(move |image| taken.set(Some(image)));
    for _ in 0..1000 {
        engine.tick(0.0)?;
        if let Some(picture) = picture.take() {
            return Ok((engine, picture));
        }
    }
    Err("the screenshot never came".into())
}
