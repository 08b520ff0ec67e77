use super::{context::EngineId, load};
use crate::{
    gameplay::{ThisObject, Travel, Url},
    world::World,
};

object_role!(GameEngine, EngineId, BaseEngine, EngineHooks, engine);
hooks! {
    /// The engine's own hooks. Few games need them.
    GameEngine: Sized, ThisObject, EngineId, BaseEngine, EngineHooks;
    /// It has been created. Its subsystems and the game instance come next.
    pub(super) fn init();
    /// Browses to the launch's URL, or to the default map.
    pub(super) fn start(url: &str) = start;
    /// Joins a server, or loads a map. The error is the reason of a failure event.
    pub(super) fn browse(url: &Url) -> Result<(), String> = browse;
    /// A frame begins.
    pub(super) fn tick(seconds: f32);
    /// All but the modules has been shut down.
    pub(super) fn shutdown();
}

fn start(world: &mut World, _: EngineId, url: &str) {
    load::open(world, url, Travel::Absolute);
}

fn browse(world: &mut World, _: EngineId, url: &Url) -> Result<(), String> {
    load::browse(world, url)
}
