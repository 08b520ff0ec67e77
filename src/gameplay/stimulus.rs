use glam::Vec3;

use crate::world::ActorId;

/// What a controller's [`Senses`](super::Senses) have noticed, and where.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stimulus {
    /// An actor has come into sight.
    Seen(ActorId, Vec3),
    /// It is out of sight, or gone. The place is where it was last seen.
    Lost(ActorId, Vec3),
    /// A [noise](crate::world::World::make_noise), with the actor that made it.
    Heard(ActorId, Vec3),
}
