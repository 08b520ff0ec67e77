//! What a subject puts in the world.

use proscenium::{asset::Aabb, embed::Orbit, glam::DVec3};

use crate::loaded::Player;

pub struct Set {
    /// The world's origin in the files' coordinates. It is zero unless the first model stands far out.
    pub origin: DVec3,
    pub orbit: Orbit,
    /// Around all that matters, in the pose at the start.
    pub bounds: Aabb,
    /// In place of the orbit: a player, and its part that is a camera.
    pub camera: Option<(usize, usize)>,
    pub players: Vec<Player>,
}
