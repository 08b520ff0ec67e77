//! The server's settings for checking its clients' moves and shots.

use crate::world::{Component, World};

/// The component with which the server judges its clients' moves and shots.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NetworkManager {
    /// A client that ends a move farther than this from the server, in metres, is corrected.
    pub position_tolerance: f32,
    /// The seconds of moves that a client may catch up on at once. A clock that runs fast gains no more than this.
    pub catch_up_seconds: f32,
    /// After this many seconds without a move, the server moves the character on by itself.
    pub idle_seconds: f32,
    /// A shot is judged against its target as that was at most this many seconds ago.
    pub rewind_seconds: f32,
    /// A client may have seen a target this many metres from where it was, since clients extrapolate.
    pub shot_tolerance: f32,
}

impl Default for NetworkManager {
    fn default() -> Self {
        Self {
            position_tolerance: 0.02,
            catch_up_seconds: 0.75,
            idle_seconds: 1.0,
            rewind_seconds: 0.5,
            shot_tolerance: 0.15,
        }
    }
}

impl Component for NetworkManager {
    const HAS_HOOKS: bool = false;
}

impl NetworkManager {
    pub(super) fn of(world: &World) -> Self {
        world.mode().and_then(|mode| world.part(mode.get(world)?.network_manager)).copied().unwrap_or_default()
    }
}
