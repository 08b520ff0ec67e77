//! What the framework announces.

use super::{ControllerId, Url};

/// Something that the engine or the framework did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GameEvent {
    /// The engine, game instance, viewport client and first local player exist.
    PostEngineInit,
    /// A frame is about to start.
    BeginFrame,
    /// It has been sent to the renderer.
    EndFrame,
    /// The engine is about to exit. The world is still whole.
    PreExit,
    /// It has exited. Nothing comes after this.
    PostExit,
    /// This is about to be loaded, and the old world is still whole.
    PreLoadMap(Url),
    /// A map of this name has been loaded.
    PostLoadMap(String),
    /// A new world has its map and its subsystems.
    WorldInit,
    /// It is about to begin play.
    WorldBeginPlay,
    /// Its actors have ended.
    WorldCleanup,
    /// This sublevel is in play.
    LevelShown(String),
    /// It no longer is.
    LevelHidden(String),
    /// A player has joined.
    PostLogin(ControllerId),
    /// One is leaving.
    Logout(ControllerId),
    /// A URL, a map or a connection has failed, for this reason.
    Failure(String),
    /// Something was worked around.
    Warning(String),
    /// A line for the console.
    Message(String),
}

impl GameEvent {
    /// As the log of hooks has it. Those of each frame, and texts, are not logged.
    pub(super) fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::PostEngineInit => "post_engine_init",
            Self::PreExit => "pre_exit",
            Self::PreLoadMap(_) => "pre_load_map",
            Self::PostLoadMap(_) => "post_load_map",
            Self::WorldInit => "world_init",
            Self::WorldBeginPlay => "world_begin_play",
            Self::WorldCleanup => "world_cleanup",
            Self::LevelShown(_) => "level_shown",
            Self::LevelHidden(_) => "level_hidden",
            Self::PostLogin(_) => "post_login_event",
            Self::Logout(_) => "logout_event",
            Self::Failure(_) => "failure",
            Self::BeginFrame | Self::EndFrame | Self::PostExit | Self::Warning(_) | Self::Message(_) => return None,
        })
    }
}
