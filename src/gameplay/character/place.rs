//! A character's position as it is sent: relative to the floor, if that moves.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::motion::{Motion, Ride};
use crate::{
    asset::Transform,
    net::RoundedVec3,
    world::{ActorId, Object, World},
};

/// Where a character is: in the world, or on the actor that carries it, which is elsewhere on each machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub base: Option<ActorId>,
    pub at: RoundedVec3<1000>,
}

pub(super) fn pose_of(world: &World, object: Object) -> Option<Transform> {
    Some(Transform { scale: Vec3::ONE, ..world.world_transform(object).ok()?.into() })
}

impl Place {
    pub fn of(world: &World, motion: &Motion) -> Self {
        // Only an actor of a class can be named to another machine.
        let base = motion.ride.map(|ride| ride.actor).filter(|&actor| world.is_a(actor, "Actor"));
        match base.and_then(|base| pose_of(world, base.into())) {
            Some(pose) => {
                Self { base, at: RoundedVec3(pose.rotation.inverse() * (motion.position - pose.translation)) }
            }
            None => Self { base: None, at: RoundedVec3(motion.position) },
        }
    }

    /// `None` if this machine does not have its base.
    pub fn resolve(&self, world: &World) -> Option<(Vec3, Option<Ride>)> {
        let Some(actor) = self.base else { return Some((self.at.0, None)) };
        let pose = pose_of(world, actor.into())?;
        Some((pose.translation + pose.rotation * self.at.0, Some(Ride { floor: actor.into(), actor, pose })))
    }
}
