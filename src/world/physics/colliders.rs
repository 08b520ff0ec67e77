//! The registered colliders, and the trees that find them.

use glam::Vec3;
use rapier3d::{
    dynamics::RigidBodyHandle,
    math::Pose,
    parry::partitioning::{Bvh, BvhWorkspace},
    prelude::PhysicsWorld,
};
use slab::Slab;

use super::{Channels, Collider, Shape};
use crate::{
    asset::Aabb,
    world::{ActorId, ComponentId, hook::Hook, ordered_set::OrderedSet},
};

/// What moves gets a box this much larger in the tree, in metres, so that most moves leave the tree alone.
const MARGIN: f32 = 0.3;

pub(in crate::world) type Keys = OrderedSet<u32>;

/// A registered collider.
pub(in crate::world) struct Entry {
    pub component: ComponentId,
    pub actor: ActorId,
    /// Its shape is `unscaled` at `scale`.
    pub collider: Collider,
    pub unscaled: Shape,
    pub scale: Vec3,
    pub pose: Pose,
    /// Whether it is in a tree. It is not until its shape and its transform have been within the limits.
    pub is_placed: bool,
    /// Whether it is in the list of those that have moved.
    pub is_stale: bool,
    /// Whether it is in the list of those whose overlaps may have changed.
    pub is_unchecked: bool,
    pub has_moved: bool,
    pub overlaps: Keys,
    pub body: Option<RigidBodyHandle>,
}

impl Entry {
    /// Whether it is a floor, a wall or a platform.
    pub fn is_scenery(&self) -> bool {
        self.is_placed
            && !self.collider.is_trigger
            && self.collider.mass.is_none()
            && self.collider.channels.meets(Channels::WORLD)
    }
}

/// A piece of scenery has come to this box, or has left it.
#[cfg_attr(not(feature = "gameplay"), expect(dead_code, reason = "only navigation asks"))]
pub(crate) struct SceneryChange {
    pub component: ComponentId,
    pub bounds: Aabb,
}

#[derive(Default)]
pub(in crate::world) struct Collision {
    /// `None` while nobody asks for them.
    pub scenery_changes: Option<Vec<SceneryChange>>,
    pub entries: Slab<Entry>,
    pub solids: Bvh,
    pub triggers: Bvh,
    pub workspace: BvhWorkspace,
    pub stale: Vec<u32>,
    /// Borrowed mutably.
    pub changed: Vec<ComponentId>,
    pub unchecked: Vec<u32>,
    /// Scratch space for one collider's overlaps.
    pub found: Keys,
    pub events: Vec<(ActorId, Hook)>,
    pub bodies: Bodies,
}

impl Collision {
    #[inline]
    pub fn note_moved(&mut self, key: u32) {
        if !std::mem::replace(&mut self.entries[key as usize].is_stale, true) {
            self.stale.push(key);
        }
    }

    /// Call it before a collider changes, and after.
    pub fn note_scenery(&mut self, key: u32) {
        let entry = &self.entries[key as usize];
        if let Some(changes) = self.scenery_changes.as_mut().filter(|_| entry.is_scenery()) {
            let bounds = entry.collider.shape.0.compute_aabb(&entry.pose);
            changes
                .push(SceneryChange { component: entry.component, bounds: Aabb::around([bounds.mins, bounds.maxs]) });
        }
    }

    pub(in crate::world) fn put_in_tree(&mut self, key: u32) {
        let entry = &mut self.entries[key as usize];
        let tree = if entry.collider.is_trigger { &mut self.triggers } else { &mut self.solids };
        let margin = if entry.has_moved { MARGIN } else { 0.0 };
        tree.reinsert_or_update_with_change_detection(entry.collider.shape.0.compute_aabb(&entry.pose), key, margin);
        if !std::mem::replace(&mut entry.is_unchecked, true) {
            self.unchecked.push(key);
        }
    }
}

pub(in crate::world) struct Bodies {
    pub rapier: Option<Box<PhysicsWorld>>,
    pub simulated: usize,
    /// How many twins have changed since the last simulated body went.
    pub idle_changes: usize,
    /// The kinematic bodies that have been moved since the last step.
    pub driven: Vec<RigidBodyHandle>,
    pub gravity: f32,
}

impl Default for Bodies {
    fn default() -> Self {
        Self { rapier: None, simulated: 0, idle_changes: 0, driven: Vec::new(), gravity: 9.8 }
    }
}
