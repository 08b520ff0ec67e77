//! Colliders and rigid bodies as rapier and its parry hold them. Nothing here knows the world: `collision` joins the two.

pub(super) mod bodies;
pub(super) mod capsule_casts;
mod collider;
pub(super) mod colliders;
pub(super) mod limits;
mod overlaps;
mod shape;

pub use collider::{Channels, Collider};
pub(super) use shape::SAME_SCALE;
pub use shape::Shape;
