//! What a subject puts in the world.

use proscenium::{asset::Aabb, embed::Orbit};

use crate::loaded::Player;

pub struct Set {
    pub orbit: Orbit,
    /// Around all that matters, in the pose at the start.
    pub bounds: Aabb,
    /// In place of the orbit: a player, and its part that is a camera.
    pub camera: Option<(usize, usize)>,
    pub players: Vec<Player>,
}
