//! A component's entry in the hierarchy.

use std::cell::Cell;

use glam::{Affine3, Affine3A, DVec3, Vec4};

/// A node of the parent's animator that a component rides on.
#[derive(Clone, Copy)]
pub(super) struct Socket {
    pub node: usize,
    pub parent_from_node: Affine3A,
}

/// A component's place in its actor and in a hierarchy. A root that is all alone has none.
pub(super) struct Links {
    pub actor: u32,
    /// An actor's components are listed from its root on, in the order in which they were added.
    pub next_in_actor: u32,
    /// The root's is the last.
    pub previous_in_actor: u32,
    pub parent: u32,
    pub first_child: u32,
    pub next_sibling: u32,
    pub previous_sibling: u32,
    pub socket: Option<Box<Socket>>,
    /// For users' shaders. Few components have it, so it is kept here and not in every mesh.
    pub instance_data: Option<Box<Vec4>>,
    /// Its key among the world's colliders. Having links is how a collider learns that it has moved.
    #[cfg(feature = "physics")]
    pub collider: u32,
    /// Measured from its origin, if it has not moved since it was last asked for. If this is `None`, so is that of all below it.
    pub world_from_component: Cell<Option<Affine3>>,
}

/// The origin of a component's hierarchy. A component has an entry only while that is not zero, or has not been sent.
#[derive(Clone, Copy)]
pub(super) struct ComponentOrigin {
    pub point: DVec3,
    pub is_sent: bool,
}
