//! The sample game: walk through the lobby's portal, and collect more in the arena than the others do.

mod bots;
mod hero;
mod hud;
mod modes;
mod players;
mod profile;
mod props;
mod sounds;

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    class::Classes,
    engine::{Config, Project},
    gameplay::WorldSettings,
    level::MapSource,
};

use crate::{demo, demo::robot};

pub fn config() -> Result<Config> {
    Ok(Config::parse("project.toml", include_str!("../../../../assets/game/project.toml"))?)
}

/// With `has_autopilot`, local players play by themselves. A game that is not drawn needs no sky.
pub fn project(config: Config, has_autopilot: bool, is_drawn: bool) -> Result<Project> {
    let robot = Arc::new(robot::character()?);
    let (sky, sounds) = (is_drawn.then(demo::sky).transpose()?, sounds::Sounds::new()?);
    let (moves, gem) = (hero::montages(&robot)?, props::gem()?);
    let register = move |classes: &mut Classes| {
        let sky = sky.clone();
        classes
            .variant("EveningSettings", "WorldSettings")
            .defaults(|own: &mut WorldSettings| (own.environment, own.bloom) = (sky, 0.06));
        hero::register(classes, &robot, &moves, &sounds);
        players::register(classes, has_autopilot);
        bots::register(classes);
        modes::register(classes);
        props::register(classes, &gem, &sounds);
        hud::register(classes);
    };
    Ok(Project::new(config)
        .with_module(("Sample", register))
        .with_map("Lobby", MapSource::Bytes(include_bytes!("../../../../assets/game/Lobby.glb")))
        .with_map("Arena", MapSource::Bytes(include_bytes!("../../../../assets/game/Arena.glb")))
        .with_map("Wing", MapSource::Bytes(include_bytes!("../../../../assets/game/Wing.glb"))))
}
