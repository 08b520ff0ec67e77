//! The sample game. One of the lobby's portals leads to a race for gems in the arena, and one to a co-op shooter.

mod arena;
mod bots;
mod colors;
mod drawing;
mod effects;
mod hero;
mod hud;
mod lobby;
mod menu;
mod outpost;
mod players;
mod profile;
mod props;
mod replay_bar;
mod rounds;
mod sounds;

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    class::Classes,
    engine::{Config, Project},
    gameplay::{GameEvent, WorldSettings},
    level::MapSource,
    world::World,
};

use crate::demo::{self, robot};

pub fn config() -> Result<Config> {
    Ok(Config::parse("project.toml", include_str!("../../../../assets/game/project.toml"))?)
}

/// With `has_autopilot`, local players play by themselves. A game that is not drawn needs no sky.
pub fn project(config: Config, has_autopilot: bool, is_drawn: bool) -> Result<Project> {
    let robot = Arc::new(robot::character()?);
    let (sky, sounds) = (is_drawn.then(demo::sky).transpose()?, sounds::Sounds::new()?);
    let (moves, gem) = (hero::montages(&robot)?, props::gem()?);
    let art = outpost::Art::new(&sounds)?;
    let register = move |classes: &mut Classes| {
        let sky = sky.clone();
        classes
            .variant("EveningSettings", "WorldSettings")
            .defaults(|own: &mut WorldSettings| (own.environment, own.bloom) = (sky, 0.06));
        hero::register(classes, &robot, &moves, &sounds);
        players::register(classes, has_autopilot);
        bots::register(classes);
        lobby::register(classes);
        rounds::register(classes, &sounds);
        arena::register(classes);
        outpost::register(classes, &art);
        props::register(classes, &gem, &sounds);
        hud::register(classes);
    };
    Ok(Project::new(config)
        .with_module(("Sample", register))
        .with_subscriber(give_replay_a_hud)
        .with_map("Outpost", MapSource::Bytes(include_bytes!("../../../../assets/game/Outpost.glb")))
        .with_map("Lobby", MapSource::Bytes(include_bytes!("../../../../assets/game/Lobby.glb")))
        .with_map("Arena", MapSource::Bytes(include_bytes!("../../../../assets/game/Arena.glb")))
        .with_map("Wing", MapSource::Bytes(include_bytes!("../../../../assets/game/Wing.glb"))))
}

/// A replay has no mode to do that.
fn give_replay_a_hud(world: &mut World, event: &GameEvent) {
    if let (GameEvent::PostLoadMap(_), Some(_), Some(viewer)) = (event, world.replay(), world.local_controller(0)) {
        viewer.client_set_hud(world, Some("SampleHud"));
    }
}
